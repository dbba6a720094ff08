// Package pairs counts pairs of points in a periodic box, by walking two k-d trees.
package pairs

import (
	"math"

	"galaxynet/kernels"
	"galaxynet/src/machine/threads"
)

// Point is a position on the lattice that divides each side of the box into 2^32 steps. Counts
// depend only on differences of these integers, and so not on who holds which point.
type Point [3]uint32

// LatticeSteps is their number.
const LatticeSteps = 1 << 32

// Place wraps a position into the box and puts it on the lattice.
func Place(x, y, z, boxSize float64) Point {
	steps := LatticeSteps / boxSize
	nearest := func(x float64) uint32 { return uint32(int64(math.Floor(x*steps + 0.5))) }
	return Point{nearest(x), nearest(y), nearest(z)}
}

// box holds all the points of a node.
type box struct{ centre, half [3]uint32 }

// node covers a run of leaves. Its first child follows it, and a node of n leaves has 2n - 1
// nodes in all.
type node struct {
	box
	firstLeaf, leaves, points int32
}

func (n *node) children(index int32) (first, second int32) { return index + 1, index + 2*(n.leaves/2) }

// Tree is a k-d tree whose leaves, but for the last, are full.
type Tree struct {
	Points  int
	stretch float64
	nodes   []node
	leaves  []kernels.Leaf
	boxes   []box // of the leaves, close together
}

// subtree is a node that is still to be built.
type subtree struct {
	index, firstLeaf int32
	points           []Point
}

// Build makes the tree hold the points, which it reorders, in leaves of a shape that suits the bins.
// A tree may be built again.
func (t *Tree) Build(pool *threads.Pool, points []Point, bins *Bins) {
	leaves := leavesFor(len(points))
	t.Points = len(points)
	t.stretch = bins.stretch()
	if leaves == 0 {
		return
	}
	if cap(t.leaves) < leaves {
		const mostSpareLeaves = 1000
		room := leaves + min(leaves/8, mostSpareLeaves) // so that a slightly larger tree fits next time
		t.leaves = make([]kernels.Leaf, room)
		t.boxes = make([]box, room)
		t.nodes = make([]node, 2*room)
	}
	t.leaves = t.leaves[:leaves]
	// The top is split level by level, until every thread has subtrees of its own.
	const leastLeavesToShare = 64
	level := []subtree{{points: points}}
	for len(level) < 2*pool.Size()-1 && len(level[0].points) > leastLeavesToShare*kernels.LeafSize {
		next := make([]subtree, 2*len(level))
		pool.Run(len(level), func(_, i int) { next[2*i], next[2*i+1] = t.split(level[i]) })
		level = next
	}
	pool.Run(len(level), func(_, i int) { t.build(level[i]) })
	for index := int32(2*leaves - 2); index >= 0; index-- {
		if n := &t.nodes[index]; n.leaves > 1 {
			first, second := n.children(index)
			a, b := &t.nodes[first], &t.nodes[second]
			n.box = bound([]Point{a.corner(-1), a.corner(1), b.corner(-1), b.corner(1)}, 1)
		}
	}
}

func leavesFor(points int) int { return (points + kernels.LeafSize - 1) / kernels.LeafSize }

func (t *Tree) build(s subtree) {
	if len(s.points) > kernels.LeafSize {
		first, second := t.split(s)
		t.build(first)
		t.build(second)
		return
	}
	n := t.place(s)
	n.box = bound(s.points, 1)
	t.boxes[s.firstLeaf] = n.box
	leaf := &t.leaves[s.firstLeaf]
	leaf.Points = n.points
	leaf.Centre = n.centre
	leaf.Half = n.half
	for i, p := range s.points {
		leaf.X[i], leaf.Y[i], leaf.Z[i] = p[0], p[1], p[2]
	}
}

func (t *Tree) place(s subtree) *node {
	n := &t.nodes[s.index]
	n.firstLeaf = s.firstLeaf
	n.leaves = int32(leavesFor(len(s.points)))
	n.points = int32(len(s.points))
	return n
}

// bound is the box around every so many points.
func bound(points []Point, stride int) (b box) {
	x0, y0, z0 := points[0][0], points[0][1], points[0][2]
	x1, y1, z1 := x0, y0, z0
	for i := stride; i < len(points); i += stride {
		p := &points[i]
		x0, y0, z0 = min(x0, p[0]), min(y0, p[1]), min(z0, p[2])
		x1, y1, z1 = max(x1, p[0]), max(y1, p[1]), max(z1, p[2])
	}
	b.centre = [3]uint32{x0 + (x1-x0)/2, y0 + (y1-y0)/2, z0 + (z1-z0)/2}
	b.half = [3]uint32{x1 - b.centre[0], y1 - b.centre[1], z1 - b.centre[2]}
	return b
}

func (b *box) corner(sign int64) (p Point) {
	for axis := range p {
		p[axis] = uint32(max(0, int64(b.centre[axis])+sign*int64(b.half[axis])))
	}
	return p
}

// split divides a subtree at a whole number of leaves, across what a sample shows to be its longest side.
func (t *Tree) split(s subtree) (first, second subtree) {
	const sampled = 65
	n := t.place(s)
	half := bound(s.points, 1+len(s.points)/sampled).half
	axis := 0
	if half[1] > half[0] {
		axis = 1
	}
	if float64(half[2]) > t.stretch*float64(half[axis]) {
		axis = 2
	}
	middle := int(n.leaves/2) * kernels.LeafSize
	selectLowest(s.points, middle, axis)
	first = subtree{firstLeaf: s.firstLeaf, points: s.points[:middle]}
	second = subtree{firstLeaf: s.firstLeaf + n.leaves/2, points: s.points[middle:]}
	first.index, second.index = n.children(s.index)
	return first, second
}

// selectLowest moves the k points that are lowest along an axis to the front (quickselect).
func selectLowest(points []Point, k, axis int) {
	// Guessed pivots are quick for points that are spread almost evenly. Random ones bound the time for any others.
	const guessedRounds = 6
	const multiplier, increment = 6364136223846793005, 1442695040888963407 // Knuth's linear congruential generator
	state := uint64(len(points))
	for round := 0; k > 0 && k < len(points); round++ {
		var pivot uint64
		if round < guessedRounds {
			pivot = guessPivot(points, k, axis)
		} else {
			state = state*multiplier + increment
			chosen := (state >> 32) * uint64(len(points)) >> 32
			pivot = uint64(points[chosen][axis])
		}
		below := partition(points, pivot, axis)
		if below == 0 { // the pivot is the least value, which many points may share
			below = partition(points, pivot+1, axis)
			if below >= k {
				return
			}
		}
		if below >= k {
			points = points[:below]
		} else {
			points = points[below:]
			k -= below
		}
	}
}

// guessPivot is where the k-th point would lie among even ones. It errs towards the middle, so that k is left in the smaller part.
func guessPivot(points []Point, k, axis int) uint64 {
	const sampled, margin = 16, 0.05
	stride := 1 + len(points)/sampled
	least, most := uint32(math.MaxUint32), uint32(0)
	for i := 0; i < len(points); i += stride {
		least, most = min(least, points[i][axis]), max(most, points[i][axis])
	}
	share := margin + (1-2*margin)*float64(k)/float64(len(points))
	return uint64(least) + uint64(share*float64(most-least))
}

// partition moves the points below a limit to the front, without a branch, and counts them.
func partition(points []Point, limit uint64, axis int) (below int) {
	for i := range points {
		p, q := &points[i], &points[below]
		isBelow := (uint64(p[axis]) - limit) >> 63 // the sign bit
		p[0], p[1], p[2], q[0], q[1], q[2] = q[0], q[1], q[2], p[0], p[1], p[2]
		below += int(isBelow)
	}
	return below
}
