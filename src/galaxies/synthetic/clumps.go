package synthetic

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"sort"

	"gonum.org/v1/gonum/stat/distuv"

	"galaxynet/src/haloes/cosmology"
	"galaxynet/src/machine/threads"
	"galaxynet/src/numerics/random"
)

// clumps is the web of a large box, for which no lattice fits in memory that is fine enough. Its haloes
// have the linear correlation function times their bias squared, from a Mpc or two to the whole box.
//
// There is one clustered distribution, with the spectrum mostBias^2 P(k), and a halo either follows it
// or lies anywhere; the chance of the first sets its bias. That distribution is a sum of clumps. Their
// profile K and number density n give it the spectrum K^2 (1 / n + Pc). The first term is made to equal
// the goal at small scales, and the centres take the rest as their own spectrum Pc, from a lognormal
// field on a coarse lattice.
type clumps struct {
	lattice
	centres [][3]float64
}

const (
	mostClumps  = 2e7 // so many centres take 480 MB on every rank
	centreDraws = -1  // the cells take the sequences from 0 up
	mostBias    = 3   // against today's matter
	// K = (1 + (k clumpSize)^2)^-clumpShape has the shape of sqrt(P) from 0.15 to 1 / Mpc.
	clumpSize, clumpShape           = 9.4, 0.575
	largestClumpCell, mostClumpSide = 12, 256 // Mpc, and cells along the lattice
	matchedWaveNumber               = 0.34    // 1/Mpc, at which the clumps alone give the whole power
)

func clumpProfile(k float64) float64 { return math.Pow(1+k*k*clumpSize*clumpSize, -clumpShape) }

func newClumps(pool *threads.Pool, power cosmology.Power, boxSize float64, key random.Key) (*clumps, error) {
	c := &clumps{lattice: newLattice(boxSize, largestClumpCell, mostClumpSide)}
	volume := math.Pow(boxSize, 3)
	whole := func(k float64) float64 { return mostBias * mostBias * power(k) / math.Pow(clumpProfile(k), 2) }
	perClump := whole(matchedWaveNumber)
	sincs := make([]float64, c.side)
	halfSines := make([]float64, c.side)
	if volume/perClump > mostClumps {
		return nil, fmt.Errorf("the key BoxSize gives %.6g Mpc, but with this spectrum a mock spans at most %.0f",
			boxSize, math.Cbrt(mostClumps*perClump))
	}
	for i := range sincs {
		x := math.Pi * math.Max(1e-9, math.Abs(float64((i+c.side/2)%c.side-c.side/2))) / float64(c.side)
		sincs[i] = math.Sin(x) / x
		halfSines[i] = math.Sin(x)
	}
	window := func(cell int) float64 { // of a uniform cell
		i := c.indices(cell)
		return sincs[i[0]] * sincs[i[1]] * sincs[i[2]]
	}

	// exp(g) has the correlation xi if g has ln(1 + xi).
	grid := make([]complex128, c.cells())
	spectrum := c.radial(func(k float64) float64 { return max(0, whole(k)-perClump) / volume })
	for cell := range grid {
		_, squared := c.wave(cell)
		grid[cell] = complex(spectrum[squared]/(window(cell)*window(cell)), 0)
	}
	c.transform(pool, grid, toCells)
	const leastXi = -0.9 // keeps the log finite
	for cell, xi := range grid {
		grid[cell] = complex(math.Log1p(max(real(xi), leastXi)), 0)
	}
	c.transform(pool, grid, toModes)
	modes := c.noise(pool, key)
	logDensity := c.filtered(pool, modes, modes, func(cell int) complex128 {
		// Only the phases are random, which leaves a box closer to the mean (Angulo and Pontzen 2016).
		return complex(math.Sqrt(max(0, real(grid[cell]))/float64(c.cells()))/max(cmplx.Abs(modes[cell]), 1e-30), 0)
	})
	c.scatter(logDensity, int(volume/perClump)+1, key.Stream(centreDraws))

	// The displacements follow from the clumps as they fell, so that the flow is that of the haloes' own density.
	clear(modes)
	for _, centre := range c.centres {
		cell := 0
		for _, x := range centre {
			cell = cell*c.side + int(math.Round(x/boxSize*float64(c.side)))&(c.side-1)
		}
		modes[cell]++
	}
	c.transform(pool, modes, toModes)
	profile := c.radial(func(k float64) float64 { return clumpProfile(k) / (mostBias * float64(len(c.centres))) })
	for axis := range c.displacement {
		c.displacement[axis] = c.filtered(pool, grid, modes, func(cell int) complex128 {
			const sharpening = 0.7
			// Finite differences stand for i k / k^2, which would ring at large separations. The last factor
			// makes up, to second order, for their smoothing and that of the cells and the interpolation.
			_, squared := c.wave(cell)
			i := c.indices(cell)
			sines := halfSines[i[0]]*halfSines[i[0]] + halfSines[i[1]]*halfSines[i[1]] + halfSines[i[2]]*halfSines[i[2]]
			gradient := math.Sin(2*math.Pi*float64(i[axis])/float64(c.side)) / (4 * max(sines, 1e-9)) * boxSize / float64(c.side)
			return complex(0, profile[squared]*gradient*(1+sharpening*sines))
		})
	}
	return c, nil
}

func (c *clumps) scatter(logDensity []float32, count int, stream *rand.Rand) {
	cumulative := make([]float64, len(logDensity))
	total := 0.0
	for cell, g := range logDensity {
		total += math.Exp(float64(g))
		cumulative[cell] = total
	}
	c.centres = make([][3]float64, 0, count)
	for range count {
		c.centres = append(c.centres, c.within(sort.SearchFloat64s(cumulative, total*stream.Float64()), stream))
	}
}

// linearBias is a host's bias against the matter of its own time.
func linearBias(lagrangianBias, growth float64) float64 {
	return min(growth+lagrangianBias, mostBias) / growth
}

func (c *clumps) site(stream *rand.Rand, _, bias, growth float64) (position, displacement [3]float64) {
	if mostBias*stream.Float64() < growth*linearBias(bias, growth) {
		// A Gaussian whose variance has a gamma distribution has the transform K.
		width := clumpSize * math.Sqrt(2*distuv.Gamma{Alpha: clumpShape, Beta: 1, Src: stream}.Rand())
		for axis, x := range c.centres[stream.IntN(len(c.centres))] {
			position[axis] = x + width*stream.NormFloat64()
		}
	} else {
		position = [3]float64{c.boxSize * stream.Float64(), c.boxSize * stream.Float64(), c.boxSize * stream.Float64()}
	}
	return position, c.displacementAt(position)
}
