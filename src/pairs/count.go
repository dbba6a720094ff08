package pairs

import (
	"fmt"
	"math"

	"galaxynet/kernels"
	"galaxynet/src/mpi"
	"galaxynet/src/threads"
)

// Bins are rings in rp, the separation across z, out to |dz| < PiMax. A ring is [low, high).
type Bins struct {
	Edges          []float64
	PiMax, BoxSize float64
	squaredEdges   []float32 // in lattice steps
	mostDz         uint32
	window         *kernels.Window
}

// NewBins refuses separations beyond half the box, where a pair would have two of them.
func NewBins(edges []float64, piMax, boxSize float64) (*Bins, error) {
	if reach := max(edges[len(edges)-1], piMax); reach > boxSize/2 {
		return nil, fmt.Errorf("a separation of %g exceeds the limit of half the box, %g", reach, boxSize/2)
	}
	b := &Bins{Edges: edges, PiMax: piMax, BoxSize: boxSize, mostDz: uint32(math.Ceil(piMax/boxSize*latticeSteps) - 1)}
	for _, edge := range edges {
		steps := edge / boxSize * latticeSteps
		b.squaredEdges = append(b.squaredEdges, float32(steps*steps))
	}
	b.window = kernels.NewWindow(b.mostDz)
	return b, nil
}

// Len is the number of rings.
func (b *Bins) Len() int { return len(b.Edges) - 1 }

// Volume is the volume of one ring.
func (b *Bins) Volume(bin int) float64 {
	return math.Pi * (b.Edges[bin+1]*b.Edges[bin+1] - b.Edges[bin]*b.Edges[bin]) * 2 * b.PiMax
}

// Wp is 2 pimax (DD / RR - 1), given the share of all possible pairs that lies in the ring.
func (b *Bins) Wp(bin int, share float64) float64 {
	return 2 * b.PiMax * (share*b.BoxSize*b.BoxSize*b.BoxSize/b.Volume(bin) - 1)
}

// Correlation is wp in each ring, from the counts of Count; it is 0 for fewer than two points.
func (b *Bins) Correlation(counts []int64, points int) []float64 {
	wp := make([]float64, b.Len())
	if n := float64(points); n > 1 {
		for bin := range wp {
			wp[bin] = b.Wp(bin, float64(counts[bin])/(n*(n-1)))
		}
	}
	return wp
}

// nodePair is two nodes, with the range of edges that their pairs can reach: none lies below
// edge low-1, and all lie below edge high, if there is one.
type nodePair struct {
	a, b      int32
	low, high int
}

// walker is one thread's count of the pairs between two trees.
type walker struct {
	*Bins
	a, b *Tree
	// below[k] counts the pairs from edge k-1 up to edge k.
	below      []int64
	cumulative []int32
	// Node pairs of at most taskLeaves leaves are not walked, but listed as tasks.
	taskLeaves int32
	tasks      []nodePair
}

func (b *Bins) walker(first, second *Tree) *walker {
	n := len(b.Edges)
	const cacheLine = 16 // entries; keeps the counts of different threads apart
	return &walker{Bins: b, a: first, b: second, below: make([]int64, n, n+cacheLine), cumulative: make([]int32, n, n+cacheLine)}
}

// Count returns the pairs in each ring, each counted twice, as Corrfunc does. Every rank passes
// a tree that was built from the same list of points, and walks a part of it.
func (t *Tree) Count(world mpi.Comm, pool *threads.Pool, bins *Bins) []int64 {
	total := bins.walker(t, t)
	if t.Points < 2 {
		return total.below[1:]
	}
	total.taskLeaves = max(2, min(1024, t.nodes[0].leaves/int32(4*world.Size*pool.Size())))
	total.walk(nodePair{high: len(bins.Edges)})
	walkers := make([]*walker, pool.Size())
	for i := range walkers {
		walkers[i] = bins.walker(t, t)
	}
	pool.Run((len(total.tasks)+world.Size-1-world.Rank)/world.Size, func(thread, task int) {
		walkers[thread].walk(total.tasks[task*world.Size+world.Rank])
	})
	for _, w := range walkers {
		for k, n := range w.below {
			total.below[k] += n
		}
	}
	mpi.Sum(world, total.below)
	if bins.Edges[0] == 0 {
		total.below[1] -= int64(t.Points) // each point has met itself
	}
	return total.below[1:]
}

// Neighbours counts a tree's points in the rings around single points, for one thread.
type Neighbours struct{ *walker }

// Neighbours returns a counter for a tree that is not empty.
func (t *Tree) Neighbours(bins *Bins) Neighbours {
	return Neighbours{bins.walker(&Tree{nodes: []node{{leaves: 1}}, leaves: []kernels.Leaf{{Points: 1}}}, t)}
}

// Around returns the counts in each ring, which last until the next call.
func (n Neighbours) Around(p Point) []int64 {
	leaf := &n.a.leaves[0]
	n.a.nodes[0].centre, leaf.X[0], leaf.Y[0], leaf.Z[0] = p, p[0], p[1], p[2]
	clear(n.below)
	n.walk(nodePair{high: len(n.Edges)})
	return n.below[1:]
}

// separation bounds the distance along an axis between the points of two nodes.
func separation(a, b *node, axis int) (least, most int64) {
	d := int64(int32(a.centre[axis] - b.centre[axis]))
	d, reach := max(d, -d), int64(a.half[axis])+int64(b.half[axis])
	return max(0, d-reach), d + reach
}

func (w *walker) walk(p nodePair) {
	a, b := &w.a.nodes[p.a], &w.b.nodes[p.b]
	if least, _ := separation(a, b, 2); least > int64(w.mostDz) {
		return
	}
	// The margin covers the rounding of float32 in the kernel.
	const margin = 1e-6
	x0, x1 := separation(a, b, 0)
	y0, y1 := separation(a, b, 1)
	least := float32((float64(x0)*float64(x0) + float64(y0)*float64(y0)) * (1 - margin))
	most := float32((float64(x1)*float64(x1) + float64(y1)*float64(y1)) * (1 + margin))
	for p.low < p.high && w.squaredEdges[p.low] <= least {
		p.low++
	}
	if p.low == len(w.squaredEdges) {
		return
	}
	for p.high > p.low && w.squaredEdges[p.high-1] > most {
		p.high--
	}

	switch same := a == b; {
	case a.leaves+b.leaves <= w.taskLeaves:
		w.tasks = append(w.tasks, p)
	case a.leaves+b.leaves == 2:
		w.countLeaves(&w.a.leaves[a.firstLeaf], &w.b.leaves[b.firstLeaf], p.low, min(p.high+1, len(w.squaredEdges)))
	case same:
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

func (w *walker) countLeaves(a, b *kernels.Leaf, from, to int) {
	times := int64(1)
	if w.a == w.b && a != b {
		times = 2 // the walk does not come back for the reverse order
	}
	cumulative := w.cumulative[from:to]
	kernels.CountPairs(cumulative, a, b, w.window, w.squaredEdges[from:to])
	var inside int32
	for k, n := range cumulative {
		w.below[from+k] += times * int64(n-inside)
		inside = n
	}
}
