package sky

import (
	"fmt"
	"math"
	"regexp"
	"slices"

	"gonum.org/v1/gonum/stat"

	"galaxynet/src/formats/table"
)

const mostWeight = 1e9

// weightName matches names as table.Normalise leaves them.
var weightName = regexp.MustCompile(`weight|wgt|^(w|wt|wei)(sys|systot|cp|noz|zfail|fkp|comp|tot|total)?$`)

// weights is the columns that weigh an object. One that a table lacks counts as 1.
type weights struct {
	total                    table.Column
	systot, closePair, noRed table.Column // BOSS's, for imaging, collided neighbours, and neighbours without a redshift
	fkp                      table.Column
}

// findWeights refuses a column of weights that it has no rule for.
func findWeights(t *table.Table) (weights, error) {
	w := weights{t.Column("weight"), t.Column("WEIGHT_SYSTOT"), t.Column("WEIGHT_CP"), t.Column("WEIGHT_NOZ"), t.Column("WEIGHT_FKP")}
	used := []int{w.total.Index, w.fkp.Index}
	if w.total.Index < 0 {
		used = append(used, w.systot.Index, w.closePair.Index, w.noRed.Index)
	}
	if w.total.Index < 0 && w.systot.Index >= 0 { // which is their product
		used = append(used, t.Column("WEIGHT_STAR").Index, t.Column("WEIGHT_SEEING").Index)
	}
	for index, name := range t.Names {
		if weightName.MatchString(name) && !slices.Contains(used, index) {
			return w, fmt.Errorf("%s: the column %s would be ignored. Give either one column named weight that holds the whole weight, "+
				"or BOSS's WEIGHT_SYSTOT, WEIGHT_CP and WEIGHT_NOZ, and remove other weights", t.Path, name)
		}
	}
	return w, nil
}

func weightIn(s *table.Scanner, c *table.Column) float64 {
	if c.Index < 0 {
		return 1
	}
	return within(s, c, 0, mostWeight)
}

// read follows BOSS's rule, w = systot (cp + noz - 1).
func (w *weights) read(s *table.Scanner) float64 {
	galaxies := func(c *table.Column) float64 {
		count := weightIn(s, c)
		if count < 1 || count != math.Floor(count) {
			s.Reject(c, "a whole number from 1, as in BOSS (for another rule, such as eBOSS's product, give one column named weight)")
		}
		return count
	}
	return weightIn(s, &w.total) * weightIn(s, &w.systot) * (galaxies(&w.closePair) + galaxies(&w.noRed) - 1)
}

// StatedFKP is the FKP weight that a catalogue gives an object at some redshift.
type StatedFKP struct{ Redshift, Weight float64 }

// CheckFKP refuses a catalogue's FKP weights unless they are those that the survey gives to it and to all simulations.
func (s *Survey) CheckFKP(c *Catalogue) error {
	const mostScatter = 0.1 // a common factor changes no spectrum
	var ratios []float64
	for _, stated := range c.FKP {
		if s.inRange(stated.Redshift) {
			ratios = append(ratios, stated.Weight/s.FKPWeight(stated.Redshift))
		}
	}
	if mean, scatter := stat.PopMeanStdDev(ratios, nil); ratios != nil && !(scatter <= mostScatter*mean) {
		return fmt.Errorf("%s: WEIGHT_FKP differs by %.0f%% from the weights of FKPPower=%g and this n(z), which simulations share: "+
			"give the survey's own FKPPower and DensityFile, or remove the column", c.Path, 100*scatter/mean, s.FKPPower)
	}
	return nil
}
