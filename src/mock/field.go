package mock

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"galaxynet/src/cosmology"
	"galaxynet/src/draw"
	"galaxynet/src/threads"
)

// Gaussian smoothing lengths, in Mpc: of the displacements, and of the densities in which small,
// medium and large haloes form.
const displacementSmoothing = 1.5

var densitySmoothings = [...]float64{2.5, 5, 10}

// field is one realisation of today's linear density, on a periodic grid.
type field struct {
	side         int
	boxSize      float64
	displacement [3][]float64 // Zel'dovich's, in Mpc
	densities    [len(densitySmoothings)]rankedDensity
}

// rankedDensity is all that it takes to draw cells by their density.
type rankedDensity struct {
	sigma float64
	cells []int32 // by rising density
}

func newField(pool *threads.Pool, spectrum cosmology.Spectrum, boxSize float64, key draw.Key) *field {
	f := &field{side: 16, boxSize: boxSize}
	for f.side < 128 && boxSize/float64(f.side) > 3.5 {
		f.side *= 2
	}
	n := f.side * f.side * f.side
	modes := make([]complex128, n)
	for cell := range modes {
		modes[cell] = complex(key.Normal(int64(cell)), 0)
	}
	f.transform(modes, (*fourier.CmplxFFT).Coefficients)
	// The amplitude of a mode depends only on the square of its whole wave vector.
	fundamental, amplitudes := 2*math.Pi/boxSize, make([]float64, 3*f.side*f.side/4+1)
	for squared := 1; squared < len(amplitudes); squared++ {
		amplitudes[squared] = math.Sqrt(spectrum.Power(fundamental*math.Sqrt(float64(squared))) / (float64(n) * math.Pow(boxSize, 3)))
	}
	filtered := func(smoothing float64, factor func(wave [3]int, squared int) complex128) []float64 {
		grid := make([]complex128, n)
		for cell, mode := range modes {
			wave, squared := f.indices(cell), 0
			for axis, i := range wave {
				wave[axis] = (i+f.side/2)%f.side - f.side/2
				squared += wave[axis] * wave[axis]
			}
			if squared > 0 {
				window := math.Exp(-float64(squared) * fundamental * fundamental * smoothing * smoothing / 2)
				grid[cell] = mode * complex(amplitudes[squared]*window, 0) * factor(wave, squared)
			}
		}
		f.transform(grid, (*fourier.CmplxFFT).Sequence)
		values := make([]float64, n)
		for cell := range values {
			values[cell] = real(grid[cell])
		}
		return values
	}
	pool.Run(3+len(f.densities), func(_, task int) {
		if task < 3 { // psi = i k delta / k^2
			f.displacement[task] = filtered(displacementSmoothing, func(wave [3]int, squared int) complex128 {
				return complex(0, float64(wave[task])/(float64(squared)*fundamental))
			})
		} else {
			f.densities[task-3] = rank(filtered(densitySmoothings[task-3], func([3]int, int) complex128 { return 1 }))
		}
	})
	return f
}

func (f *field) indices(cell int) [3]int {
	return [3]int{cell / (f.side * f.side), cell / f.side % f.side, cell % f.side}
}

// transform applies a one-dimensional transform along each axis.
func (f *field) transform(grid []complex128, along func(*fourier.CmplxFFT, []complex128, []complex128) []complex128) {
	fft, line := fourier.NewCmplxFFT(f.side), make([]complex128, f.side)
	for stride := 1; stride < len(grid); stride *= f.side {
		for i := range f.side * f.side {
			first := i/stride*stride*f.side + i%stride
			for k := range line {
				line[k] = grid[first+k*stride]
			}
			for k, value := range along(fft, line, line) {
				grid[first+k*stride] = value
			}
		}
	}
}

func rank(density []float64) rankedDensity {
	r := rankedDensity{sigma: stat.PopStdDev(density, nil), cells: make([]int32, len(density))}
	for i := range r.cells {
		r.cells[i] = int32(i)
	}
	slices.SortFunc(r.cells, func(a, b int32) int { return cmp.Compare(density[a], density[b]) })
	return r
}

// site draws where a halo's matter starts, and its displacement by today. Sites are weighted by
// exp(bias * delta), which for a Gaussian field shifts the mean density by bias * sigma^2.
func (f *field) site(random *rand.Rand, lagrangianRadius, bias float64) (start, displacement [3]float64) {
	level := 0
	for level+1 < len(f.densities) && densitySmoothings[level] < lagrangianRadius/2 {
		level++
	}
	density := &f.densities[level]
	quantile := distuv.UnitNormal.CDF(random.NormFloat64() + bias*density.sigma)
	cell := f.indices(int(density.cells[min(int(quantile*float64(len(density.cells))), len(density.cells)-1)]))

	var offset [3]float64
	for axis := range start {
		offset[axis] = random.Float64() - 0.5
		start[axis] = (float64(cell[axis]) + offset[axis]) * f.boxSize / float64(f.side)
	}
	for corner := range 8 { // trilinear interpolation
		index, weight := 0, 1.0
		for axis, i := range cell {
			share := 1 - math.Abs(offset[axis])
			if corner>>axis&1 == 1 {
				i, share = i+int(math.Copysign(1, offset[axis])), 1-share
			}
			index, weight = index*f.side+i&(f.side-1), weight*share
		}
		for axis := range displacement {
			displacement[axis] += weight * f.displacement[axis][index]
		}
	}
	return start, displacement
}
