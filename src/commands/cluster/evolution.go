package cluster

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"galaxynet/src/commands/job"
	texttable "galaxynet/src/formats/table"
	"galaxynet/src/haloes/cosmology"
)

// matterSpectrum is Eisenstein and Hu's, or the user's table of k in h/Mpc and P in (Mpc/h)^3.
func matterSpectrum(j *job.Job, c cosmology.Cosmology) (cosmology.Power, error) {
	if j.SpectrumFile == "" {
		c.OmegaBaryon = c.BaryonShare() * c.OmegaMatter
		return c.Corrected(j.Sigma8, j.SpectralIndex), nil
	}
	j.NoteInputs(j.SpectrumFile)
	t, err := texttable.OpenNumbers(j.SpectrumFile, "k", "p")
	if err != nil {
		return nil, err
	}
	var ks, powers []float64
	k, p := t.Column("k"), t.Column("P")
	err = texttable.Read(t, texttable.Range{To: t.Size}, 1, func(s *texttable.Scanner, _ *struct{}) {
		ks, powers = append(ks, s.Float(&k)*c.H), append(powers, s.Float(&p)/math.Pow(c.H, 3))
		if last := len(ks) - 1; !(ks[last] > 0) || last > 0 && math.Log(ks[last]) <= math.Log(ks[last-1]) {
			s.Reject(&k, "positive and above the one before")
		} else if !(powers[last] > 0) || math.IsInf(ks[last]+powers[last], 0) {
			s.Reject(&p, "a positive number")
		}
	}, func(*texttable.Batch[struct{}]) error { return nil })
	if err != nil {
		return nil, err
	}
	if len(ks) < 2 || ks[0] > 0.01*c.H || ks[len(ks)-1] < c.H {
		return nil, fmt.Errorf("%s must cover k from 0.01 to 1 h/Mpc at least", j.SpectrumFile)
	}
	return cosmology.Tabulated(ks, powers), nil
}

// evolution fits each mass bin's bias over the redshifts, and finds its cosmic variance in the survey.
func (m *measurer) evolution(rows []row) []row {
	biases := map[massBin][]row{}
	for _, r := range rows {
		if r.Statistic == "bias" && r.Error > 0 {
			biases[massBin{r.MassLow, r.MassHigh}] = append(biases[massBin{r.MassLow, r.MassHigh}], r)
		}
	}
	var t table
	var matterSigma float64
	if m.SurveyRedshifts != nil {
		matterSigma = surveySigma(m.cosmology, m.power, m.SurveyArea, m.SurveyRedshifts[0], m.SurveyRedshifts[1])
	}
	for _, bin := range slices.SortedFunc(maps.Keys(biases), func(a, b massBin) int { return cmp.Compare(a.low, b.low) }) {
		measured := biases[bin]
		t.next = row{Redshift: math.NaN(), MassLow: bin.low, MassHigh: bin.high}
		if len(measured) >= 3 {
			fit := fitBias(measured)
			for i := range fit.values {
				t.add(fmt.Sprint("bias_b", i), biasLow, biasHigh, fit.values[i], fit.errors[i])
			}
		}
		if m.SurveyRedshifts != nil {
			low, high := m.SurveyRedshifts[0], m.SurveyRedshifts[1]
			t.next.Redshift = (low + high) / 2
			bias, sigma := biasInSlice(measured, low, high)
			t.add("cosmic_variance", low, high, bias*matterSigma, sigma*matterSigma)
			m.Printf("Cosmic variance at log mass %g to %g: %s", bin.low, bin.high, strings.Replace(fmt.Sprintf("%.3g", bias*matterSigma), "NaN", "no bias was measured there", 1))
		}
	}
	return t.rows
}

// biasInSlice interpolates the measurements, which rise in redshift, to the middle of a slice. It does
// not extrapolate, but for taking the nearest if that lies in the slice.
func biasInSlice(measured []row, low, high float64) (bias, sigma float64) {
	z := (low + high) / 2
	above := slices.IndexFunc(measured, func(r row) bool { return r.Redshift > z })
	if above > 0 {
		a, b := measured[above-1], measured[above]
		share := (z - a.Redshift) / (b.Redshift - a.Redshift)
		return a.Value * math.Pow(b.Value/a.Value, share), a.Error + share*(b.Error-a.Error)
	}
	if nearest := measured[(above+len(measured))%len(measured)]; low <= nearest.Redshift && nearest.Redshift <= high {
		return nearest.Value, nearest.Error
	}
	return math.NaN(), math.NaN()
}

// surveySigma is the matter's rms overdensity in a square field of so many square degrees, taken as
// a cuboid at its middle redshift.
func surveySigma(c cosmology.Cosmology, power cosmology.Power, area, low, high float64) float64 {
	z := (low + high) / 2
	width := c.Distance(z) * math.Sqrt(area) * math.Pi / 180
	return c.Growth(1/(1+z)) * power.SigmaInBox([3]float64{width, width, c.Distance(high) - c.Distance(low)})
}
