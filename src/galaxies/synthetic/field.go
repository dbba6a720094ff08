package synthetic

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"galaxynet/src/haloes/cosmology"
	"galaxynet/src/machine/threads"
	"galaxynet/src/numerics/random"
)

// Gaussian smoothing lengths, in Mpc: of the displacements, and of the densities in which small,
// medium and large haloes form.
const displacementSmoothing = 1.5

var densitySmoothings = [...]float64{2.5, 5, 10}

const largestFieldCell = 3.5 // Mpc

// field is the web of a small box: one realisation of today's linear density, which moves the haloes.
type field struct {
	lattice
	densities [len(densitySmoothings)]rankedDensity
}

// rankedDensity is all that it takes to draw cells by their density.
type rankedDensity struct {
	sigma float64
	cells []int32 // by rising density
}

func newField(pool *threads.Pool, power cosmology.Power, boxSize float64, mostSide int, key random.Key) *field {
	f := &field{lattice: newLattice(boxSize, largestFieldCell, mostSide)}
	modes := f.noise(pool, key)
	grid := make([]complex128, f.cells())
	smoothed := func(length float64, factor func(cell int) complex128) []float32 {
		amplitudes := f.radial(func(k float64) float64 {
			return math.Sqrt(power(k)/(float64(f.cells())*math.Pow(boxSize, 3))) * math.Exp(-k*k*length*length/2)
		})
		return f.filtered(pool, grid, modes, func(cell int) complex128 {
			_, squared := f.wave(cell)
			return complex(amplitudes[squared], 0) * factor(cell)
		})
	}
	var densities [len(densitySmoothings)][]float32
	for i := range 3 {
		f.displacement[i] = smoothed(displacementSmoothing, func(cell int) complex128 { return f.gradient(cell, i) })
		densities[i] = smoothed(densitySmoothings[i], func(int) complex128 { return 1 })
	}
	pool.Run(len(densities), func(_, i int) { f.densities[i] = rank(densities[i]) })
	return f
}

func rank(density []float32) rankedDensity {
	r := rankedDensity{cells: make([]int32, len(density))}
	for i, delta := range density {
		r.cells[i] = int32(i)
		r.sigma += float64(delta * delta)
	}
	r.sigma = math.Sqrt(r.sigma / float64(len(density)))
	slices.SortFunc(r.cells, func(a, b int32) int { return cmp.Compare(density[a], density[b]) })
	return r
}

// site weights the places where matter starts by exp(bias * delta), which for a Gaussian field shifts
// the mean density by bias * sigma^2.
func (f *field) site(stream *rand.Rand, lagrangianRadius, bias, growth float64) (position, displacement [3]float64) {
	level := 0
	for level+1 < len(f.densities) && densitySmoothings[level] < lagrangianRadius/2 {
		level++
	}
	density := &f.densities[level]
	quantile := distuv.UnitNormal.CDF(stream.NormFloat64() + bias*density.sigma)
	position = f.within(int(density.cells[min(int(quantile*float64(len(density.cells))), len(density.cells)-1)]), stream)
	displacement = f.displacementAt(position)
	for axis := range position {
		position[axis] += growth * displacement[axis]
	}
	return position, displacement
}
