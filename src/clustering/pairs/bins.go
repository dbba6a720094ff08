package pairs

import (
	"errors"
	"fmt"
	"math"

	"galaxynet/kernels"
)

const mostCells = 100000

// Bins are shells in s, each divided evenly in mu = |dz| / s, or else rings in rp out to
// |dz| < PiMax. Every bin is [low, high). Cells count through mu first.
type Bins struct {
	Edges   []float64
	MuBins  int
	PiMax   float64 // 0 for shells
	BoxSize float64
	metric  *kernels.Metric
	index   *edgeIndex
}

// NewShells returns bins in three dimensions.
func NewShells(edges []float64, muBins int, boxSize float64) (*Bins, error) {
	b := &Bins{Edges: edges, MuBins: muBins, BoxSize: boxSize}
	squared, err := b.squaredEdges()
	b.metric = kernels.NewSphere(squared, muBins)
	return b, err
}

// NewRings returns bins across z.
func NewRings(edges []float64, piMax, boxSize float64) (*Bins, error) {
	b := &Bins{Edges: edges, MuBins: 1, PiMax: piMax, BoxSize: boxSize}
	squared, err := b.squaredEdges()
	b.metric = kernels.NewCylinder(squared, uint32(math.Ceil(piMax/boxSize*LatticeSteps)-1))
	return b, err
}

// squaredEdges refuses separations beyond half the box, where a pair would have two of them.
func (b *Bins) squaredEdges() (squared []float32, err error) {
	if b.Len() > mostCells {
		return nil, fmt.Errorf("there may be at most %d bins, with those in mu", mostCells)
	}
	if reach := max(b.Edges[len(b.Edges)-1], b.PiMax); reach > b.BoxSize/2 {
		return nil, fmt.Errorf("a separation of %g exceeds the limit of half the box, %g", reach, b.BoxSize/2)
	}
	for i, edge := range b.Edges {
		if edge < 0 || i > 0 && edge <= b.Edges[i-1] {
			return nil, errors.New("the edges of the bins must rise, from 0 or more")
		}
		steps := edge / b.BoxSize * LatticeSteps
		squared = append(squared, float32(steps*steps))
	}
	b.index = newEdgeIndex(squared)
	return squared, nil
}

// edgeIndex counts the edges at or below a squared length, from its leading bits alone.
type edgeIndex [(beyondBits>>droppedBits + 2) - oneBits>>droppedBits]int32

const (
	exponentBias, mantissaBits = 127, 23 // of a float32

	droppedBits = 15                                  // the lowest of the mantissa
	beyondAll   = 1 << 67                             // exceeds every squared length on the lattice
	oneBits     = exponentBias << mantissaBits        // the bits of 1
	beyondBits  = (exponentBias + 68) << mantissaBits // the bits of 2 beyondAll
	// margin covers the rounding of float32, here and in the kernels, in units of the last place.
	margin = 16
)

func newEdgeIndex(squaredEdges []float32) *edgeIndex {
	index := new(edgeIndex)
	below := 0
	for i := range index {
		start := math.Float32frombits(uint32(oneBits + (i-1)<<droppedBits))
		for below < len(squaredEdges) && (squaredEdges[below] == 0 || i > 0 && squaredEdges[below] <= start) {
			below++
		}
		index[i] = int32(below)
	}
	return index
}

// atMost never counts an edge above the squared length, and atLeast counts all that are not.
func (x *edgeIndex) atMost(squared float32) int32 {
	return x[max(int32(math.Float32bits(squared))-margin-oneBits, -1)>>droppedBits+1]
}

func (x *edgeIndex) atLeast(squared float32) int32 {
	return x[max(int32(math.Float32bits(squared))+margin-oneBits, -1)>>droppedBits+2]
}

// Len is the number of cells.
func (b *Bins) Len() int { return (len(b.Edges) - 1) * b.MuBins }

// Volume is the volume of one cell.
func (b *Bins) Volume(cell int) float64 {
	low, high := b.Edges[cell/b.MuBins], b.Edges[cell/b.MuBins+1]
	if b.metric.Cylinder {
		return math.Pi * (high*high - low*low) * 2 * b.PiMax
	}
	return 4 * math.Pi / 3 * (high*high*high - low*low*low) / float64(b.MuBins)
}

// Xi is DD / RR - 1, given the share of all possible pairs that lies in the cell.
func (b *Bins) Xi(cell int, share float64) float64 {
	return share*b.BoxSize*b.BoxSize*b.BoxSize/b.Volume(cell) - 1
}

// Wp is 2 PiMax Xi, in a ring.
func (b *Bins) Wp(ring int, share float64) float64 { return 2 * b.PiMax * b.Xi(ring, share) }

// Correlation is wp in each ring, from the counts of Count; it is 0 for fewer than two points.
func (b *Bins) Correlation(counts []int64, points int) []float64 {
	wp := make([]float64, b.Len())
	if n := float64(points); n > 1 {
		for ring := range wp {
			wp[ring] = b.Wp(ring, float64(counts[ring])/(n*(n-1)))
		}
	}
	return wp
}

// stretch is how much longer along z than across it leaves should be. The window along z costs the
// same at any length, but each edge that a pair of leaves straddles costs more.
func (b *Bins) stretch() float64 {
	if !b.metric.Cylinder {
		return 1
	}
	const mostStretch = 16
	return min(max(2*b.PiMax/b.Edges[len(b.Edges)-1], 1), mostStretch)
}

// Reach is the greatest difference, in lattice steps along each axis, that a pair in the bins can have.
func (b *Bins) Reach() [3]int64 {
	const rounding = 1e-6 // of the float32 in which separations are compared
	steps := func(length float64) int64 { return int64(length/b.BoxSize*LatticeSteps*(1+rounding)) + 1 }
	across := steps(b.Edges[len(b.Edges)-1])
	if b.metric.Cylinder {
		return [3]int64{across, across, steps(b.PiMax)}
	}
	return [3]int64{across, across, across}
}

// Separations spreads an even number of vectors through a cell, in opposite pairs, on a golden spiral.
func (b *Bins) Separations(cell, n int) (vectors [][3]float64) {
	radius := (b.Edges[cell/b.MuBins] + b.Edges[cell/b.MuBins+1]) / 2
	for i := range n / 2 {
		height := (float64(cell%b.MuBins) + (float64(i)+0.5)/float64(n/2)) / float64(b.MuBins)
		across, z := radius*math.Sqrt(1-height*height), radius*height
		if b.metric.Cylinder {
			across, z = radius, b.PiMax*height
		}
		sin, cos := math.Sincos(2 * math.Pi / math.Phi * float64(cell*n/2+i))
		vectors = append(vectors, [3]float64{across * cos, across * sin, z}, [3]float64{-across * cos, -across * sin, -z})
	}
	return vectors
}
