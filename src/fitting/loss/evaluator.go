package loss

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"galaxynet/kernels"
	obs "galaxynet/src/fitting/observations"
	"galaxynet/src/fitting/shard"
	"galaxynet/src/formats/params"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/machine/device"
	"galaxynet/src/machine/mpi"
	"galaxynet/src/machine/threads"
)

// Evaluator computes the model value of every cell from haloes that are spread over ranks.
type Evaluator struct {
	Cells *Cells

	device    device.Device
	observers []*Observer // by snapshot; nil for those without a cell
	census    device.Census
	*reader
}

// NewEvaluator prepares the exact loss of networks, or of the labels if the haloes have no features.
func NewEvaluator(world mpi.Comm, d device.Device, cells *Cells, snapshots []*shard.Snapshot, keys params.Scatter, seed int64) *Evaluator {
	if snapshots[0].Features.Width == 0 {
		d = device.CPU(d.Pool())
	}
	e := &Evaluator{Cells: cells, device: d, observers: make([]*Observer, len(snapshots))}
	used := make([]bool, len(snapshots))
	for _, cell := range cells.computed {
		used[cell.Snapshot] = true
	}
	d.Pool().Run(len(snapshots), func(_, i int) {
		if used[i] {
			e.observers[i] = NewObserver(snapshots[i].Header, keys, cells.nodes)
		}
	})
	e.census = d.NewCensus(e.populations(snapshots, cells.massErrors(d.Pool(), snapshots, keys, seed)), false)
	e.reader = e.newReader(world, d, snapshots)
	return e
}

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
func (e *Evaluator) populations(snapshots []*shard.Snapshot, massErrors []float32) (populations []device.Population) {
	for i, s := range snapshots {
		if e.observers[i] == nil {
			continue
		}
		p := device.Population{Haloes: s.Haloes, Tiles: s.Features.Rows, Weights: s.Weights, NewGrid: e.observers[i].NewGrid}
		p.Ceiling = network.Ceiling(s.Header, s.PeakMass)
		if s.Features.Width == 0 {
			p.Tiles = s.Labels.Rows
		}
		if i == e.Cells.wpSnapshot && massErrors != nil {
			p.Samples, p.MassErrors = e.Cells.measuredSamples(), massErrors
		}
		populations = append(populations, p)
	}
	return populations
}

// Model returns each cell's model value for a network, or for the labels if it is nil. All are
// infinite if any output is not finite. Every rank calls it, and gets the same bits.
func (e *Evaluator) Model(network *kernels.Network) (values []float64) {
	e.census.Take([]*kernels.Network{network}, device.Single, func(_, _ int, tally *device.Tally) { values = e.read(tally) })
	return values
}

// Losses is the loss of each network over all haloes, in the precision of a search.
func (e *Evaluator) Losses(networks []*kernels.Network, target *Cells) (losses []float64) {
	e.census.Take(networks, device.Half, func(_, _ int, tally *device.Tally) { losses = append(losses, target.Score(e.read(tally)).Total()) })
	return losses
}

// reader turns tallies into model values.
type reader struct {
	cells  *Cells
	world  mpi.Comm
	pool   *threads.Pool
	tables []*snapshotTable // by population
	of     []*snapshotTable // by snapshot
	// clustering gives wp in each ring, for a sample and its members on this rank.
	clustering func(sample int, members []int32) []float64
	counter    *pairCounter
}

type snapshotTable struct {
	*Table
	fqFrom, fqTo int
}

func (e *Evaluator) newReader(world mpi.Comm, d device.Device, snapshots []*shard.Snapshot) *reader {
	r := &reader{cells: e.Cells, world: world, pool: d.Pool(), of: make([]*snapshotTable, len(snapshots))}
	for i, observer := range e.observers {
		if observer != nil {
			r.of[i] = &snapshotTable{Table: observer.NewTable(), fqFrom: math.MaxInt}
			r.tables = append(r.tables, r.of[i])
		}
	}
	for _, cell := range e.Cells.computed {
		switch t := r.of[cell.Snapshot]; {
		case cell.Statistic == obs.FQ:
			t.fqFrom, t.fqTo = min(t.fqFrom, cell.firstNode), max(t.fqTo, cell.firstNode+len(cell.nodeWeights))
		case cell.Statistic == obs.WP && r.counter == nil:
			r.counter = newPairCounter(world, d, e.Cells, snapshots[cell.Snapshot])
			r.clustering = r.counter.correlation
		}
	}
	return r
}

// read adds up the tallies of all ranks, and leaves the grids empty.
func (r *reader) read(tally *device.Tally) []float64 {
	for _, grid := range tally.Grids {
		r.world.Sum(grid.Sums)
	}
	r.pool.Run(len(r.tables), func(_, i int) { r.tables[i].Tabulate(tally.Grids[i], r.tables[i].fqFrom, r.tables[i].fqTo) })
	var failures int64
	if tally.Failed {
		failures = 1
	}
	failed := r.world.Total(failures) > 0

	model, wp := make([]float64, len(r.cells.computed)), make([][]float64, len(r.cells.samples))
	for i := range r.cells.computed {
		cell := &r.cells.computed[i]
		switch values := &r.of[cell.Snapshot].Values; {
		case failed:
			model[i] = math.Inf(1)
		case cell.Statistic == obs.WP:
			if wp[cell.sample] == nil {
				wp[cell.sample] = r.clustering(cell.sample, tally.Members[cell.sample])
			}
			model[i] = wp[cell.sample][cell.bin]
		case cell.Statistic == obs.CSFRD:
			model[i] = values[obs.CSFRD][0]
		default:
			model[i] = floats.Dot(cell.nodeWeights, values[cell.Statistic][cell.firstNode:][:len(cell.nodeWeights)])
		}
	}
	return model
}
