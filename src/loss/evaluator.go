package loss

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"galaxynet/kernels"
	"galaxynet/src/mpi"
	obs "galaxynet/src/observations"
	"galaxynet/src/params"
	"galaxynet/src/shard"
	"galaxynet/src/threads"
)

// tilesPerTask is enough work to hide the cost of handing it out.
const tilesPerTask = 16

// Evaluator computes the model value of every cell from haloes that are spread over ranks.
type Evaluator struct {
	Cells *Cells

	world     mpi.Comm
	pool      *threads.Pool
	snapshots []*snapshotEvaluator // nil for those without a cell
	threads   []*threadState
	// clustering gives wp in each ring, for a sample and its members on this rank.
	clustering func(sample int, members []int32) []float64
	counter    *pairCounter
}

type snapshotEvaluator struct {
	*shard.Snapshot
	table        *Table
	grids        []*kernels.Grid // by thread; the first is the table's
	fqFrom, fqTo int
	massErrors   []float32 // of each halo, where wp is measured
}

type threadState struct {
	workspace *kernels.Workspace
	members   [][]int32 // by sample
	failed    bool
	_         [64]byte // keeps threads off each other's cache line
}

// NewEvaluator prepares the exact loss of networks of one shape, or of the labels if it is nil.
func NewEvaluator(world mpi.Comm, pool *threads.Pool, cells *Cells, snapshots []*shard.Snapshot,
	keys params.Scatter, seed int64, shape *kernels.Shape) *Evaluator {
	observers := make([]*Observer, len(snapshots))
	pool.Run(len(snapshots), func(_, i int) { observers[i] = NewObserver(snapshots[i].Header, keys, cells.nodes) })
	return newEvaluator(world, pool, cells, snapshots, observers, cells.massErrors(pool, snapshots, keys, seed), shape)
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

func newEvaluator(world mpi.Comm, pool *threads.Pool, cells *Cells, snapshots []*shard.Snapshot,
	observers []*Observer, massErrors []float32, shape *kernels.Shape) *Evaluator {
	e := &Evaluator{Cells: cells, world: world, pool: pool, snapshots: make([]*snapshotEvaluator, len(snapshots))}
	for _, cell := range cells.List {
		s := e.snapshots[cell.Snapshot]
		if s == nil {
			s = &snapshotEvaluator{Snapshot: snapshots[cell.Snapshot], table: observers[cell.Snapshot].NewTable(), fqFrom: math.MaxInt}
			s.grids = append(make([]*kernels.Grid, 0, pool.Size()), s.table.Grid)[:pool.Size()]
			e.snapshots[cell.Snapshot] = s
		}
		switch {
		case cell.Statistic == obs.FQ:
			s.fqFrom, s.fqTo = min(s.fqFrom, cell.firstNode), max(s.fqTo, cell.firstNode+len(cell.nodeWeights))
		case cell.Statistic == obs.WP && e.counter == nil:
			s.massErrors, e.counter = massErrors, newPairCounter(world, pool, cells, s.Snapshot)
			e.clustering = e.counter.correlation
		}
	}
	for range pool.Size() {
		t := &threadState{members: make([][]int32, len(cells.samples))}
		if shape != nil {
			t.workspace = kernels.NewWorkspace(*shape)
		}
		e.threads = append(e.threads, t)
	}
	return e
}

// Model returns each cell's model value for a network, or for the labels if it is nil. All are
// infinite if any output is not finite. Every rank calls it, and gets the same bits.
func (e *Evaluator) Model(network *kernels.Network) []float64 {
	for _, t := range e.threads {
		t.failed = false
		for sample := range t.members {
			t.members[sample] = t.members[sample][:0]
		}
	}
	for _, s := range e.snapshots {
		if s != nil {
			e.pool.Ranges(kernels.Tiles(s.Haloes), tilesPerTask, func(thread, from, to int) { e.addTiles(s, network, thread, from, to) })
		}
	}
	failed := e.reduce()

	model, wp := make([]float64, len(e.Cells.List)), make([][]float64, len(e.Cells.samples))
	for i := range e.Cells.List {
		cell := &e.Cells.List[i]
		switch values := &e.snapshots[cell.Snapshot].table.Values; {
		case failed:
			model[i] = math.Inf(1)
		case cell.Statistic == obs.WP:
			if wp[cell.sample] == nil {
				wp[cell.sample] = e.clustering(cell.sample, e.members(cell.sample))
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

func (e *Evaluator) addTiles(s *snapshotEvaluator, network *kernels.Network, thread, from, to int) {
	t := e.threads[thread]
	if s.grids[thread] == nil {
		s.grids[thread] = s.table.observer.newGrid()
	}
	for tile := from; tile < to; tile++ {
		var galaxies *[kernels.Outputs]kernels.Row
		if network == nil {
			galaxies = (*[kernels.Outputs]kernels.Row)(s.Labels.Tile(tile))
		} else {
			galaxies = network.Forward(t.workspace, s.Features.Tile(tile), s.Features.Tile(tile+1))
		}
		first := tile * kernels.TileSize
		n := min(kernels.TileSize, s.Haloes-first)
		var weights []int32
		if s.Weights != nil {
			weights = s.Weights[first:]
		}
		if !s.grids[thread].Add(&galaxies[0], &galaxies[1], n, weights) {
			t.failed = true
		}
		if s.massErrors != nil {
			e.counter.enrol(t.members, first, galaxies[0][:n], s.massErrors[first:][:n])
		}
	}
}

// reduce adds up the grids of all threads and ranks, and tabulates them.
func (e *Evaluator) reduce() (failed bool) {
	eachSnapshot := func(work func(s *snapshotEvaluator)) {
		e.pool.Run(len(e.snapshots), func(_, i int) {
			if e.snapshots[i] != nil {
				work(e.snapshots[i])
			}
		})
	}
	eachSnapshot(func(s *snapshotEvaluator) {
		for _, grid := range s.grids[1:] {
			if grid != nil {
				s.table.Take(grid)
			}
		}
	})
	for _, s := range e.snapshots {
		if s != nil {
			mpi.Sum(e.world, s.table.Sums)
		}
	}
	eachSnapshot(func(s *snapshotEvaluator) { s.table.Tabulate(s.fqFrom, s.fqTo) })
	var failures int64
	if slices.ContainsFunc(e.threads, func(t *threadState) bool { return t.failed }) {
		failures = 1
	}
	return mpi.Total(e.world, failures) > 0
}

// members joins the threads' lists for a sample.
func (e *Evaluator) members(sample int) []int32 {
	all := &e.threads[0].members[sample]
	for _, t := range e.threads[1:] {
		*all = append(*all, t.members[sample]...)
	}
	return *all
}
