// Package published gives haloes the galaxies of the relations in Moster et al. (2021): Table 5
// and section 5. They follow from the features without scatter.
package published

import (
	"math"

	"gonum.org/v1/gonum/interp"

	"galaxynet/src/catalogue"
	"galaxynet/src/cosmology"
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
			panic("published: Table 5: " + err.Error())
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

// Needs are the fields that Galaxy reads, of those that a catalogue has.
func Needs(available catalogue.Fields) catalogue.Fields {
	return catalogue.HaloMass.Set() | available&catalogue.History&^catalogue.ScaleHalfMass.Set()
}

// Relations are those at one snapshot. Only one goroutine may use them.
type Relations struct {
	cosmology cosmology.Cosmology
	has       catalogue.Fields
	share     emerge.DoublePowerLaw
	quenching params.Emerge
	now       epoch
	epochs    map[float32]epoch // by scale factor
}

type epoch struct{ scale, time, dynamicalTime float64 }

// New prepares the relations for haloes that have these fields.
func New(header catalogue.Header, has catalogue.Fields) *Relations {
	r := &Relations{
		cosmology: header.Cosmology, has: has, share: stellarShare(header.Redshift()),
		quenching: params.Defaults().Emerge, epochs: map[float32]epoch{},
	}
	r.now = r.at(float32(header.Scale))
	return r
}

func (r *Relations) at(scale float32) epoch {
	e, known := r.epochs[scale]
	if a := float64(scale); !known {
		e = epoch{a, r.cosmology.Age(a), r.cosmology.DynamicalTime(a)}
		if len(r.epochs) < catalogue.MostSnapshots {
			r.epochs[scale] = e
		}
	}
	return e
}

// LogMass is the stellar mass at a log peak mass.
func (r *Relations) LogMass(logPeakMass float64) float64 {
	return logPeakMass + math.Log10(r.cosmology.BaryonShare()*r.share.At(logPeakMass))
}

// Galaxy keeps the SFR that it had at its halo's peak, until equation 7 quenches it. A halo
// without a history is taken to be at its peak, and one whose growth rate there is unknown to
// have had the mean rate.
func (r *Relations) Galaxy(block *catalogue.Block, row int) (logMass, sfr float64) {
	value := func(field catalogue.Field) float64 { return float64(block.Values[field][row]) }
	logPeakMass, peak := value(catalogue.HaloMass), r.now
	if r.has.Has(catalogue.HaloMassPeak) {
		logPeakMass = value(catalogue.HaloMassPeak)
	}
	// An hlist prints the scale factors of now and of the peak with different digits.
	if scale := block.Values[catalogue.ScalePeakMass][row]; r.has.Has(catalogue.ScalePeakMass) && scale > 0 && float64(scale) < r.now.scale-1e-4 {
		peak = r.at(scale)
	}
	logMass = r.LogMass(logPeakMass)
	var growthRate float64
	switch {
	case peak != r.now && r.now.time-peak.time > emerge.QuenchingTime(r.quenching, math.Pow(10, logMass), peak.dynamicalTime):
	case r.has.Has(catalogue.HaloGrowthPeak):
		growthRate = value(catalogue.HaloGrowthPeak)
	case r.has.Has(catalogue.HaloGrowthRate) && peak == r.now:
		growthRate = value(catalogue.HaloGrowthRate)
	default:
		growthRate = r.cosmology.MeanGrowthRate(math.Pow(10, logPeakMass), peak.scale)
	}
	return logMass, conversionEfficiency(min(peak.scale, 1)).At(logPeakMass) * r.cosmology.BaryonShare() * max(growthRate, 0)
}

// Label fills in a block's stellar masses and SFRs.
func (r *Relations) Label(block *catalogue.Block) {
	for row := range block.Rows {
		logMass, sfr := r.Galaxy(block, row)
		block.Values[catalogue.StellarMass][row], block.Values[catalogue.SFR][row] = float32(logMass), float32(sfr)
	}
}
