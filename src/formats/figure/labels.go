package figure

import (
	"cmp"
	"math"
	"slices"
)

// Labels of axes that several figures have.
const (
	StellarMass = "log m_{∗} [M_{☉}]"
	PeakMass    = "log M_{peak} [M_{☉}]"
	Redshift    = "Redshift z"
)

// FiveRedshifts chooses those nearest to the paper's columns, if there are more than five.
func FiveRedshifts(all []float64) (chosen []float64) {
	if len(all) <= 5 {
		return all
	}
	for _, z := range []float64{0.1, 0.5, 1, 2, 4} {
		chosen = append(chosen, slices.MinFunc(all, func(a, b float64) int { return cmp.Compare(math.Abs(a-z), math.Abs(b-z)) }))
	}
	return slices.Compact(chosen)
}

// ScreenPNG is the figure at a resolution for the screen.
func (f Figure) ScreenPNG() ([]byte, error) { return f.raster(screenDotsPerInch) }

const screenDotsPerInch = 120
