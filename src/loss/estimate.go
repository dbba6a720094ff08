package loss

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"galaxynet/kernels"
	"galaxynet/src/mpi"
	"galaxynet/src/network"
	"galaxynet/src/params"
	"galaxynet/src/shard"
	"galaxynet/src/threads"
)

// Estimate is a cheap stand-in for the loss during a search. It evaluates a thinned sample of
// the haloes, which every rank holds, so that ranks and threads can each take whole networks and
// exchange nothing but losses.
//
// It is anchored at one network, where it is exact: elsewhere the sample gives only the change
// of each cell from there, in which most of its noise cancels.
type Estimate struct {
	exact      *Evaluator
	evaluators []*Evaluator       // by thread
	networks   []*kernels.Network // by thread
	offsets    []float64          // exact less thinned, at the anchor
	neighbours *neighbourTable    // nil if the thinned haloes give wp exactly
}

// NewEstimate prepares the estimate. Anchor must be called before Losses.
func NewEstimate(exact *Evaluator, thinned []*shard.Snapshot, model *network.Model, keys params.Scatter, seed int64) *Estimate {
	e := &Estimate{exact: exact}
	observers := make([]*Observer, len(thinned))
	for i, s := range exact.snapshots {
		if s != nil {
			observers[i] = s.table.observer
		}
	}
	cells := exact.Cells
	massErrors := cells.massErrors(exact.pool, thinned, keys, seed)
	if exact.counter != nil && int64(thinned[cells.wpSnapshot].Haloes) < thinned[cells.wpSnapshot].Total {
		e.neighbours = &neighbourTable{haloes: thinned[cells.wpSnapshot], massErrors: massErrors, anchor: exact.counter}
	}
	for range exact.pool.Size() {
		evaluator := newEvaluator(mpi.Self, threads.NewPool(1), cells, thinned, observers, massErrors, &model.Shape)
		if e.neighbours != nil {
			evaluator.clustering = e.neighbours.correlation
		}
		e.evaluators, e.networks = append(e.evaluators, evaluator), append(e.networks, model.Pack())
	}
	return e
}

// Anchor makes the estimate exact for these parameters, and returns their model values.
func (e *Estimate) Anchor(parameters []float64) []float64 {
	anchor := e.networks[0]
	anchor.SetParameters(parameters)
	model := e.exact.Model(anchor)
	if math.IsInf(model[0], 0) {
		return model
	}
	if e.neighbours != nil {
		e.neighbours.fill(anchor, e.evaluators[0].threads[0].workspace)
	}
	e.offsets = floats.SubTo(make([]float64, len(model)), model, e.evaluators[0].Model(anchor))
	return model
}

// Losses estimates the loss of each parameter vector. Every rank calls it with the same ones.
func (e *Estimate) Losses(candidates [][]float64) []float64 {
	losses := make([]float64, len(candidates))
	from, to := e.exact.world.Share(int64(len(candidates)))
	e.exact.pool.Run(int(to-from), func(thread, task int) {
		i := int(from) + task
		e.networks[thread].SetParameters(candidates[i])
		model := e.evaluators[thread].Model(e.networks[thread])
		floats.Add(model, e.offsets)
		losses[i] = e.exact.Cells.Score(model).Total()
	})
	mpi.Sum(e.exact.world, losses) // each has one term that is not 0, so the sum is exact
	return losses
}
