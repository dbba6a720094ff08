// Package kdtree finds the points near a place, with a k-d tree.
package kdtree

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"
)

const leafSize = 16

// Point is a place, with its index in the list from which the tree was made.
type Point struct {
	r3.Vec
	Index int32
}

// Tree halves its points again and again, across the longest side.
type Tree struct {
	points []Point
	bounds []r3.Box // node n has the children 2n and 2n + 1
}

// Node is a compact group of points.
type Node struct {
	Points []Point
	number int
}

func (n Node) halves() (Node, Node) {
	middle := len(n.Points) / 2
	return Node{n.Points[:middle], 2 * n.number}, Node{n.Points[middle:], 2*n.number + 1}
}

func (t *Tree) root() Node { return Node{t.points, 1} }

// New makes the tree of some finite points.
func New(places []r3.Vec) *Tree {
	t := &Tree{make([]Point, len(places)), make([]r3.Box, 4*len(places)/leafSize+4)}
	for i, place := range places {
		t.points[i] = Point{place, int32(i)}
	}
	t.build(t.root())
	return t
}

// Nowhere is the box that holds no point.
var Nowhere = r3.Box{
	Min: r3.Vec{X: math.Inf(1), Y: math.Inf(1), Z: math.Inf(1)},
	Max: r3.Vec{X: math.Inf(-1), Y: math.Inf(-1), Z: math.Inf(-1)},
}

// Enclose widens a box to hold a point.
func Enclose(b r3.Box, p r3.Vec) r3.Box {
	return r3.Box{
		Min: r3.Vec{X: min(b.Min.X, p.X), Y: min(b.Min.Y, p.Y), Z: min(b.Min.Z, p.Z)},
		Max: r3.Vec{X: max(b.Max.X, p.X), Y: max(b.Max.Y, p.Y), Z: max(b.Max.Z, p.Z)},
	}
}

// Bounds is the least box that holds some points.
func Bounds(places []r3.Vec) r3.Box {
	bounds := Nowhere
	for _, p := range places {
		bounds = Enclose(bounds, p)
	}
	return bounds
}

// Around is the cube that reaches some distance from a point.
func Around(p r3.Vec, reach float64) r3.Box {
	corner := r3.Vec{X: reach, Y: reach, Z: reach}
	return r3.Box{Min: r3.Sub(p, corner), Max: r3.Add(p, corner)}
}

func (t *Tree) build(n Node) {
	bounds := Nowhere
	for _, p := range n.Points {
		bounds = Enclose(bounds, p.Vec)
	}
	t.bounds[n.number] = bounds
	if len(n.Points) <= leafSize {
		return
	}
	axis := r3.Vec{Z: 1}
	if size := bounds.Size(); size.X >= max(size.Y, size.Z) {
		axis = r3.Vec{X: 1}
	} else if size.Y >= size.Z {
		axis = r3.Vec{Y: 1}
	}
	splitAtMedian(n.Points, axis)
	low, high := n.halves()
	t.build(low)
	t.build(high)
}

// splitAtMedian is Hoare's selection.
func splitAtMedian(points []Point, axis r3.Vec) {
	middle := len(points) / 2
	for low, high := 0, len(points)-1; low < high; {
		pivot := r3.Dot(points[middle].Vec, axis)
		i := low
		j := high
		for i <= j {
			for r3.Dot(points[i].Vec, axis) < pivot {
				i++
			}
			for r3.Dot(points[j].Vec, axis) > pivot {
				j--
			}
			if i <= j {
				points[i], points[j] = points[j], points[i]
				i++
				j--
			}
		}
		if j < middle {
			low = i
		}
		if middle < i {
			high = j
		}
	}
}

// Bounds is the least box that holds a node.
func (t *Tree) Bounds(n Node) r3.Box { return t.bounds[n.number] }

// Tiles divides the points into nodes of equal size, which is at most the given one, of 16 or more.
func (t *Tree) Tiles(size int) []Node {
	tiles := []Node{t.root()}
	for len(tiles[0].Points) > size {
		low, high := tiles[0].halves()
		tiles = append(tiles[1:], low, high)
	}
	return tiles
}

func overlap(a, b r3.Box) bool {
	return a.Min.X <= b.Max.X && b.Min.X <= a.Max.X && a.Min.Y <= b.Max.Y && b.Min.Y <= a.Max.Y && a.Min.Z <= b.Max.Z && b.Min.Z <= a.Max.Z
}

// Within visits the points in a box.
func (t *Tree) Within(box r3.Box, visit func(Point)) { t.within(t.root(), &box, visit) }

func (t *Tree) within(n Node, box *r3.Box, visit func(Point)) {
	switch {
	case !overlap(t.bounds[n.number], *box):
	case len(n.Points) > leafSize:
		low, high := n.halves()
		t.within(low, box, visit)
		t.within(high, box, visit)
	default:
		for _, p := range n.Points {
			if overlap(r3.Box{Min: p.Vec, Max: p.Vec}, *box) {
				visit(p)
			}
		}
	}
}

// Search is the state of a search for the nearest point.
type Search struct {
	From    r3.Vec
	Squared float64 // the distance to beat
	Found   *Point
}

// Nearest improves on the search, if any point is nearer.
func (t *Tree) Nearest(s *Search) {
	if t.gap(t.root(), s.From) < s.Squared {
		t.nearest(t.root(), s)
	}
}

// gap is the squared distance to a node.
func (t *Tree) gap(n Node, p r3.Vec) float64 {
	b := &t.bounds[n.number]
	return r3.Norm2(r3.Vec{X: max(b.Min.X-p.X, p.X-b.Max.X, 0), Y: max(b.Min.Y-p.Y, p.Y-b.Max.Y, 0), Z: max(b.Min.Z-p.Z, p.Z-b.Max.Z, 0)})
}

func (t *Tree) nearest(n Node, s *Search) {
	if len(n.Points) <= leafSize {
		for i := range n.Points {
			if squared := r3.Norm2(r3.Sub(n.Points[i].Vec, s.From)); squared < s.Squared {
				s.Squared = squared
				s.Found = &n.Points[i]
			}
		}
		return
	}
	near, far := n.halves()
	nearGap, farGap := t.gap(near, s.From), t.gap(far, s.From)
	if farGap < nearGap {
		near, far = far, near
		nearGap, farGap = farGap, nearGap
	}
	if nearGap < s.Squared {
		t.nearest(near, s)
	}
	if farGap < s.Squared {
		t.nearest(far, s)
	}
}
