// Package spectra measures the multipoles of power and cross spectra, in a periodic box or in a survey.
package spectra

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"galaxynet/kernels"
)

const mostModes, mostAlongSide = 1e8, 4096

// Bin is a shell of wave numbers, from Low to just below High.
type Bin struct {
	Low, High, Mean float64
	Modes           int // k and -k count as one
}

// Mesh is a grid over a box, with the modes that fall into some bins.
type Mesh struct {
	Bins []Bin // those that have any mode

	box    r3.Box
	cells  [3]int
	reach  [3]int // the greatest wave along each axis, in fundamentals
	modes  []mode
	groups []group
	waves  waves
}

type mode struct {
	x, y, z   int16
	bin       int16
	direction r3.Vec
	window    float32 // of the mass assignment
	aliased   float32 // the shot noise that is left once the window is removed, over the true one
}

// group is a run of modes with one wave along y, of either sign, and one tile of waves along z.
type group struct{ tile, y, from, to int }

// NewMesh lays out a mesh whose Nyquist wave number is oversampling times the last edge, or more.
func NewMesh(box r3.Box, edges []float64, oversampling float64) (*Mesh, error) {
	size := box.Size()
	last := edges[len(edges)-1]
	m := &Mesh{box: box}
	sides := [3]float64{size.X, size.Y, size.Z}
	perLength := oversampling * last / math.Pi
	modes := size.X * size.Y * size.Z * math.Pow(last, 3) / (12 * math.Pi * math.Pi)
	if !(modes <= mostModes && slices.Max(sides[:])*perLength < mostAlongSide) {
		return nil, fmt.Errorf("k up to %g h/Mpc over %.0f Mpc/h is beyond the limits of %g modes and %d cells along a side",
			last, slices.Max(sides[:]), mostModes, mostAlongSide)
	}
	for axis, side := range sides {
		m.cells[axis] = int(side*perLength) + 1
		m.reach[axis] = int(last * side / (2 * math.Pi))
	}
	bins := make([]Bin, len(edges)-1)
	m.waves = m.newWaves()
	m.listModes(edges, bins)
	kept := make([]int16, len(bins))
	for i, bin := range bins {
		if bin.Modes > 0 {
			kept[i] = int16(len(m.Bins))
			m.Bins = append(m.Bins, Bin{edges[i], edges[i+1], bin.Mean / float64(bin.Modes), bin.Modes})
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

func (m *Mesh) listModes(edges []float64, bins []Bin) {
	const wavesPerTile = kernels.TileSize / 2
	size := m.box.Size()
	alongX := m.windows(0)
	alongY := m.windows(1)
	alongZ := m.windows(2)
	const modesPerOctantCell = 2.2 // half a sphere has 2 pi / 3 times the volume of the cube in one octant
	m.modes = make([]mode, 0, int(modesPerOctantCell*float64((m.reach[0]+1)*(m.reach[1]+1)*(m.reach[2]+1))))
	row := func(x, y, tile int) {
		bin := -1
		for z := tile * wavesPerTile; z <= min(m.reach[2], (tile+1)*wavesPerTile-1); z++ {
			k := r3.Scale(2*math.Pi, r3.Vec{X: float64(x) / size.X, Y: float64(y) / size.Y, Z: float64(z) / size.Z})
			length := math.Sqrt(r3.Norm2(k))
			for ; length >= edges[bin+1]; bin++ {
				if bin+1 == len(bins) {
					return
				}
			}
			if bin >= 0 && (z > 0 || y > 0 || y == 0 && x > 0) {
				a, b, c := alongX[max(x, -x)], alongY[max(y, -y)], alongZ[z]
				bins[bin].Mean += length
				bins[bin].Modes++
				m.modes = append(m.modes, mode{
					x: int16(x), y: int16(y), z: int16(z), bin: int16(bin), direction: r3.Scale(1/length, k),
					window: a.window * b.window * c.window, aliased: a.aliased * b.aliased * c.aliased,
				})
			}
		}
	}
	for tile := range m.waves.z {
		for y := range m.reach[1] + 1 {
			from := len(m.modes)
			for x := -m.reach[0]; x <= m.reach[0]; x++ {
				row(x, y, tile)
				if y > 0 {
					row(x, -y, tile)
				}
			}
			if len(m.modes) > from {
				m.groups = append(m.groups, group{tile, y, from, len(m.modes)})
			}
		}
	}
}

// axisWindow is one axis's factor of a mode's window and aliased noise.
type axisWindow struct{ window, aliased float32 }

// windows gives, for each wave along an axis, the window of triangular clouds, and the sum of its squares
// over all aliases relative to its own (Jing 2005).
func (m *Mesh) windows(axis int) []axisWindow {
	windows := []axisWindow{{1, 1}}
	for n := 1; n <= m.reach[axis]; n++ {
		x := math.Pi * float64(n) / float64(m.cells[axis])
		s := math.Sin(x)
		window := math.Pow(s/x, 3)
		windows = append(windows, axisWindow{float32(window), float32((1 - s*s + 2*s*s*s*s/15) / (window * window))})
	}
	return windows
}
