package pairs

import (
	"galaxynet/kernels"
	"galaxynet/src/machine/device"
	"galaxynet/src/machine/mpi"
)

type nodePair struct{ a, b int32 }

// walker is one thread's descent of two trees.
type walker struct {
	*kernels.Metric
	edgesBelow *edgeIndex
	window     float32 // the metric's MostDz, converted once
	a, b       *Tree
	// Nodes of at most this many leaves are not divided further, but listed.
	taskLeaves int32
	tasks      []kernels.PairTask
	nodePairs  []nodePair // in place of the tasks, if flush is nil
	flush      func()
	histogram  []int64  // of nodes whose pairs all lie in one bin
	visited    int64    // pairs in the tasks
	_          [64]byte // keeps the walkers of different threads in different cache lines
}

const tasksPerFlush = 256

func (b *Bins) newWalker(first, second *Tree, taskLeaves int32) *walker {
	const cacheLine = 8 // entries; keeps the counts of different threads apart
	cells := b.metric.Cells()
	return &walker{
		Metric: b.metric, edgesBelow: b.index, window: float32(b.metric.MostDz), a: first, b: second, taskLeaves: taskLeaves,
		tasks: make([]kernels.PairTask, 0, tasksPerFlush+leavesAtOnce*leavesAtOnce), histogram: make([]int64, cells, cells+cacheLine),
	}
}

// Counts are the pairs in each cell, with the work that they took.
type Counts struct {
	Pairs   []int64
	Visited int64 // pairs of points in the leaves that had to be compared, on this rank
}

// Count returns the pairs of a point in a and one in b. If those are one tree, that counts each pair
// twice, as Corrfunc does. Every rank passes the same trees, and walks a part of them.
func Count(world mpi.Comm, d device.Device, a, b *Tree, bins *Bins) (c Counts) {
	histogram := make([]int64, bins.metric.Cells())
	c.Pairs = withinEdges(histogram, bins.metric.MuBins)
	if a.Points == 0 || b.Points == 0 {
		return c
	}
	// Every rank walks the top of the trees, down to pairs of nodes that are small enough to share out.
	const leastLeaves, mostLeaves, nodesPerThread = 4, 512, 8
	leaves := max(a.nodes[0].leaves, b.nodes[0].leaves) / int32(nodesPerThread*world.Size*d.Pool().Size())
	top := bins.newWalker(a, b, min(max(leaves, leastLeaves), mostLeaves))
	top.walk(nodePair{})
	if world.Rank == 0 {
		copy(histogram, top.histogram)
	}
	var mine []nodePair
	for i := world.Rank; i < len(top.nodePairs); i += world.Size {
		mine = append(mine, top.nodePairs[i])
	}
	if len(mine) > 0 {
		c.Visited = bins.countBelow(d, a, b, mine, histogram)
	}
	world.Sum(histogram)
	if a == b && bins.Edges[0] == 0 && len(c.Pairs) > 0 {
		c.Pairs[0] -= int64(a.Points) // each point has met itself
	}
	return c
}

// withinEdges leaves out a histogram's cells below the first edge and beyond the last.
func withinEdges(histogram []int64, muBins int) []int64 {
	return histogram[muBins : len(histogram)-muBins]
}

// countBelow adds the pairs under some pairs of nodes to a histogram, and returns how many had to be compared.
func (b *Bins) countBelow(d device.Device, first, second *Tree, nodePairs []nodePair, histogram []int64) (visited int64) {
	count := d.CountPairs(first.leaves, second.leaves, b.metric)
	walkers := make([]*walker, d.Pool().Size())
	for thread := range walkers {
		w := b.newWalker(first, second, count.TaskLeaves())
		w.flush = func() {
			count.Add(thread, w.tasks)
			w.tasks = w.tasks[:0]
		}
		walkers[thread] = w
	}
	d.Pool().Run(len(nodePairs), func(thread, task int) {
		walkers[thread].walk(nodePairs[task])
		walkers[thread].flush()
	})
	count.Finish(histogram)
	for _, w := range walkers {
		for cell, n := range w.histogram {
			histogram[cell] += n
		}
		visited += w.visited
	}
	return visited
}

// Neighbours counts a tree's points in the bins around single points, on one thread.
type Neighbours struct {
	*walker
	tally *kernels.PairTally
}

// Neighbours returns a counter for a tree that is not empty.
func (t *Tree) Neighbours(bins *Bins) Neighbours {
	point := &Tree{nodes: []node{{leaves: 1, points: 1}}, leaves: []kernels.Leaf{{Points: 1}}, boxes: make([]box, 1)}
	n := Neighbours{bins.newWalker(point, t, 1), kernels.NewPairTally(bins.metric)}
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
	n.a.nodes[0].centre = p
	n.a.boxes[0].centre = p
	leaf.Centre = p
	leaf.X[0], leaf.Y[0], leaf.Z[0] = p[0], p[1], p[2]
	clear(n.histogram)
	n.walk(nodePair{})
	n.flush()
	n.tally.Drain(n.histogram)
	return withinEdges(n.histogram, n.MuBins)
}

// separation bounds the distance along an axis between the points of two boxes.
func separation(a, b *box, axis int) (least, most float32) {
	d := int64(int32(a.centre[axis] - b.centre[axis])) // which wraps around the box
	d = max(d, -d)
	reach := int64(a.half[axis]) + int64(b.half[axis])
	return float32(max(0, d-reach)), float32(d + reach)
}

// reach gives the edges that the pairs of two boxes can straddle, as a kernels.PairTask has them.
// low is the number of edges if there is no pair.
func (w *walker) reach(a, b *box) (low, high int32, inWindow bool) {
	x0, x1 := separation(a, b, 0)
	y0, y1 := separation(a, b, 1)
	z0, z1 := separation(a, b, 2)
	least, most := x0*x0+y0*y0, x1*x1+y1*y1
	inWindow = true
	if w.Cylinder {
		inWindow = z1 < w.window
		if z0 > w.window {
			least = beyondAll
		}
	} else {
		least += z0 * z0
		most += z1 * z1
	}
	return w.edgesBelow.atMost(least), w.edgesBelow.atLeast(most), inWindow
}

func (w *walker) walk(p nodePair) {
	a, b := &w.a.nodes[p.a], &w.b.nodes[p.b]
	low, high, inWindow := w.reach(&a.box, &b.box)
	twice := w.a == w.b && a != b // the walk does not come back for the reverse order
	pairs := int64(a.points) * int64(b.points)
	leaves := max(a.leaves, b.leaves)
	switch {
	case int(low) == len(w.SquaredEdges): // all pairs lie beyond the last edge
	case low == high && inWindow && w.MuBins == 1: // all lie in one bin
		w.histogram[low] += pairs
		if twice {
			w.histogram[low] += pairs
		}
	case leaves <= w.taskLeaves && w.flush == nil:
		w.nodePairs = append(w.nodePairs, p)
	case leaves <= w.taskLeaves:
		w.tasks = append(w.tasks, kernels.PairTask{
			A: a.firstLeaf, B: b.firstLeaf, LeavesA: uint8(a.leaves), LeavesB: uint8(b.leaves),
			Low: low, High: high, Twice: twice, InWindow: inWindow,
		})
		w.listed(pairs)
	case leaves <= leavesAtOnce && w.taskLeaves == 1 && a != b:
		w.listLeaves(a, b, twice)
	case a == b:
		first, second := a.children(p.a)
		w.walk(nodePair{first, first})
		w.walk(nodePair{first, second})
		w.walk(nodePair{second, second})
	case a.leaves >= b.leaves:
		first, second := a.children(p.a)
		w.walk(nodePair{first, p.b})
		w.walk(nodePair{second, p.b})
	default:
		first, second := b.children(p.b)
		w.walk(nodePair{p.a, first})
		w.walk(nodePair{p.a, second})
	}
}

// leavesAtOnce is the size of nodes for which testing all pairs of leaves is quicker than a descent.
const leavesAtOnce = 4

// listLeaves lists the pairs of leaves that are within reach. It has no branch on that, which would often be mispredicted.
func (w *walker) listLeaves(a, b *node, twice bool) {
	tasks := w.tasks[len(w.tasks):][:leavesAtOnce*leavesAtOnce]
	n := 0
	for i := a.firstLeaf; i < a.firstLeaf+a.leaves; i++ {
		for k := b.firstLeaf; k < b.firstLeaf+b.leaves; k++ {
			t := &tasks[n]
			t.A, t.B = i, k
			t.LeavesA, t.LeavesB = 1, 1
			t.Twice = twice
			t.Low, t.High, t.InWindow = w.reach(&w.a.boxes[i], &w.b.boxes[k])
			n += int(uint32(t.Low-int32(len(w.SquaredEdges))) >> 31) // the sign bit: 1 if the leaves can have a pair
		}
	}
	w.tasks = w.tasks[:len(w.tasks)+n]
	w.listed(int64(n) * kernels.LeafSize * kernels.LeafSize)
}

func (w *walker) listed(pairs int64) {
	w.visited += pairs
	if len(w.tasks) >= tasksPerFlush {
		w.flush()
	}
}
