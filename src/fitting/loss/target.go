package loss

import (
	"math"
	"slices"

	"galaxynet/src/numerics/random"
)

// Target is what a fit aims at: an observed value for each cell, and their errors.
type Target struct {
	cells    *Cells
	observed []float64
	errors   whitening
}

// whitening is the one place that knows how the cells' errors are distributed. With their covariance
// C = L L', it applies the inverse of L, so that the loss is a plain sum of squares. L is diagonal.
type whitening struct {
	sigmas []float64 // infinite for a cell that is held out
}

// whiten turns residuals into independent ones of variance 1.
func (w whitening) whiten(residuals []float64) {
	for i, sigma := range w.sigmas {
		residuals[i] /= sigma
	}
}

// pullBack is the transpose of whiten.
func (w whitening) pullBack(slopes []float64) { w.whiten(slopes) }

// colour undoes whiten.
func (w whitening) colour(draws []float64) {
	for i, sigma := range w.sigmas {
		draws[i] *= sigma
	}
}

func (w whitening) without(heldOut func(cell int) bool) whitening {
	sigmas := slices.Clone(w.sigmas)
	for i := range sigmas {
		if heldOut(i) {
			sigmas[i] = math.Inf(1)
		}
	}
	return whitening{sigmas}
}

func (w whitening) counts(cell int) bool { return !math.IsInf(w.sigmas[cell], 0) }

// Target is the observations as they are.
func (c *Cells) Target() Target {
	t := Target{cells: c}
	for _, cell := range c.List {
		t.observed = append(t.observed, cell.Observed)
		t.errors.sigmas = append(t.errors.sigmas, cell.Sigma)
	}
	return t
}

// Without is the target of a fit that does not see some cells.
func (t Target) Without(heldOut func(cell int) bool) Target {
	t.errors = t.errors.without(heldOut)
	return t
}

// Perturbed is the target moved by a draw from its errors.
func (t Target) Perturbed(key random.Key) Target {
	moved := make([]float64, len(t.observed))
	for i := range moved {
		moved[i] = key.Normal(int64(i))
	}
	t.errors.colour(moved)
	for i, observed := range t.observed {
		moved[i] += observed
	}
	t.observed = moved
	return t
}

// whitened are the residuals, model less observed. The rest of the model's values, which are only watched, get 0.
func (t Target) whitened(model []float64) []float64 {
	residuals := make([]float64, len(model))
	for i, observed := range t.observed {
		residuals[i] = model[i] - observed
	}
	t.errors.whiten(residuals)
	return residuals
}

// Score sums the squares of the whitened residuals, by statistic.
func (t Target) Score(model []float64) (score Score) {
	residuals := t.whitened(model)
	for i := range t.observed {
		score[t.cells.List[i].Statistic] += residuals[i] * residuals[i]
	}
	return score
}

// slopes are the derivatives of the loss with respect to the model's values.
func (t Target) slopes(model []float64) []float64 {
	slopes := t.whitened(model)
	t.errors.pullBack(slopes)
	for i := range slopes {
		slopes[i] *= 2
	}
	return slopes
}
