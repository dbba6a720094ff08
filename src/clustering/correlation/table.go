package correlation

import "galaxynet/src/clustering/regions"

// Row is one result. What does not apply is NaN. Checkpoints hold its fields by name.
type Row struct {
	Statistic                   string
	Redshift, MassLow, MassHigh float64
	Sample                      string  // all, active or passive galaxies
	Low, High                   float64 // the range of separations, or of redshifts for CosmicVariance
	Value, Error                float64
}

// Some values of Row.Statistic.
const (
	Galaxies       = "galaxies"
	Bias           = "bias"
	ZeroCrossingS  = zeroCrossingName + "_s"
	CosmicVariance = "cosmic_variance"
)

const zeroCrossingName = "zero_crossing"

// table collects rows.
type table struct {
	rows   []Row
	shared Row // the redshift, masses and sample of those that are added next
}

func (t *table) add(statistic string, low, high, value, sigma float64) {
	r := t.shared
	r.Statistic = statistic
	r.Low, r.High = low, high
	r.Value, r.Error = value, sigma
	t.rows = append(t.rows, r)
}

// derive adds a function of the correlation, with its jackknife error.
func (t *table) derive(statistic string, low, high float64, e *regions.Estimate, f func(xi []float64) float64) {
	value, sigma := e.Derive(f)
	t.add(statistic, low, high, value, sigma)
}

// addFunction adds a row for each bin.
func (t *table) addFunction(statistic string, edges []float64, e *regions.Estimate, f func(xi []float64, bin int) float64) {
	for bin, high := range edges[1:] {
		t.derive(statistic, edges[bin], high, e, func(xi []float64) float64 { return f(xi, bin) })
	}
}

// addScales adds the BAO peak and the zero crossing, if the bins reach so far.
func (t *table) addScales(suffix string, edges []float64, e *regions.Estimate, monopole func([]float64) []float64) {
	if last := edges[len(edges)-1]; last >= peakHigh {
		t.derive("bao_peak"+suffix, peakLow, peakHigh, e, func(xi []float64) float64 { return peak(edges, monopole(xi)) })
		t.derive(zeroCrossingName+suffix, crossingLow, last, e, func(xi []float64) float64 { return zeroCrossing(edges, monopole(xi)) })
	}
}
