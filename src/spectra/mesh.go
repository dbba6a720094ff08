// Package spectra measures the multipoles of power and cross spectra, in a periodic box or in a survey.
package spectra

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"
)

const mostCells = 1 << 33

// Bin is a shell of wave numbers, from Low to just below High.
type Bin struct {
	Low, High, Mean float64
	Modes           int // k and -k count as one
}

// Mesh is a grid over a box, with the modes that fall into some bins.
type Mesh struct {
	Bins []Bin // those that have any mode

	box   r3.Box
	cells [3]int
	reach [3]int // the greatest wave along each axis, in fundamentals
	modes []mode // in rising order of y, then z
}

type mode struct {
	x, y, z   int16
	bin       int16
	direction r3.Vec
	window    float32 // of the mass assignment
	aliased   float32 // the shot noise that is left once the window is removed, over the true one
}

// smooth is the least number from n on without a prime factor above 5.
func smooth(n int) int {
	rest := n
	for _, prime := range []int{2, 3, 5} {
		for rest%prime == 0 {
			rest /= prime
		}
	}
	if rest > 1 {
		return smooth(n + 1)
	}
	return n
}

// NewMesh lays out a mesh whose Nyquist wave number is oversampling times the last edge, or more.
func NewMesh(box r3.Box, edges []float64, oversampling float64) (*Mesh, error) {
	size, last := box.Size(), edges[len(edges)-1]
	m, sides := &Mesh{box: box}, [3]float64{size.X, size.Y, size.Z}
	perLength := oversampling * last / math.Pi
	if cells := size.X * size.Y * size.Z * math.Pow(perLength, 3); !(cells <= mostCells && slices.Max(sides[:])*perLength < math.MaxInt16) {
		return nil, fmt.Errorf("k up to %g h/Mpc over %.0f Mpc/h needs a mesh of %.2g cells, but the limit is 2048^3", last, slices.Max(sides[:]), cells)
	}
	for axis, side := range sides {
		m.cells[axis], m.reach[axis] = smooth(max(4, int(side*perLength)+1)), int(last*side/(2*math.Pi))
	}
	bins := make([]Bin, len(edges)-1)
	for y := -m.reach[1]; y <= m.reach[1]; y++ {
		for z := range m.reach[2] + 1 {
			for x := -m.reach[0]; x <= m.reach[0]; x++ {
				k := r3.Scale(2*math.Pi, r3.Vec{X: float64(x) / size.X, Y: float64(y) / size.Y, Z: float64(z) / size.Z})
				length := math.Sqrt(r3.Norm2(k))
				bin, _ := slices.BinarySearch(edges, math.Nextafter(length, math.Inf(1)))
				if bin--; bin < 0 || bin >= len(bins) || z == 0 && (y < 0 || y == 0 && x <= 0) {
					continue
				}
				bins[bin].Mean, bins[bin].Modes = bins[bin].Mean+length, bins[bin].Modes+1
				window, aliased := m.window([3]int{x, y, z})
				m.modes = append(m.modes, mode{int16(x), int16(y), int16(z), int16(bin), r3.Scale(1/length, k), float32(window), float32(aliased)})
			}
		}
	}
	kept := make([]int16, len(bins))
	for i, bin := range bins {
		if bin.Modes > 0 {
			kept[i], m.Bins = int16(len(m.Bins)), append(m.Bins, Bin{edges[i], edges[i+1], bin.Mean / float64(bin.Modes), bin.Modes})
		}
	}
	for i := range m.modes {
		m.modes[i].bin = kept[m.modes[i].bin]
	}
	if m.Bins == nil {
		return nil, fmt.Errorf("no bin holds a mode, as the longest wave has k = %.3g h/Mpc", 2*math.Pi/slices.Max(sides[:]))
	}
	return m, nil
}

// window is that of triangular clouds, with the sum of its squares over all aliases (Jing 2005).
func (m *Mesh) window(wave [3]int) (window, aliased float64) {
	window, aliased = 1, 1
	for axis, n := range wave {
		if x := math.Pi * float64(n) / float64(m.cells[axis]); n != 0 {
			s := math.Sin(x)
			window, aliased = window*(s*s*s)/(x*x*x), aliased*(1-s*s+2*s*s*s*s/15)
		}
	}
	return window, aliased / (window * window)
}

// Cells is the number of cells along each axis.
func (m *Mesh) Cells() [3]int { return m.cells }
