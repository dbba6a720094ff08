package kernels

import "math"

// LeafSize is the most points that a Leaf holds.
const LeafSize = 32

// Leaf is a group of nearby points. Coordinates divide the periodic box into 2^32 steps, so
// that the wrapped difference of two is the separation of their nearest images.
type Leaf struct {
	X, Y, Z [LeafSize]uint32
	Points  int
	_       [56]byte // keeps every leaf of a slice on a cache line's boundary
}

// Window is a limit on the separation along z, in the form that the kernels test with one
// addition and one signed comparison.
type Window struct {
	shift uint32
	// The limit, LeafSize times, then as many that no pair passes: the run that starts at
	// LeafSize-n switches off all but n lanes.
	limits [2 * LeafSize]int32
}

// NewWindow returns the window of pairs with |dz| <= most, which is below 2^31.
func NewWindow(most uint32) *Window {
	w := &Window{shift: most + 1<<31}
	for i := range LeafSize {
		w.limits[i] = int32(2*most + 1 + 1<<31)
		w.limits[LeafSize+i] = math.MinInt32
	}
	return w
}

// CountPairs sets counts[k] to the number of pairs, of a point in a and one in b, that lie inside
// the window and have dx^2 + dy^2 < squaredEdges[k]. The edges rise, and neither leaf is empty.
func CountPairs(counts []int32, a, b *Leaf, window *Window, squaredEdges []float32) {
	for end := len(squaredEdges); end > 0; {
		start := max(0, end-active.mostEdges)
		active.countPairs(counts[start:end], a, b, window, squaredEdges[start:end])
		if counts[start] == 0 {
			clear(counts[:start])
			return
		}
		end = start
	}
}
