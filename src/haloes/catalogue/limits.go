package catalogue

import (
	"fmt"
	"math"
	"math/bits"

	"galaxynet/src/haloes/cosmology"
	"galaxynet/src/haloes/schema"
)

const leastScale, mostScale = 1e-3, 100

// IsScale reports whether a snapshot can have a scale factor.
func IsScale(a float32) bool { return leastScale <= a && a <= mostScale }

const (
	mostLogMass = 18   // log Msun, a hundred times that of the largest cluster
	mostRate    = 1e10 // Msun/yr, which would build that cluster in a million years
	mostRadius  = 1e5  // kpc
	// peakShortfall is how far a peak mass may lie below the mass, in dex. Finders smooth histories, but never by half.
	peakShortfall = 0.3
	// scaleRounding covers scale factors that are printed with three decimals.
	scaleRounding = 1e-3
)

type limit struct {
	low, high float32
	meaning   string // of a value between them
}

// Limits are the values that the haloes of a box can have, in our units.
type Limits [schema.HaloID]limit

// NewLimits returns those of a box, whose side is in Mpc.
func NewLimits(boxSize float64) *Limits {
	haloMass := limit{0, mostLogMass, fmt.Sprintf("that of a halo of 1 to 1e%d Msun", mostLogMass)}
	stellarMass := limit{float32(math.Inf(-1)), mostLogMass, "the logarithm of a stellar mass in Msun"}
	growth := limit{-mostRate, mostRate, "a halo's growth rate in Msun/yr"}
	sfr := limit{0, mostRate, "a star formation rate in Msun/yr, 0 or more"}
	past := limit{math.SmallestNonzeroFloat32, math.MaxFloat32, "a scale factor above 0"}
	notNegative := limit{0, math.MaxFloat32, "a finite number, 0 or more"}
	// Positions up to half a box outside are taken as periodic images.
	position := limit{float32(-0.5 * boxSize), float32(1.5 * boxSize), fmt.Sprintf("a position in or near the box of %.6g Mpc", boxSize)}
	velocity := limit{-cosmology.SpeedOfLight, cosmology.SpeedOfLight, "a velocity in km/s below that of light"}
	return &Limits{
		schema.HaloMass: haloMass, schema.HaloMassPeak: haloMass, schema.HaloGrowthRate: growth, schema.HaloGrowthPeak: growth,
		schema.ScalePeakMass: past, schema.ScaleHalfMass: past,
		schema.HaloRadius:    {0, mostRadius, "a halo's radius, of 0 to 100 Mpc"},
		schema.Concentration: notNegative, schema.HaloSpin: notNegative,
		schema.StellarMass: stellarMass, schema.StellarMassObs: stellarMass, schema.SFR: sfr, schema.SFRObs: sfr,
		schema.StellarMassSpread: notNegative, schema.SFRSpread: notNegative,
		schema.X: position, schema.Y: position, schema.Z: position, schema.VX: velocity, schema.VY: velocity, schema.VZ: velocity,
		schema.Type: {schema.Central, schema.Orphan, "0 (central), 1 (satellite) or 2 (orphan)"}, schema.InRange: {0, 1, "0 or 1"},
	}
}

// Impossible is a value that no halo can have.
type Impossible struct {
	Field  schema.Field
	Value  float32
	Wanted string
}

func (i *Impossible) Error() string {
	return fmt.Sprintf("%v is %v, not %s", i.Field, i.Value, i.Wanted)
}

// Sets of fields that have rules beside their limits.
const (
	pastScales   schema.Fields = 1<<schema.ScalePeakMass | 1<<schema.ScaleHalfMass
	wholeNumbers schema.Fields = 1<<schema.Type | 1<<schema.InRange
	bothMasses   schema.Fields = 1<<schema.HaloMass | 1<<schema.HaloMassPeak
)

// CheckRow finds an impossible value among some fields of a halo at a scale factor, or returns nil.
func (l *Limits) CheckRow(values *[schema.HaloID]float32, fields schema.Fields, scale float32) *Impossible {
	for left := fields & (1<<schema.HaloID - 1); left != 0; left &= left - 1 {
		field := schema.Field(bits.TrailingZeros32(uint32(left)))
		value := values[field]
		allowed := &l[field]
		if !(allowed.low <= value && value <= allowed.high) || wholeNumbers.Has(field) && !isWhole(value) {
			return &Impossible{field, value, allowed.meaning}
		}
		if pastScales.Has(field) && value > scale+scaleRounding {
			return &Impossible{field, value, fmt.Sprintf("a scale factor up to the snapshot's, %g", scale)}
		}
	}
	if fields&bothMasses == bothMasses && belowMass(values[schema.HaloMassPeak], values[schema.HaloMass]) {
		return &Impossible{schema.HaloMassPeak, values[schema.HaloMassPeak], "a peak mass: it lies far below the halo's mass"}
	}
	return nil
}

func isWhole(value float32) bool { return float32(int32(value)) == value }

func belowMass(logPeak, logMass float32) bool { return logPeak < logMass-peakShortfall }

// CheckBlock finds the first row with an impossible value, and that value, which is nil if there is none.
func (l *Limits) CheckBlock(b *schema.Block, fields schema.Fields, scale float32) (row int, found *Impossible) {
	fields &= 1<<schema.HaloID - 1
	if l.admitsColumns(b, fields, scale) {
		return 0, nil
	}
	var values [schema.HaloID]float32
	for row := range b.Rows {
		for field := range fields.All() {
			values[field] = b.Values[field][row]
		}
		if found := l.CheckRow(&values, fields, scale); found != nil {
			return row, found
		}
	}
	return 0, nil
}

// admitsColumns applies the rules of CheckRow a column at a time, which is several times as quick.
func (l *Limits) admitsColumns(b *schema.Block, fields schema.Fields, scale float32) bool {
	for field := range fields.All() {
		column := b.Values[field][:b.Rows]
		allowed := l[field]
		if pastScales.Has(field) {
			allowed.high = scale + scaleRounding
		}
		if !allWithin(column, allowed.low, allowed.high) || wholeNumbers.Has(field) && !allWhole(column) {
			return false
		}
	}
	if fields&bothMasses == bothMasses {
		for row, logMass := range b.Values[schema.HaloMass][:b.Rows] {
			if belowMass(b.Values[schema.HaloMassPeak][row], logMass) {
				return false
			}
		}
	}
	return true
}

func allWithin(column []float32, low, high float32) bool {
	for _, value := range column {
		if !(low <= value && value <= high) {
			return false
		}
	}
	return true
}

func allWhole(column []float32) bool {
	for _, value := range column {
		if !isWhole(value) {
			return false
		}
	}
	return true
}

// WithoutProfile turns EMERGE's Rvir / Rs, which is infinite where no profile was fitted, into 0, as from a halo finder.
func WithoutProfile(concentration float32) float32 {
	if concentration > math.MaxFloat32 {
		return 0
	}
	return concentration
}
