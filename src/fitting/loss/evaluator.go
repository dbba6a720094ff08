package loss

import (
	"math"
	"sync"

	"galaxynet/kernels"
	obs "galaxynet/src/fitting/observations"
	"galaxynet/src/fitting/shard"
	"galaxynet/src/formats/params"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/machine/device"
	"galaxynet/src/machine/mpi"
	"galaxynet/src/machine/threads"
)

// Evaluator computes the exact model value of every cell, from haloes that are spread over ranks.
type Evaluator struct {
	Cells *Cells

	device     device.Device
	snapshots  []*shard.Snapshot
	massErrors []float32   // of the haloes whose wp is measured
	observers  []*Observer // by snapshot; nil for those without a cell
	// census runs a network and counts its galaxies in one pass, without storing them. It is made when first needed.
	census func() device.Census
	*reader
}

// NewEvaluator prepares the exact loss.
func NewEvaluator(world mpi.Comm, d device.Device, cells *Cells, snapshots []*shard.Snapshot, keys params.Scatter, seed int64) *Evaluator {
	e := &Evaluator{Cells: cells, device: d, snapshots: snapshots, observers: make([]*Observer, len(snapshots))}
	used := make([]bool, len(snapshots))
	for _, cell := range cells.computed {
		used[cell.Snapshot] = true
	}
	d.Pool().Run(len(snapshots), func(_, i int) {
		if used[i] {
			e.observers[i] = NewObserver(snapshots[i].Header, keys, cells.nodes)
		}
	})
	e.massErrors = cells.massErrors(d.Pool(), snapshots, keys, seed)
	e.census = sync.OnceValue(func() device.Census { return d.NewCensus(e.populations(snapshots, e.massErrors, featuresOf), false) })
	e.reader = e.newReader(world, d, snapshots)
	return e
}

func featuresOf(s *shard.Snapshot) []kernels.Row { return s.Features.Rows }

func (c *Cells) massErrors(pool *threads.Pool, snapshots []*shard.Snapshot, keys params.Scatter, seed int64) []float32 {
	if c.Count()[obs.WP] == 0 {
		return nil
	}
	s := snapshots[c.wpSnapshot]
	errors, values := NewErrors(s.Header, keys, seed), make([]float32, s.Haloes)
	pool.Ranges(s.Haloes, 4096, func(_, from, to int) {
		for i := from; i < to; i++ {
			values[i] = errors.Mass(s.ID[i])
		}
	})
	return values
}

// populations are the snapshots that have a cell.
func (e *Evaluator) populations(snapshots []*shard.Snapshot, massErrors []float32,
	tiles func(*shard.Snapshot) []kernels.Row) (populations []device.Population) {
	for i, s := range snapshots {
		if e.observers[i] == nil {
			continue
		}
		p := device.Population{Haloes: s.Haloes, Tiles: tiles(s), Weights: s.Weights, NewGrid: e.observers[i].NewGrid}
		p.Ceiling = network.Ceiling(s.Header, s.PeakMass)
		if i == e.Cells.wpSnapshot && massErrors != nil {
			p.Samples, p.MassErrors = e.Cells.measuredSamples(), massErrors
		}
		populations = append(populations, p)
	}
	return populations
}

// Values returns a model's value for each cell. Every rank calls it, and gets the same bits.
func (e *Evaluator) Values(model Model) (values []float64) {
	read := func(_, _ int, tally *device.Tally) { values = e.read(tally) }
	if n, isNetwork := model.(Network); isNetwork {
		e.census().Take([]*kernels.Network{n.Packed}, device.Single, read)
		return values
	}
	galaxiesOf := func(s *shard.Snapshot) (rows []kernels.Row) {
		galaxies := predict(model, s)
		rows = make([]kernels.Row, 0, kernels.Outputs*len(galaxies))
		for tile := range galaxies {
			rows = append(rows, galaxies[tile][:]...)
		}
		return rows
	}
	noNetwork := []*kernels.Network{nil}
	device.CPU(e.pool).NewCensus(e.populations(e.snapshots, e.massErrors, galaxiesOf), false).Take(noNetwork, device.Single, read)
	return values
}

// Failed reports whether a model gave a galaxy that is not finite. All its values are then infinite.
func Failed(values []float64) bool { return math.IsInf(values[0], 0) }

// Losses is the loss of each network over all haloes, in the precision of a search.
func (e *Evaluator) Losses(networks []*kernels.Network, target Target) (losses []float64) {
	e.census().Take(networks, device.Half, func(_, _ int, tally *device.Tally) {
		losses = append(losses, target.Score(e.read(tally)).Total())
	})
	return losses
}
