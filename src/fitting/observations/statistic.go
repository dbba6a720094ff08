package observations

import "galaxynet/src/formats/params"

// Statistic is a kind of observation: its place among the definitions.
type Statistic int

// The statistics that other code singles out.
const (
	SMF Statistic = iota
	FQ
	SSFR
	CSFRD
	WP
)

// definitions has a line for each statistic. Tables and figures list them in this order.
var definitions = [...]Definition{
	SMF:   massFunction{},
	FQ:    quenchedFraction{},
	SSFR:  specificSFR{},
	CSFRD: sfrDensity{},
	WP:    projectedCorrelation{},
}

// Statistics is their number.
const Statistics = Statistic(len(definitions))

// Definition is all that is particular to a statistic. One that needs no pairs is also a OnePoint.
type Definition interface {
	Traits() Traits
	// path is the key that names its file.
	path(files *params.Observations) *string
	// read turns a row of a file into a point, and row does the reverse at the simulation's own h.
	read(c conversion, row []float64) Point
	row(p Point) []float64
	// check refuses a point that no universe has.
	check(p Point, b *Block) error
	// globalError is the key that adds to a block's errors, and its value.
	globalError(b *Block, keys params.Loss) (key string, sigma float64)
}

// OnePoint is a statistic that follows from sums over single galaxies.
type OnePoint interface {
	// Value is the model's.
	Value(m Moments) float64
	// PullBack adds to ofMoments the derivatives of something, given that with respect to Value.
	PullBack(ofMoments *Moments, m Moments, ofValue float64)
	// Noise is the error of a box that holds so many galaxies of equal weight.
	Noise(galaxies float64) float64
}

// Moments are expected sums over the observed galaxies in a window of mass, or in the whole box.
type Moments struct {
	Galaxies, Quenched float64
	SSFR               float64 // 1/yr
	SFR                float64 // Msun/yr; of the whole box only
	Volume             float64 // Mpc^3, times the window's width in dex
}

// Axis is what a statistic is a function of, beside redshift.
type Axis int

// The axes.
const (
	ByMass   Axis = iota // stellar mass
	WholeBox             // nothing
	ByRadius             // separation, in samples of stellar mass
)

// Scale is the way in which two values of a statistic are compared.
type Scale int

// The scales.
const (
	Logarithm Scale = iota // by their difference in dex
	Fraction               // by their difference
	Amplitude              // by their ratio; the global error is relative too
)

// Traits are a statistic's labels, and its other plain facts.
type Traits struct {
	Name       string // in keys, tables and summaries
	Title      string
	Label      string // of a figure's axis
	Constrains string // completes "Observations constrain ..."
	Axis       Axis
	Scale      Scale
	// Curvature is its usual second derivative with respect to ln a, for the prior on trends.
	Curvature float64
	// UsesQuenched says that Value reads the costliest of the Moments.
	UsesQuenched bool

	inRedshiftBins bool     // a block states zmin and zmax for all its rows
	columns        []string // of a row
}

// Definition returns the statistic's.
func (s Statistic) Definition() Definition { return definitions[s] }

// Traits returns the statistic's.
func (s Statistic) Traits() Traits { return definitions[s].Traits() }

// OnePoint returns the statistic as one, or nil if it needs pairs.
func (s Statistic) OnePoint() OnePoint {
	onePoint, _ := definitions[s].(OnePoint)
	return onePoint
}

func (s Statistic) String() string { return s.Traits().Name }

// Named finds a statistic.
func Named(name string) (_ Statistic, found bool) {
	for s := range Statistics {
		if s.String() == name {
			return s, true
		}
	}
	return 0, false
}

// Along lists the statistics that have an axis.
func Along(axis Axis) (statistics []Statistic) {
	for s := range Statistics {
		if s.Traits().Axis == axis {
			statistics = append(statistics, s)
		}
	}
	return statistics
}
