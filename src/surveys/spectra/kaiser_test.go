package spectra

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/spatial/r3"
	"gonum.org/v1/gonum/stat/distuv"

	"galaxynet/src/testkit"
)

const side, boxSize = 64, 1000.0

var cube = r3.NewBox(0, 0, 0, boxSize, boxSize, boxSize)

func index(cell int) r3.Vec {
	return r3.Vec{X: float64(cell / side / side), Y: float64(cell / side % side), Z: float64(cell % side)}
}

// realise returns, on a lattice, the real field with the modes noise(k) times factor(k). The noise has a variance of 1 / volume.
func realise(seed uint64, fixedAmplitudes bool, factor func(k r3.Vec) complex128) []complex128 {
	random := rand.New(rand.NewPCG(seed, 0))
	grid := make([]complex128, side*side*side)
	for cell := range grid {
		n := index(cell)
		n = r3.Vec{X: math.Remainder(n.X, side), Y: math.Remainder(n.Y, side), Z: math.Remainder(n.Z, side)}
		noise := complex(random.NormFloat64(), random.NormFloat64()) / math.Sqrt2
		if fixedAmplitudes {
			noise = cmplx.Rect(1, cmplx.Phase(noise))
		}
		if k := r3.Scale(2*math.Pi/boxSize, n); k.X > 0 || k.X == 0 && (k.Y > 0 || k.Y == 0 && k.Z > 0) { // the real part adds -k
			grid[cell] = scale(2/math.Pow(boxSize, 1.5), noise*factor(k))
		}
	}
	fft := fourier.NewCmplxFFT(side)
	line := make([]complex128, side)
	for stride := 1; stride < len(grid); stride *= side {
		for i := range side * side {
			first := i/stride*stride*side + i%stride
			for k := range line {
				line[k] = grid[first+k*stride]
			}
			for k, value := range fft.Sequence(line, line) {
				grid[first+k*stride] = value
			}
		}
	}
	return grid
}

func TestAKnownSpectrumComesBackWithinItsNoise(t *testing.T) {
	known := func(k float64) float64 { return 6e3 * math.Exp(-math.Pow(k/0.08, 4)) }
	random := rand.New(rand.NewPCG(5, 6))
	var points []r3.Vec
	for cell, delta := range realise(1, false, func(k r3.Vec) complex128 {
		amplitude := math.Sqrt(known(r3.Norm(k)))
		for _, x := range []float64{k.X, k.Y, k.Z} { // spreading points through their cells smooths the field
			x *= boxSize / side / 2
			if x != 0 {
				amplitude *= x / math.Sin(x)
			}
		}
		return complex(amplitude, 0)
	}) {
		for range int(distuv.Poisson{Lambda: 2 * max(0, 1+real(delta)), Src: random}.Rand()) {
			inCell := r3.Vec{X: random.Float64(), Y: random.Float64(), Z: random.Float64()}
			points = append(points, r3.Scale(boxSize/side, r3.Add(index(cell), inCell)))
		}
	}
	e := InBox(testkit.Must(NewMesh(cube, floats.Span(make([]float64, 31), 0.02, 0.17), 2)), orders)
	field := e.Field(one, Points{Places: points})
	chi2 := 0.0
	for i, values := range e.Power(field) {
		for b, bin := range e.Bins {
			want := known(bin.Mean)
			variance := float64(2*orders[i]+1) * math.Pow(want+e.ShotNoise(field), 2) / float64(bin.Modes)
			if orders[i] > 0 {
				want = 0
			}
			chi2 += math.Pow(values[b]-want, 2) / variance
		}
	}
	t.Logf("chi^2 = %.1f for 90 values", chi2)
	testkit.Near(t, "chi^2", chi2, 90, 3*math.Sqrt(2*90))
}

// A lattice, which has no shot noise, is moved by Zel'dovich's displacements, and by f times as much again along z.
// The survey is the same cube from far along z, under a smooth window.
func TestRedshiftSpaceHasKaisersMultipoles(t *testing.T) {
	const f, power, distance = 0.75, 1.0, 1e5
	var displacements [3][]complex128
	for i, axis := range []r3.Vec{{X: 1}, {Y: 1}, {Z: 1 + f}} {
		displacements[i] = realise(2, true, func(k r3.Vec) complex128 { return complex(0, math.Sqrt(power)*r3.Dot(k, axis)/r3.Norm2(k)) })
	}
	var moved, galaxies, randoms Points
	add := func(p *Points, place r3.Vec) {
		window := math.Sin(math.Pi*place.X/boxSize) * math.Sin(math.Pi*place.Y/boxSize) * math.Sin(math.Pi*place.Z/boxSize)
		p.Places = append(p.Places, r3.Add(place, r3.Vec{Z: distance}))
		p.Weights = append(p.Weights, float32(window))
	}
	densities := make([]float32, side*side*side)
	for cell := range densities {
		start := r3.Scale(boxSize/side, r3.Add(index(cell), r3.Vec{X: 0.5, Y: 0.5, Z: 0.5}))
		end := r3.Add(start, r3.Vec{X: real(displacements[0][cell]), Y: real(displacements[1][cell]), Z: real(displacements[2][cell])})
		moved.Places = append(moved.Places, end)
		densities[cell] = float32(math.Pow(side/boxSize, 3))
		add(&galaxies, end)
		add(&randoms, start)
	}
	mesh := testkit.Must(NewMesh(cube, []float64{0.03, 0.1}, 5)) // whose aliases miss those of the lattice
	for i, e := range []*Estimator{InBox(mesh, orders), InSurvey(three, mesh, orders, randoms, densities)} {
		field := e.Field(three, []Points{moved, galaxies}[i])
		field.noise = 0
		for l, kaiser := range []float64{1 + 2*f/3 + f*f/5, 4*f/3 + 4*f*f/7, 8 * f * f / 35} {
			name := fmt.Sprint("survey ", e.survey, ", order ", orders[l])
			got := e.Power(field)[l][0]
			t.Logf("%s: %.4f, Kaiser's %.4f", name, got, kaiser*power)
			testkit.Near(t, name, got, kaiser*power, []float64{0.01, 0.05, 0.05}[l])
			if !e.survey { // most of what is left comes from the modes' few values of mu
				var discrete float64
				for _, k := range e.modes {
					mu := k.direction.Z
					discrete += float64(2*orders[l]+1) * math.Pow(1+f*mu*mu, 2) * closedLegendre(orders[l], mu) / float64(len(e.modes))
				}
				testkit.Near(t, name+", over the box's modes", got, discrete*power, 0.005)
			}
		}
	}
}
