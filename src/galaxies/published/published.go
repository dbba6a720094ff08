// Package published holds the results of Moster et al. (2021), and gives haloes the galaxies of its
// relations (Table 5 and section 5), which follow from the features without scatter.
package published

import (
	"math"

	"gonum.org/v1/gonum/interp"

	"galaxynet/src/formats/params"
	"galaxynet/src/galaxies/emerge"
	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/haloes/cosmology"
	"galaxynet/src/haloes/schema"
)

// Law is the double power law with log M1, the normalisation, beta and gamma.
func Law(p [4]float64) emerge.DoublePowerLaw {
	return emerge.DoublePowerLaw{LogMass: p[0], Normalisation: p[1], LowSlope: p[2], HighSlope: p[3]}
}

// StellarShare interpolates Table 5, and holds its last row beyond it.
func StellarShare(z float64) (p [4]float64) {
	for i := range p {
		var redshifts, column []float64
		for _, row := range Table5 {
			redshifts, column = append(redshifts, row.Redshift), append(column, row.Values[i])
		}
		var line interp.PiecewiseLinear
		if err := line.Fit(redshifts, column); err != nil {
			panic("published: Table 5: " + err.Error())
		}
		p[i] = line.Predict(z)
	}
	return p
}

// ConversionEfficiency is the paper's section 5, at a scale factor.
func ConversionEfficiency(a float64) (p [4]float64) {
	for i, line := range Evolution {
		p[i] = line[0] + line[1]*(1-a)
	}
	p[1] = Evolution[1][0] + Evolution[1][1]*min(1-a, BreakRedshift/(1+BreakRedshift))
	return p
}

// Needs are the fields that Galaxy reads, of those that a catalogue has.
func Needs(available schema.Fields) schema.Fields {
	return schema.HaloMass.Set() | available&schema.History&^schema.ScaleHalfMass.Set()
}

// Relations are those at one snapshot. Only one goroutine may use them.
type Relations struct {
	cosmology cosmology.Cosmology
	has       schema.Fields
	share     emerge.DoublePowerLaw
	quenching params.Emerge
	now       epoch
	epochs    map[float32]epoch // by scale factor
}

type epoch struct{ scale, time, dynamicalTime float64 }

// New prepares the relations for haloes that have these fields.
func New(header schema.Header, has schema.Fields) *Relations {
	r := &Relations{
		cosmology: header.Cosmology, has: has, share: Law(StellarShare(header.Redshift())),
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

// MeanSFR is that in a halo that grows at the mean rate.
func (r *Relations) MeanSFR(logPeakMass float64) float64 {
	return r.sfr(logPeakMass, r.now.scale, r.cosmology.MeanGrowthRate(math.Pow(10, logPeakMass), r.now.scale))
}

func (r *Relations) sfr(logPeakMass, peakScale, growthRate float64) float64 {
	return Law(ConversionEfficiency(min(peakScale, 1))).At(logPeakMass) * r.cosmology.BaryonShare() * max(growthRate, 0)
}

// Galaxy keeps the SFR that it had at its halo's peak, until equation 7 quenches it. A halo
// without a history is taken to be at its peak, and one whose growth rate there is unknown to
// have had the mean rate.
func (r *Relations) Galaxy(block *schema.Block, row int) (logMass, sfr float64) {
	value := func(field schema.Field) float64 { return float64(block.Values[field][row]) }
	logPeakMass, peak := value(schema.HaloMass), r.now
	if r.has.Has(schema.HaloMassPeak) {
		logPeakMass = value(schema.HaloMassPeak)
	}
	// An hlist prints the scale factors of now and of the peak with different digits.
	if scale := block.Values[schema.ScalePeakMass][row]; r.has.Has(schema.ScalePeakMass) && scale > 0 && float64(scale) < r.now.scale-1e-4 {
		peak = r.at(scale)
	}
	logMass = r.LogMass(logPeakMass)
	var growthRate float64
	switch {
	case peak != r.now && r.now.time-peak.time > emerge.QuenchingTime(r.quenching, math.Pow(10, logMass), peak.dynamicalTime):
	case r.has.Has(schema.HaloGrowthPeak):
		growthRate = value(schema.HaloGrowthPeak)
	case r.has.Has(schema.HaloGrowthRate) && peak == r.now:
		growthRate = value(schema.HaloGrowthRate)
	default:
		growthRate = r.cosmology.MeanGrowthRate(math.Pow(10, logPeakMass), peak.scale)
	}
	return logMass, r.sfr(logPeakMass, peak.scale, growthRate)
}

// Label fills in a block's stellar masses and SFRs.
func (r *Relations) Label(block *schema.Block) {
	for row := range block.Rows {
		logMass, sfr := r.Galaxy(block, row)
		block.Values[schema.StellarMass][row], block.Values[schema.SFR][row] = float32(logMass), float32(sfr)
	}
}
