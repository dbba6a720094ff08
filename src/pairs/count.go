package pairs

import (
	"galaxynet/kernels"
	"galaxynet/src/device"
	"galaxynet/src/mpi"
)

// nodePair is two nodes, with the range of edges that their pairs can reach: none lies below
// edge low-1, and all lie below edge high, if there is one.
type nodePair struct{ a, b, low, high int32 }

// walker is one thread's descent of two trees.
type walker struct {
	*kernels.Metric
	a, b *Tree
	// Nodes of at most this many leaves are not divided further, but listed.
	taskLeaves int32
	tasks      []kernels.PairTask
	nodePairs  []nodePair // in place of the tasks, if flush is nil
	flush      func()
	histogram  []int64 // of nodes whose pairs all lie in one bin
	visited    int64   // pairs in the tasks
	_          [64]byte
}

const tasksPerFlush = 256

// Counts are the pairs in each cell, with the work that they took.
type Counts struct {
	Pairs   []int64
	Visited int64 // pairs of points in the leaves that had to be compared, on this rank
}

// Count returns the pairs of a point in a and one in b. If those are one tree, that counts each pair
// twice, as Corrfunc does. Every rank passes the same trees, and walks a part of them.
func Count(world mpi.Comm, d device.Device, a, b *Tree, bins *Bins) (c Counts) {
	m, pool := bins.metric, d.Pool()
	newWalker := func(taskLeaves int32) *walker {
		return &walker{Metric: m, a: a, b: b, taskLeaves: taskLeaves, histogram: make([]int64, m.Cells(), m.Cells()+8)}
	}
	histogram := make([]int64, m.Cells())
	c.Pairs = histogram[m.MuBins : len(histogram)-m.MuBins]
	if a.Points == 0 || b.Points == 0 {
		return c
	}
	top := newWalker(max(4, min(512, max(a.nodes[0].leaves, b.nodes[0].leaves)/int32(8*world.Size*pool.Size()))))
	if top.walk(nodePair{high: int32(len(bins.Edges))}); world.Rank == 0 {
		copy(histogram, top.histogram)
	}
	if mine := (len(top.nodePairs) + world.Size - 1 - world.Rank) / world.Size; mine > 0 {
		count, walkers := d.CountPairs(a.leaves, b.leaves, m), make([]*walker, pool.Size())
		for thread := range walkers {
			w := newWalker(count.TaskLeaves())
			walkers[thread], w.flush = w, func() {
				count.Add(thread, w.tasks)
				w.tasks = w.tasks[:0]
			}
		}
		pool.Run(mine, func(thread, task int) {
			walkers[thread].walk(top.nodePairs[task*world.Size+world.Rank])
			walkers[thread].flush()
		})
		count.Finish(histogram)
		for _, w := range walkers {
			for cell, n := range w.histogram {
				histogram[cell] += n
			}
			c.Visited += w.visited
		}
	}
	if mpi.Sum(world, histogram); a == b && bins.Edges[0] == 0 && len(c.Pairs) > 0 {
		c.Pairs[0] -= int64(a.Points) // each point has met itself
	}
	return c
}

// Neighbours counts a tree's points in the bins around single points, on one thread.
type Neighbours struct {
	*walker
	tally *kernels.PairTally
}

// Neighbours returns a counter for a tree that is not empty.
func (t *Tree) Neighbours(bins *Bins) Neighbours {
	point := &Tree{nodes: []node{{leaves: 1, points: 1}}, leaves: []kernels.Leaf{{Points: 1}}}
	n := Neighbours{&walker{Metric: bins.metric, a: point, b: t, taskLeaves: 1, histogram: make([]int64, bins.metric.Cells())}, kernels.NewPairTally(bins.metric)}
	n.flush = func() {
		for i := range n.tasks {
			n.tally.Add(&point.leaves[0], &t.leaves[n.tasks[i].B], &n.tasks[i])
		}
		n.tasks = n.tasks[:0]
	}
	return n
}

// Around returns the counts in each cell, which last until the next call.
func (n Neighbours) Around(p Point) []int64 {
	leaf := &n.a.leaves[0]
	n.a.nodes[0].centre, leaf.Centre, leaf.X[0], leaf.Y[0], leaf.Z[0] = p, p, p[0], p[1], p[2]
	clear(n.histogram)
	n.walk(nodePair{high: int32(len(n.SquaredEdges))})
	n.flush()
	n.tally.Drain(n.histogram)
	return n.histogram[n.MuBins : len(n.histogram)-n.MuBins]
}

// separation bounds the distance along an axis between the points of two nodes.
func separation(a, b *node, axis int) (least, most float64) {
	d := int64(int32(a.centre[axis] - b.centre[axis]))
	d, reach := max(d, -d), int64(a.half[axis])+int64(b.half[axis])
	return float64(max(0, d-reach)), float64(d + reach)
}

func (w *walker) walk(p nodePair) {
	a, b, edges := &w.a.nodes[p.a], &w.b.nodes[p.b], w.SquaredEdges
	x0, x1 := separation(a, b, 0)
	y0, y1 := separation(a, b, 1)
	z0, z1 := separation(a, b, 2)
	inWindow := true
	if w.Cylinder {
		if z0 > float64(w.MostDz) {
			return
		}
		inWindow, z0, z1 = z1 <= float64(w.MostDz), 0, 0
	}
	const margin = 1e-6 // covers the rounding of float32 in the kernels
	least, most := float32((x0*x0+y0*y0+z0*z0)*(1-margin)), float32((x1*x1+y1*y1+z1*z1)*(1+margin))
	if least >= edges[len(edges)-1] {
		return
	}
	for p.low < p.high && edges[p.low] <= least {
		p.low++
	}
	for p.high > p.low && edges[p.high-1] > most {
		p.high--
	}

	twice := w.a == w.b && a != b // the walk does not come back for the reverse order
	switch pairs := int64(a.points) * int64(b.points); {
	case p.low == p.high && inWindow && w.MuBins == 1:
		if w.histogram[p.low] += pairs; twice {
			w.histogram[p.low] += pairs
		}
	case max(a.leaves, b.leaves) <= w.taskLeaves && w.flush == nil:
		w.nodePairs = append(w.nodePairs, p)
	case max(a.leaves, b.leaves) <= w.taskLeaves:
		w.visited += pairs
		if w.tasks = append(w.tasks, kernels.PairTask{
			A: a.firstLeaf, B: b.firstLeaf, LeavesA: uint8(a.leaves), LeavesB: uint8(b.leaves), Low: p.low, High: p.high, Twice: twice, InWindow: inWindow,
		}); len(w.tasks) == tasksPerFlush {
			w.flush()
		}
	case a == b:
		first, second := a.children(p.a)
		w.walk(nodePair{first, first, p.low, p.high})
		w.walk(nodePair{first, second, p.low, p.high})
		w.walk(nodePair{second, second, p.low, p.high})
	case a.leaves >= b.leaves:
		first, second := a.children(p.a)
		w.walk(nodePair{first, p.b, p.low, p.high})
		w.walk(nodePair{second, p.b, p.low, p.high})
	default:
		first, second := b.children(p.b)
		w.walk(nodePair{p.a, first, p.low, p.high})
		w.walk(nodePair{p.a, second, p.low, p.high})
	}
}
