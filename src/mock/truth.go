package mock

import (
	"math"

	"gonum.org/v1/gonum/interp"

	"galaxynet/src/catalogue"
	"galaxynet/src/emerge"
	"galaxynet/src/params"
)

// The paper's Table 5: m / (fb Mpeak) as a double power law.
var (
	table5Redshifts = []float64{0, 0.1, 0.2, 0.5, 1, 2, 3, 4, 6}
	table5          = [4][]float64{
		{11.94, 11.97, 11.99, 12.05, 12.15, 12.31, 12.51, 12.55, 12.61},
		{0.116, 0.116, 0.115, 0.111, 0.109, 0.097, 0.096, 0.095, 0.062},
		{1.26, 1.25, 1.23, 1.21, 1.14, 1.01, 0.84, 0.75, 0.63},
		{0.52, 0.52, 0.53, 0.53, 0.56, 0.58, 0.61, 0.62, 0.64},
	}
)

// stellarShare interpolates Table 5, and holds its last row beyond it.
func stellarShare(z float64) emerge.DoublePowerLaw {
	var values [len(table5)]float64
	for i, column := range table5 {
		var line interp.PiecewiseLinear
		if err := line.Fit(table5Redshifts, column); err != nil {
			panic("mock: Table 5: " + err.Error())
		}
		values[i] = line.Predict(z)
	}
	return emerge.DoublePowerLaw{LogMass: values[0], Normalisation: values[1], LowSlope: values[2], HighSlope: values[3]}
}

// conversionEfficiency is the paper's section 5, whose normalisation stays constant above z = 0.7.
func conversionEfficiency(a float64) emerge.DoublePowerLaw {
	return emerge.DoublePowerLaw{
		LogMass: 11.23 + 1.5*(1-a), Normalisation: 0.09 + 0.5*min(1-a, 0.7/1.7), LowSlope: 2.48 - 2.34*(1-a), HighSlope: 0.96,
	}
}

// truth is the galaxies that the mock's observations are made from. They follow from the
// features without scatter, so a network can match them.
type truth struct {
	share       emerge.DoublePowerLaw
	baryonShare float64
	now         float64
	atPeak      map[float32]*emerge.Step // by scale factor
	quenching   params.Emerge
}

func newTruth(e *epoch) *truth {
	t := &truth{
		share: stellarShare(e.Redshift()), baryonShare: e.Cosmology.OmegaBaryon / e.Cosmology.OmegaMatter,
		now: e.Steps[len(e.Steps)-1].Time, atPeak: map[float32]*emerge.Step{}, quenching: params.Defaults().Emerge,
	}
	for i := range e.Steps {
		t.atPeak[float32(e.Steps[i].Scale)] = &e.Steps[i]
	}
	return t
}

func (t *truth) logMass(logPeakMass float64) float64 {
	return logPeakMass + math.Log10(t.baryonShare*t.share.At(logPeakMass))
}

// galaxy keeps the SFR that it had at its halo's peak, until equation 7 quenches it.
func (t *truth) galaxy(h *halo) (logMass, sfr float64) {
	logPeakMass, peak := float64(h.values[catalogue.HaloMassPeak]), t.atPeak[h.values[catalogue.ScalePeakMass]]
	logMass = t.logMass(logPeakMass)
	if t.now > peak.Time && t.now-peak.Time > emerge.QuenchingTime(t.quenching, math.Pow(10, logMass), peak.DynamicalTime) {
		return logMass, 0
	}
	return logMass, conversionEfficiency(peak.Scale).At(logPeakMass) * t.baryonShare * float64(h.values[catalogue.HaloGrowthPeak])
}
