package inference

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"galaxynet/src/formats/table"
	"galaxynet/src/machine/threads"
)

func matrix(rows [][]float64) *mat.Dense {
	return mat.NewDense(len(rows), len(rows[0]), slices.Concat(rows...))
}

// normalEquations are those of a regression of y on x, whose last column is 1.
type normalEquations struct {
	x, y *mat.Dense
	xx   mat.SymDense
	xy   mat.Dense
}

func withOnes(rows [][]float64) *mat.Dense {
	x := mat.NewDense(len(rows), len(rows[0])+1, nil)
	for i, row := range rows {
		copy(x.RawRowView(i), row)
		x.Set(i, len(row), 1)
	}
	return x
}

// penalised factorises X'X with a ridge on all but the column of ones.
func penalised(xx mat.Symmetric, penalty float64) *mat.Cholesky {
	sum := mat.NewSymDense(xx.SymmetricDim(), nil)
	sum.CopySym(xx)
	for i := range sum.SymmetricDim() - 1 {
		sum.SetSym(i, i, sum.At(i, i)+penalty)
	}
	var factor mat.Cholesky
	factor.Factorize(sum) // the penalty makes it positive
	return &factor
}

func solve(xx mat.Symmetric, xy mat.Matrix, penalty float64) *mat.Dense {
	var slopes mat.Dense
	_ = penalised(xx, penalty).SolveTo(&slopes, xy) // the penalty bounds the condition
	return &slopes
}

// estimate is a ridge regression of one target on the summaries.
type estimate struct {
	slopes    []float64
	values    []float64 // for the rows of each fold in turn, from the other folds
	explained float64   // R^2: the share of the target's variance that those values explain
}

// ridges are the penalties to try, per simulation.
var ridges = []float64{1e-7, 1e-5, 1e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, 0.3, 1, 10}

// regress gives each target the penalty that does best on the folds left out.
func regress(pool *threads.Pool, summaries, targets [][]float64, folds [][]int) []estimate {
	parts := make([]normalEquations, len(folds))
	pool.Run(len(folds), func(_, i int) {
		p := &parts[i]
		p.x = withOnes(pick(summaries, folds[i]))
		p.y = matrix(pick(targets, folds[i]))
		p.xx.SymOuterK(1, p.x.T())
		p.xy.Mul(p.x.T(), p.y)
	})
	width, count := parts[0].xy.Dims()
	without := func(fold int) (xx *mat.SymDense, xy *mat.Dense) {
		xx = mat.NewSymDense(width, nil)
		xy = mat.NewDense(width, count, nil)
		for i := range parts {
			if i != fold {
				xx.AddSym(xx, &parts[i].xx)
				xy.Add(xy, &parts[i].xy)
			}
		}
		return xx, xy
	}

	truth := table.Transpose(pick(targets, slices.Concat(folds...)))
	best := slices.Repeat([]estimate{{explained: math.Inf(-1)}}, count)
	for _, ridge := range ridges {
		trials := make([]*mat.Dense, len(folds)+1) // each fold's estimates, and then the slopes from all
		pool.Run(len(trials), func(_, i int) {
			xx, xy := without(i)
			trials[i] = solve(xx, xy, ridge*float64(len(truth[0])))
			if i < len(folds) {
				var product mat.Dense
				product.Mul(parts[i].x, trials[i])
				trials[i] = &product
			}
		})
		for target := range count {
			var trial []float64
			for _, fold := range trials[:len(folds)] {
				trial = append(trial, mat.Col(nil, target, fold)...)
			}
			if explained := stat.RSquaredFrom(trial, truth[target], nil); explained > best[target].explained {
				best[target] = estimate{mat.Col(nil, target, trials[len(folds)]), trial, explained}
			}
		}
	}
	return best
}

// compress replaces summaries by linear estimates of the parameters. Without a penalty these span the same
// space as J C^-1 d, with J the summaries' slopes and C their covariance. A fold's rows get the estimates
// of the other folds, so that they are no better than those of the other tables.
//
// Estimates that explain nothing are dropped. Where summaries tell more of a parameter's size than of its
// sign, an estimate of its square joins them.
func compress(pool *threads.Pool, summaries, parameters [][]float64, folds [][]int, others ...[][]float64) {
	n := len(parameters[0])
	targets := make([][]float64, len(parameters))
	for i, row := range parameters {
		targets[i] = slices.Concat(row, row)
		floats.Mul(targets[i][n:], row)
	}
	all := regress(pool, summaries, targets, folds)
	const leastExplained, leastGainOfSquare = 0.002, 0.05 // shares of the variance
	var kept []estimate
	for i, e := range all {
		least := leastExplained
		if i >= n {
			least = max(all[i-n].explained, 0) + leastGainOfSquare
		}
		if e.explained > least {
			kept = append(kept, e)
		}
	}
	if kept == nil {
		kept = all[:1]
	}
	rows := slices.Concat(folds...)
	for _, row := range rows {
		summaries[row] = nil
	}
	originals := make([][][]float64, len(others))
	for i, table := range others {
		originals[i] = slices.Clone(table)
		clear(table)
	}
	for _, e := range kept {
		mean, spread := stat.MeanStdDev(e.values, nil)
		scaled := func(value float64) float64 { return (value - mean) / max(spread, 1e-12) }
		for i, row := range rows {
			summaries[row] = append(summaries[row], scaled(e.values[i]))
		}
		for i, table := range others {
			for row, x := range originals[i] {
				table[row] = append(table[row], scaled(floats.Dot(e.slopes[:len(x)], x)+e.slopes[len(x)]))
			}
		}
	}
}

// mahalanobis gives the Mahalanobis distance of each row from some simulations.
func mahalanobis(simulations, rows [][]float64) (distances []float64) {
	var xx mat.SymDense
	xx.SymOuterK(1/float64(len(simulations)), withOnes(simulations).T())
	x := withOnes(rows)
	const ridge = 1e-4
	solved := solve(&xx, x.T(), ridge)
	for i := range rows {
		distances = append(distances, math.Sqrt(mat.Dot(x.RowView(i), solved.ColView(i))))
	}
	return distances
}
