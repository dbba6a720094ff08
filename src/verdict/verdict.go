// Package verdict says in a sentence whether a model agrees with the observations. docs/report.md gives its rules.
package verdict

import (
	"fmt"
	"math"
	"slices"
	"strings"

	obs "galaxynet/src/observations"
)

// Grade is the answer to "Did the fit work?".
type Grade int

// The grades, from the best.
const (
	Yes Grade = iota
	Partly
	No
)

func (g Grade) String() string { return [...]string{"Yes", "Partly", "No"}[g] }

// The mean loss of a cell up to which agreement is good, and fair. One statistic may have thrice the latter before all fails.
const (
	GoodLoss = 1.5
	FairLoss = 3
	poorLoss = 3 * FairLoss
)

// leastCells is the fewest cells that show anything about a network of hundreds of weights.
const leastCells = 10

// Cell is one term of the loss.
type Cell struct {
	Statistic              obs.Statistic
	Redshift, LogMass      float64
	Observed, Sigma, Model float64
	HeldOut                float64 // the value in a fit that did not see the cell, or NaN
}

// Verdict is a grade, and the reasons for it.
type Verdict struct {
	Grade   Grade
	reasons []string
}

// Reasons is all but the grade.
func (v Verdict) Reasons() string { return strings.Join(v.reasons, " ") }

func (v Verdict) String() string { return fmt.Sprintf("%v. %s", v.Grade, v.Reasons()) }

// add notes a finding. The grade is the worst that any allows.
func (v *Verdict) add(best Grade, reason string) {
	v.Grade = max(v.Grade, best)
	v.reasons = append(v.reasons, reason)
}

// grade gives No to NaN.
func grade(value, good, fair float64) Grade {
	switch {
	case value <= good:
		return Yes
	case value <= fair:
		return Partly
	}
	return No
}

// Judge takes the cells, and the statistics whose files were given.
func Judge(cells []Cell, given []obs.Statistic) (v Verdict) {
	total, heldOut := losses(cells)
	n := float64(len(cells))
	v.add(grade(total/n, GoodLoss, FairLoss),
		fmt.Sprintf("The loss is %.1f in %d cells, or %.2f per cell, where about 1 means agreement within the errors.", total, len(cells), total/n))
	if !math.IsNaN(heldOut) {
		v.add(min(grade(heldOut/n, FairLoss, FairLoss), Partly), fmt.Sprintf("Cells that were held out of the fit score %.2f each.", heldOut/n))
	}
	if len(cells) < leastCells {
		v.add(Partly, "So few cells hardly constrain a network.")
	}
	var unmet []string
	for statistic := range obs.Statistics {
		own := slices.DeleteFunc(slices.Clone(cells), func(c Cell) bool { return c.Statistic != statistic })
		if len(own) > 0 {
			v.judgeLoss(own)
			v.judgeOffsets(own)
		} else if slices.Contains(given, statistic) {
			unmet = append(unmet, statistic.String())
		}
	}
	if unmet != nil {
		v.add(Partly, fmt.Sprintf("The files for %s were given, but these snapshots can measure none of their cells.", strings.Join(unmet, ", ")))
	}
	return v
}

func losses(cells []Cell) (fitted, heldOut float64) {
	for _, c := range cells {
		fitted += math.Pow((c.Model-c.Observed)/c.Sigma, 2)
		heldOut += math.Pow((c.HeldOut-c.Observed)/c.Sigma, 2)
	}
	return fitted, heldOut
}

// judgeLoss takes the cells of one statistic.
func (v *Verdict) judgeLoss(cells []Cell) {
	fitted, heldOut := losses(cells)
	n, statistic := float64(len(cells)), cells[0].Statistic
	allowed := max(FairLoss, 1+3*math.Sqrt(2/n)) // a few cells reach FairLoss by chance
	if g := grade(fitted/n, allowed, poorLoss); g != Yes {
		v.add(g, fmt.Sprintf("The %v costs %.1f per cell.", statistic, fitted/n))
	}
	if heldOut/n > allowed {
		v.add(Partly, fmt.Sprintf("The %v costs %.1f per held-out cell.", statistic, heldOut/n))
	}
}
