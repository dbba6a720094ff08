package infer

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"galaxynet/src/threads"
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

// compress replaces summaries by a ridge regression's estimate of each parameter. Without a penalty
// these span the same space as J C^-1 d, with J the summaries' slopes and C their covariance. A fold's rows
// get the estimates of the other folds, so that they are no better than an observation's. Those errors
// also choose each parameter's penalty.
func compress(pool *threads.Pool, summaries, parameters [][]float64, folds [][]int, others ...[][]float64) {
	parts := make([]normalEquations, len(folds))
	pool.Run(len(folds), func(_, i int) {
		p := &parts[i]
		p.x, p.y = withOnes(pick(summaries, folds[i])), matrix(pick(parameters, folds[i]))
		p.xx.SymOuterK(1, p.x.T())
		p.xy.Mul(p.x.T(), p.y)
	})
	width, targets := parts[0].xy.Dims()
	without := func(fold int) (xx *mat.SymDense, xy *mat.Dense) {
		xx, xy = mat.NewSymDense(width, nil), mat.NewDense(width, targets, nil)
		for i := range parts {
			if i != fold {
				xx.AddSym(xx, &parts[i].xx)
				xy.Add(xy, &parts[i].xy)
			}
		}
		return xx, xy
	}

	least, estimates, slopes := slices.Repeat([]float64{math.Inf(1)}, targets), make([][]float64, targets), mat.NewDense(width, targets, nil)
	rows := slices.Concat(folds...)
	truth := transpose(pick(parameters, rows))
	for _, share := range []float64{1e-7, 1e-5, 1e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, 0.3, 1, 10} {
		trials := make([]*mat.Dense, len(folds)+1) // each fold's estimates, and then the slopes from all
		pool.Run(len(trials), func(_, i int) {
			xx, xy := without(i)
			if trials[i] = solve(xx, xy, share*float64(len(rows))); i < len(folds) {
				var product mat.Dense
				product.Mul(parts[i].x, trials[i])
				trials[i] = &product
			}
		})
		for target := range targets {
			var trial []float64
			for _, fold := range trials[:len(folds)] {
				trial = append(trial, mat.Col(nil, target, fold)...)
			}
			if unexplained := -stat.RSquaredFrom(trial, truth[target], nil); unexplained < least[target] {
				least[target], estimates[target] = unexplained, trial
				slopes.SetCol(target, mat.Col(nil, target, trials[len(folds)]))
			}
		}
	}

	for _, table := range others {
		var product mat.Dense
		product.Mul(withOnes(table), slopes)
		for i := range table {
			table[i] = product.RawRowView(i)
		}
	}
	compressed := transpose(estimates)
	for i, row := range rows {
		summaries[row] = compressed[i]
	}
	for target, values := range estimates {
		mean, spread := stat.MeanStdDev(values, nil)
		for _, row := range slices.Concat(append(others, compressed)...) {
			row[target] = (row[target] - mean) / max(spread, 1e-12)
		}
	}
}

// remoteness gives the Mahalanobis distance of each row from some simulations.
func remoteness(simulations, rows [][]float64) (distances []float64) {
	var xx mat.SymDense
	xx.SymOuterK(1/float64(len(simulations)), withOnes(simulations).T())
	x := withOnes(rows)
	solved := solve(&xx, x.T(), 1e-4)
	for i := range rows {
		distances = append(distances, math.Sqrt(mat.Dot(x.RowView(i), solved.ColView(i))))
	}
	return distances
}
