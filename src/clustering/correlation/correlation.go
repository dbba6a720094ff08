// Package correlation measures the clustering of galaxies in a periodic box (section 6 of the paper): xi(r), the multipoles
// of xi(s, mu) and wp(rp), and from those the bias, the BAO peak and the cosmic variance. Errors are from a jackknife.
// Its lengths are in Mpc/h.
package correlation

import (
	"math"
	"slices"

	"galaxynet/src/clustering/regions"
	"galaxynet/src/haloes/cosmology"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/machine/device"
	"galaxynet/src/machine/mpi"
)

// Measurer holds what all samples of one box share.
type Measurer struct {
	// Effort is what the ranks have done so far.
	Effort regions.Effort
	// Time starts a clock for a statistic, and returns what stops it. At first it does nothing.
	Time func(statistic string) (stop func())

	*separations
	world     mpi.Comm
	device    device.Device
	keys      Keys
	cosmology cosmology.Cosmology
	power     cosmology.Power
	linear    []float64 // today's matter correlation in each shell
	inBox     []float64 // the same without waves longer than the box, which its galaxies do not feel
}

// New takes keys that pass their Check, the header of any snapshot of the box, and today's linear matter spectrum.
func New(world mpi.Comm, d device.Device, keys Keys, box schema.Header, power cosmology.Power) (*Measurer, error) {
	h := box.Cosmology.H
	separations, err := newSeparations(keys, rounded(box.BoxSize*h))
	if err != nil {
		return nil, err
	}
	inMpc := slices.Clone(separations.shells.Edges)
	for i := range inMpc {
		inMpc[i] /= h
	}
	return &Measurer{
		Time: func(string) func() { return func() {} }, separations: separations, world: world, device: d, keys: keys,
		cosmology: box.Cosmology, power: power, linear: power.Correlation(inMpc), inBox: power.CorrelationInBox(inMpc, box.BoxSize),
	}, nil
}

// Measure gives the rows of one sample, of which the first counts all its Galaxies. Every rank calls it with its own share.
func (m *Measurer) Measure(snapshot schema.Header, bin MassBin, galaxies Sample) ([]Row, error) {
	own := &measurement{Measurer: m, growth: snapshot.Cosmology.Growth(snapshot.Scale)}
	own.shared = Row{Redshift: snapshot.Redshift(), MassLow: bin.Low, MassHigh: bin.High}
	counted := map[population]bool{}
	for _, s := range m.keys.chosen() {
		for _, population := range s.populations {
			stop := m.Time(s.name)
			points := galaxies.points(population, s.redshiftSpace)
			own.shared.Sample = string(population)
			if !counted[population] {
				counted[population] = true
				n := float64(m.world.Total(int64(len(points))))
				own.add(Galaxies, math.NaN(), math.NaN(), n, math.Sqrt(n))
			}
			estimate, err := regions.Correlate(m.world, m.device, points, s.bins(m.separations), m.keys.JackknifeDivisions)
			if err != nil {
				return nil, err
			}
			m.Effort.Add(estimate.Effort)
			s.addRows(own, estimate)
			stop()
		}
	}
	return own.rows, nil
}
