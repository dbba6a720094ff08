package cluster

import (
	"fmt"
	"math"

	"galaxynet/src/commands/job"
	"galaxynet/src/formats/table"
	"galaxynet/src/haloes/cosmology"
)

// matterSpectrum is Eisenstein and Hu's, or the user's table of k in h/Mpc and P in (Mpc/h)^3.
func matterSpectrum(j *job.Job, c cosmology.Cosmology) (cosmology.Power, error) {
	if j.SpectrumFile == "" {
		c.OmegaBaryon = c.BaryonShare() * c.OmegaMatter
		return c.Corrected(j.Sigma8, j.SpectralIndex), nil
	}
	j.NoteInputs(j.SpectrumFile)
	t, err := table.OpenNumbers(j.SpectrumFile, "k", "p")
	if err != nil {
		return nil, err
	}
	var ks, powers []float64
	k, p := t.Column("k"), t.Column("P")
	err = table.Read(t, table.Range{To: t.Size}, 1, func(s *table.Scanner, _ *struct{}) {
		ks = append(ks, s.Float(&k)*c.H)
		powers = append(powers, s.Float(&p)/math.Pow(c.H, 3))
		if last := len(ks) - 1; !(ks[last] > 0) || last > 0 && math.Log(ks[last]) <= math.Log(ks[last-1]) {
			s.Reject(&k, "positive and above the one before")
		} else if !(powers[last] > 0) || math.IsInf(ks[last]+powers[last], 0) {
			s.Reject(&p, "a positive number")
		}
	}, func(*table.Batch[struct{}]) error { return nil })
	if err != nil {
		return nil, err
	}
	const leastK, greatestK = 0.01, 1.0 // h/Mpc
	if len(ks) < 2 || ks[0] > leastK*c.H || ks[len(ks)-1] < greatestK*c.H {
		return nil, fmt.Errorf("%s must cover k from %g to %g h/Mpc at least", j.SpectrumFile, leastK, greatestK)
	}
	return cosmology.Tabulated(ks, powers), nil
}
