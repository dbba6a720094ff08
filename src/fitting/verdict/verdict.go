// Package verdict says in a sentence whether a model agrees with the observations. docs/report.md gives its rules.
package verdict

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"galaxynet/src/fitting/loss"
	obs "galaxynet/src/fitting/observations"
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

// Of judges a model's values. There may be no held-out loss.
func Of(cells *loss.Cells, model []float64, heldOut *loss.Score) Verdict {
	var judged []Cell
	for i, c := range cells.List {
		judged = append(judged, Cell{c.Statistic, c.Redshift, c.LogMass, c.Observed, c.Sigma, model[i]})
	}
	return Judge(judged, heldOut, cells.Given)
}

// Judge takes the cells, each statistic's held-out loss if there was a cross-validation, and the statistics whose files were given.
func Judge(cells []Cell, heldOut *loss.Score, given []obs.Statistic) (v Verdict) {
	total := lossOf(cells)
	n := float64(len(cells))
	v.add(grade(total/n, GoodLoss, FairLoss),
		fmt.Sprintf("The loss is %.1f in %d cells, or %.2f per cell, where about 1 means agreement within the errors.",
			total, len(cells), total/n))
	if heldOut != nil {
		each := heldOut.Total() / n
		v.add(grade(each, FairLoss, math.Inf(1)), fmt.Sprintf("Cells that were held out of the fit score %.2f each.", each))
	}
	if len(cells) < leastCells {
		v.add(Partly, "So few cells hardly constrain a network.")
	}
	var unmet []string
	for statistic := range obs.Statistics {
		own := slices.DeleteFunc(slices.Clone(cells), func(c Cell) bool { return c.Statistic != statistic })
		if len(own) > 0 {
			v.judgeLoss(own, heldOut)
			v.judgeOffsets(own)
		} else if slices.Contains(given, statistic) {
			unmet = append(unmet, statistic.String())
		}
	}
	if unmet != nil {
		v.add(Partly, fmt.Sprintf("The files for %s were given, but these snapshots can measure none of their cells.",
			strings.Join(unmet, ", ")))
	}
	return v
}

func lossOf(cells []Cell) (sum float64) {
	for _, c := range cells {
		sum += math.Pow((c.Model-c.Observed)/c.Sigma, 2)
	}
	return sum
}

// judgeLoss takes the cells of one statistic.
func (v *Verdict) judgeLoss(cells []Cell, heldOut *loss.Score) {
	fitted := lossOf(cells)
	n, statistic := float64(len(cells)), cells[0].Statistic
	allowed := max(FairLoss, 1+3*math.Sqrt(2/n)) // a few cells reach FairLoss by chance
	if g := grade(fitted/n, allowed, poorLoss); g != Yes {
		v.add(g, fmt.Sprintf("The %v costs %.1f per cell.", statistic, fitted/n))
	}
	if heldOut != nil && heldOut[statistic]/n > allowed {
		v.add(Partly, fmt.Sprintf("The %v costs %.1f per held-out cell.", statistic, heldOut[statistic]/n))
	}
}
