package loss

import (
	"math"

	obs "galaxynet/src/fitting/observations"
	"galaxynet/src/fitting/shard"
	"galaxynet/src/machine/device"
	"galaxynet/src/machine/mpi"
	"galaxynet/src/machine/threads"
)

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
	quenchedFrom, quenchedTo int // the nodes at which those galaxies are counted
}

func (e *Evaluator) newReader(world mpi.Comm, d device.Device, snapshots []*shard.Snapshot) *reader {
	r := &reader{cells: e.Cells, world: world, pool: d.Pool(), of: make([]*snapshotTable, len(snapshots))}
	for i, observer := range e.observers {
		if observer != nil {
			r.of[i] = &snapshotTable{Table: observer.NewTable(), quenchedFrom: math.MaxInt}
			r.tables = append(r.tables, r.of[i])
		}
	}
	for _, cell := range e.Cells.computed {
		switch t := r.of[cell.Snapshot]; {
		case cell.Statistic.Traits().UsesQuenched:
			t.quenchedFrom = min(t.quenchedFrom, cell.firstNode)
			t.quenchedTo = max(t.quenchedTo, cell.firstNode+len(cell.nodeWeights))
		case cell.axis() == obs.ByRadius && r.counter == nil:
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
	r.pool.Run(len(r.tables), func(_, i int) { r.tables[i].Tabulate(tally.Grids[i], r.tables[i].quenchedFrom, r.tables[i].quenchedTo) })
	var failures int64
	if tally.Failed {
		failures = 1
	}
	failed := r.world.Total(failures) > 0

	model, wp := make([]float64, len(r.cells.computed)), make([][]float64, len(r.cells.samples))
	for i := range r.cells.computed {
		cell := &r.cells.computed[i]
		switch {
		case failed:
			model[i] = math.Inf(1)
		case cell.nodeWeights == nil:
			if wp[cell.sample] == nil {
				wp[cell.sample] = r.clustering(cell.sample, tally.Members[cell.sample])
			}
			model[i] = wp[cell.sample][cell.bin]
		default:
			model[i] = r.of[cell.Snapshot].value(cell)
		}
	}
	return model
}
