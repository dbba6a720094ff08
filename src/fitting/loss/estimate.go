package loss

import (
	"gonum.org/v1/gonum/floats"

	"galaxynet/kernels"
	"galaxynet/src/fitting/shard"
	"galaxynet/src/formats/params"
	"galaxynet/src/machine/device"
	"galaxynet/src/machine/mpi"
	"galaxynet/src/machine/threads"
)

// anchored ties a surrogate of the loss to the exact one.
type anchored struct {
	exact   *Evaluator
	offsets []float64 // exact less the surrogate's values, at the anchor
}

// tie returns a model's exact values. If they are finite, it sets the offsets from the surrogate's.
func (a *anchored) tie(model Model, surrogate func() []float64) []float64 {
	values := a.exact.Values(model)
	if !Failed(values) {
		a.offsets = floats.SubTo(make([]float64, len(values)), values, surrogate())
	}
	return values
}

// Estimate is a cheap surrogate of the loss during a search. It evaluates a thinned sample of
// the haloes, which every rank holds, so that ranks and threads can each take whole networks and
// exchange nothing but losses.
//
// It is anchored at one network, where it is exact: elsewhere the sample gives only the change
// of each cell from there, in which most of its noise cancels.
type Estimate struct {
	anchored
	census     device.Census
	readers    []*reader       // by thread
	neighbours *neighbourTable // nil if the thinned haloes give wp exactly
}

// NewEstimate prepares the estimate. Anchor must be called before Losses.
func NewEstimate(exact *Evaluator, thinned []*shard.Snapshot, keys params.Scatter, seed int64) *Estimate {
	cells := exact.Cells
	massErrors := cells.massErrors(exact.pool, thinned, keys, seed)
	populations := exact.populations(thinned, massErrors, featuresOf)
	e := &Estimate{anchored: anchored{exact: exact}, census: exact.device.NewCensus(populations, true)}
	if exact.counter != nil && int64(thinned[cells.wpSnapshot].Haloes) < thinned[cells.wpSnapshot].Total {
		e.neighbours = &neighbourTable{world: exact.world, haloes: thinned[cells.wpSnapshot], massErrors: massErrors, anchor: exact.counter}
	}
	for range exact.pool.Size() {
		r := exact.newReader(mpi.Self, device.CPU(threads.NewPool(1)), thinned)
		if e.neighbours != nil {
			r.clustering = e.neighbours.correlation
		}
		e.readers = append(e.readers, r)
	}
	return e
}

// Anchor makes the estimate exact for a network, and returns its model values.
func (e *Estimate) Anchor(network Network) []float64 {
	return e.tie(network, func() (thinned []float64) {
		if e.neighbours != nil {
			e.neighbours.fill(network)
		}
		e.census.Take([]*kernels.Network{network.Packed}, device.Half, func(thread, _ int, tally *device.Tally) {
			thinned = e.readers[thread].read(tally)
		})
		return thinned
	})
}

// Losses estimates the loss of each network. Every rank calls it with the same ones.
func (e *Estimate) Losses(networks []*kernels.Network, target Target) []float64 {
	losses := make([]float64, len(networks))
	from, to := e.exact.world.Share(int64(len(networks)))
	e.census.Take(networks[from:to], device.Half, func(thread, i int, tally *device.Tally) {
		model := e.readers[thread].read(tally)
		floats.Add(model, e.offsets)
		losses[int(from)+i] = target.Score(model).Total()
	})
	e.exact.world.Sum(losses) // each has one term that is not 0, so the sum is exact
	return losses
}
