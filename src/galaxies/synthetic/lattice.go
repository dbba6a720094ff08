package synthetic

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/dsp/fourier"

	"galaxynet/src/machine/threads"
	"galaxynet/src/numerics/random"
)

// web is the large-scale structure that all snapshots share.
type web interface {
	// site draws where a host lies when the growth factor is D, given its Lagrangian bias against
	// today's density. Its velocity follows from the displacement, which is today's, in Mpc.
	site(stream *rand.Rand, lagrangianRadius, bias, growth float64) (position, displacement [3]float64)
}

// lattice is a periodic grid, on which today's Zel'dovich displacements are known.
type lattice struct {
	side         int
	boxSize      float64
	displacement [3][]float32
}

func newLattice(boxSize, largestCell float64, mostSide int) lattice {
	const leastSide = 16
	l := lattice{side: leastSide, boxSize: boxSize}
	for l.side < mostSide && boxSize/float64(l.side) > largestCell {
		l.side *= 2
	}
	return l
}

func (l *lattice) cells() int { return l.side * l.side * l.side }

func (l *lattice) indices(cell int) [3]int {
	return [3]int{cell / (l.side * l.side), cell / l.side % l.side, cell % l.side}
}

// wave is a cell's wave vector in units of the fundamental, and its square.
func (l *lattice) wave(cell int) (wave [3]int, squared int) {
	for axis, i := range l.indices(cell) {
		wave[axis] = (i+l.side/2)%l.side - l.side/2
		squared += wave[axis] * wave[axis]
	}
	return wave, squared
}

// radial tabulates a function of the wave number, by the square of the wave vector. It is 0 at 0.
func (l *lattice) radial(f func(k float64) float64) []float64 {
	values := make([]float64, 3*l.side*l.side/4+1)
	for squared := 1; squared < len(values); squared++ {
		values[squared] = f(2 * math.Pi / l.boxSize * math.Sqrt(float64(squared)))
	}
	return values
}

// gradient takes a mode of the density to one of the displacement: psi = i k delta / k^2.
func (l *lattice) gradient(cell, axis int) complex128 {
	wave, squared := l.wave(cell)
	return complex(0, float64(wave[axis])/float64(max(squared, 1))*l.boxSize/(2*math.Pi))
}

var toModes, toCells = (*fourier.CmplxFFT).Coefficients, (*fourier.CmplxFFT).Sequence

// transform applies toModes or toCells along each axis. Neither divides by the number of cells.
func (l *lattice) transform(pool *threads.Pool, grid []complex128, along func(*fourier.CmplxFFT, []complex128, []complex128) []complex128) {
	for stride := 1; stride < len(grid); stride *= l.side {
		pool.Ranges(l.side*l.side, 4*l.side, func(_, from, to int) {
			fft := fourier.NewCmplxFFT(l.side)
			line := make([]complex128, l.side)
			for i := from; i < to; i++ {
				first := i/stride*stride*l.side + i%stride
				for k := range line {
					line[k] = grid[first+k*stride]
				}
				for k, value := range along(fft, line, line) {
					grid[first+k*stride] = value
				}
			}
		})
	}
}

// noise is the modes of white noise with a variance of 1 in each cell.
func (l *lattice) noise(pool *threads.Pool, key random.Key) []complex128 {
	modes := make([]complex128, l.cells())
	for cell := range modes {
		modes[cell] = complex(key.Normal(int64(cell)), 0)
	}
	l.transform(pool, modes, toModes)
	return modes
}

// filtered fills the grid with modes times a factor, and returns its cells.
func (l *lattice) filtered(pool *threads.Pool, grid, modes []complex128, factor func(cell int) complex128) []float32 {
	for cell, mode := range modes {
		grid[cell] = mode * factor(cell)
	}
	l.transform(pool, grid, toCells)
	values := make([]float32, len(grid))
	for cell := range values {
		values[cell] = float32(real(grid[cell]))
	}
	return values
}

// within draws a point of a cell. Cells are centred on the lattice's points.
func (l *lattice) within(cell int, stream *rand.Rand) (position [3]float64) {
	for axis, i := range l.indices(cell) {
		position[axis] = (float64(i) + stream.Float64() - 0.5) * l.boxSize / float64(l.side)
	}
	return position
}

// displacementAt interpolates trilinearly.
func (l *lattice) displacementAt(position [3]float64) (displacement [3]float64) {
	for corner := range 8 {
		index, weight := 0, 1.0
		for axis, x := range position {
			x *= float64(l.side) / l.boxSize
			i := math.Floor(x) + float64(corner>>axis&1)
			index = index*l.side + int(i)&(l.side-1)
			weight = weight * (1 - math.Abs(x-i))
		}
		for axis := range displacement {
			displacement[axis] += weight * float64(l.displacement[axis][index])
		}
	}
	return displacement
}
