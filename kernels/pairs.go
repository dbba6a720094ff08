package kernels

import (
	"math"
	"sort"
	"unsafe"
)

// LeafSize is the most points that a Leaf holds.
const LeafSize = 32

// Leaf is a group of nearby points. Coordinates divide the periodic box into 2^32 steps, so
// that the wrapped difference of two is the separation of their nearest images.
type Leaf struct {
	X, Y, Z      [LeafSize]uint32
	Centre, Half [3]uint32 // of a box that holds the points
	Points       int32
	_            [36]byte // keeps every leaf of a slice on a cache line's boundary
}

// Metric says how pairs are binned: by their separation, or in a cylinder by its part across z.
type Metric struct {
	// A pair lies in a cylinder if int32(dz + shift) < limit, which takes one signed comparison.
	shift  uint32
	limit  int32
	MostDz uint32
	muBins float32

	Cylinder     bool
	MuBins       int       // equal bins in |dz| / s; 1 for a cylinder
	SquaredEdges []float32 // rising, in lattice steps
}

// NewSphere returns the metric of the whole separation.
func NewSphere(squaredEdges []float32, muBins int) *Metric {
	return &Metric{SquaredEdges: squaredEdges, MuBins: muBins, muBins: float32(muBins), MostDz: math.MaxUint32}
}

// NewCylinder returns the metric of pairs with |dz| <= mostDz, which is below 2^31.
func NewCylinder(squaredEdges []float32, mostDz uint32) *Metric {
	const signBit = 1 << 31 // adding it to both sides turns an unsigned comparison into a signed one
	return &Metric{
		SquaredEdges: squaredEdges, MuBins: 1, Cylinder: true, MostDz: mostDz,
		shift: mostDz + signBit, limit: int32(2*mostDz + 1 + signBit),
	}
}

// Cells is the length of a histogram. Its row k has MuBins cells, for the pairs from edge k-1 up
// to edge k. The row after the last edge means nothing.
func (m *Metric) Cells() int { return (len(m.SquaredEdges) + 1) * m.MuBins }

// muBin is the bin of |dz| / s. A squared length that is not 0 is at least 1.
func (m *Metric) muBin(squared, dz float32) int {
	mu := max(dz, -dz) / float32(math.Sqrt(float64(max(squared, 1))))
	return min(int(mu*m.muBins), m.MuBins-1)
}

// PairTask is two runs of leaves whose pairs are to be counted.
type PairTask struct {
	A, B int32 // the first leaves
	// No pair lies below edge Low-1, and all lie below edge High, if there is one.
	Low, High        int32
	LeavesA, LeavesB uint8
	Twice            bool // it also stands for the pairs in the other order
	InWindow         bool // no pair lies beyond MostDz
}

// PairTally is one thread's count.
type PairTally struct {
	*Metric
	// Each is kept for the tasks that count once, and for those that count twice.
	histogram [2][]int64
	below     [2][]int64 // by edge
	cells     *[LeafSize * LeafSize]int32
}

// NewPairTally returns an empty count.
func NewPairTally(m *Metric) *PairTally {
	const cacheLine = 8 // entries; keeps the counts of different threads apart
	t := &PairTally{Metric: m, cells: new([LeafSize * LeafSize]int32)}
	for i := range t.histogram {
		t.histogram[i] = make([]int64, m.Cells(), m.Cells()+cacheLine)
		t.below[i] = make([]int64, len(m.SquaredEdges)+1, len(m.SquaredEdges)+cacheLine)
	}
	return t
}

// Add counts the pairs of a task with one leaf on each side.
func (t *PairTally) Add(a, b *Leaf, task *PairTask) {
	kernels := &active
	times := 0
	if b.Points < LeafSize { // the vector forms take a whole leaf at once
		a, b = b, a
		if b.Points < LeafSize {
			kernels = &plain
		}
	}
	if task.Twice {
		times = 1
	}
	low := int(task.Low)
	high := int(task.High)
	edges := t.SquaredEdges
	if high-low > mostEdgesInTurn {
		t.addBySearch(t.histogram[times], a, b)
		return
	}
	if t.MuBins > 1 {
		n := kernels.binPairs(t.cells, a, b, t.Metric, edges[low:high], edges[len(edges)-1])
		increment(t.histogram[times][low*t.MuBins:(high+1)*t.MuBins], t.cells[:n])
		return
	}
	below := t.below[times]
	if !task.InWindow {
		high = min(high+1, len(edges))
	}
	earlier := below[max(high, 1)-1]
	for end := high; end > low; end -= kernels.mostEdges {
		start := max(low, end-kernels.mostEdges)
		kernels.countPairs(below[start:end], a, b, t.Metric, edges[start:end])
	}
	// All pairs are put in row high, from which Drain moves each down past the edges that it lies below.
	if task.InWindow {
		t.histogram[times][high] += int64(a.Points) * int64(b.Points)
	} else {
		t.histogram[times][high] += below[high-1] - earlier
	}
}

// mostEdgesInTurn is the number of edges beyond which a search for each pair's is quicker than comparing it with all.
const mostEdgesInTurn = 1000

func (t *PairTally) addBySearch(histogram []int64, a, b *Leaf) {
	for i := range a.Points {
		for j := range b.Points {
			if squared, dz, inside := t.separation(a, b, i, j); inside {
				row := sort.Search(len(t.SquaredEdges), func(edge int) bool { return t.SquaredEdges[edge] > squared })
				histogram[row*t.MuBins+t.muBin(squared, dz)]++
			}
		}
	}
}

// increment takes cells that lie in the histogram. Neighbours in the list often share a cell, and
// would wait for each other, so it goes through four parts of the list side by side.
func increment(histogram []int64, cells []int32) {
	first := unsafe.Pointer(&histogram[0])
	part := len(cells) / 4
	at := func(cell int32) *int64 { return (*int64)(unsafe.Add(first, 8*int(cell))) }
	a := cells[:part]
	b := cells[part:][:part]
	c := cells[2*part:][:part]
	d := cells[3*part:][:part]
	for i := range a {
		*at(a[i])++
		*at(b[i])++
		*at(c[i])++
		*at(d[i])++
	}
	for _, cell := range cells[4*part:] {
		*at(cell)++
	}
}

// Drain adds the count to a histogram, and empties it.
func (t *PairTally) Drain(histogram []int64) {
	for i, times := range [...]int64{1, 2} {
		for cell, n := range t.histogram[i] {
			histogram[cell] += times * n
		}
		if t.MuBins == 1 {
			for edge, n := range t.below[i][:len(t.SquaredEdges)] {
				histogram[edge] += times * n
				histogram[edge+1] -= times * n
			}
		}
		clear(t.histogram[i])
		clear(t.below[i])
	}
}
