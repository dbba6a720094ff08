package spectra

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"reflect"
	"testing"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/spatial/r3"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"galaxynet/src/testkit"
	"galaxynet/src/threads"
)

var one, three, orders = threads.NewPool(1), threads.NewPool(3), []int{0, 2, 4}

func uniform(random *rand.Rand, n int, box r3.Box) (p Points) {
	for size := box.Size(); len(p.Places) < n; {
		p.Places = append(p.Places, r3.Add(box.Min, r3.Vec{X: size.X * random.Float64(), Y: size.Y * random.Float64(), Z: size.Z * random.Float64()}))
		p.Weights = append(p.Weights, 0.5+random.Float32())
	}
	return p
}

func closedLegendre(l int, mu float64) float64 {
	return [5]float64{0: 1, 2: (3*mu*mu - 1) / 2, 4: (35*mu*mu*mu*mu - 30*mu*mu + 3) / 8}[l]
}

func TestMultipolesMatchDirectSums(t *testing.T) {
	random, box := rand.New(rand.NewPCG(1, 2)), r3.NewBox(50, -60, 10, 150, 70, 120)
	galaxies, voids, randoms := uniform(random, 60, box), uniform(random, 20, box), uniform(random, 200, box)
	mesh, densities := testkit.Must(NewMesh(box, []float64{0, 0.01, 0.1, 0.15}, 8)), make([]float32, 200)
	for i := range densities {
		densities[i] = 1e-4
	}
	for _, e := range []*Estimator{InBox(mesh, orders), InSurvey(three, mesh, orders, randoms, densities)} {
		direct := func(p Points, k r3.Vec, l int) (sum complex128, noise float64) {
			var total float64
			for i, place := range p.Places {
				w, sight := float64(p.Weights[i]), r3.Vec{Z: 1}
				if e.survey {
					sight = place
				}
				sum, total, noise = sum+cmplx.Rect(w*closedLegendre(l, r3.Cos(k, sight)), -r3.Dot(k, place)), total+w, noise+w*w
			}
			return scale(1/total, sum), noise / (total * total)
		}
		field := e.Field(three, galaxies)
		power, cross := e.Power(field), e.Cross(one, field, voids)
		if !reflect.DeepEqual(power, e.Power(e.Field(one, galaxies))) {
			t.Error("threads change the result")
		}
		for i, l := range orders {
			var wantPower, wantCross, modes [2]float64
			for n := range 9 * 9 * 9 {
				k := r3.Scale(2*math.Pi, r3.Vec{X: float64(n%9-4) / 100, Y: float64(n/9%9-4) / 130, Z: float64(n/81-4) / 110})
				if r3.Norm(k) == 0 || r3.Norm(k) >= 0.15 {
					continue
				}
				g0, noise := direct(galaxies, k, 0)
				gl, _ := direct(galaxies, k, l)
				v0, _ := direct(voids, k, 0)
				r0, shared := direct(randoms, k, 0)
				rl, _ := direct(randoms, k, l)
				if !e.survey {
					r0, rl, shared, noise = 0, 0, 0, noise*closedLegendre(l, k.Z/r3.Norm(k))
				} else if l > 0 {
					shared, noise = 0, 0
				}
				bin := int(r3.Norm(k) / 0.1)
				wantPower[bin] += real((g0-r0)*cmplx.Conj(gl-rl)) - noise - shared
				wantCross[bin] += real((v0-r0)*cmplx.Conj(gl-rl)) - shared
				modes[bin]++
			}
			for bin, n := range modes {
				factor, name := float64(2*l+1)*e.volume/n, fmt.Sprint("survey ", e.survey, ", order ", l)
				testkit.Near(t, "modes", float64(2*e.Bins[bin].Modes), n, 0)
				testkit.Near(t, name, power[i][bin], factor*wantPower[bin], 5e-4*e.ShotNoise(field))
				testkit.Near(t, name+", cross", cross[i][bin], factor*wantCross[bin], 5e-4*e.ShotNoise(field))
			}
		}
	}
}

const (
	side, boxSize = 48, 1000.0
	beta          = 0.6
)

// known is so weak that the density stays positive, and ends well before the lattice's Nyquist wave number.
func known(k float64) float64 { return 3e3 * math.Exp(-math.Pow(k/0.07, 4)) }

// kaiser samples a Gaussian field with the spectrum known(k) (1 + beta mu^2)^2, about the z axis.
func kaiser(random *rand.Rand, perCell float64) (points []r3.Vec) {
	grid, fft, line := make([]complex128, side*side*side), fourier.NewCmplxFFT(side), make([]complex128, side)
	index := func(cell int) r3.Vec {
		return r3.Vec{X: float64(cell / side / side), Y: float64(cell / side % side), Z: float64(cell % side)}
	}
	for cell := 1; cell < len(grid); cell++ {
		n := index(cell)
		n = r3.Vec{X: math.Remainder(n.X, side), Y: math.Remainder(n.Y, side), Z: math.Remainder(n.Z, side)}
		amplitude := math.Sqrt(known(2*math.Pi/boxSize*r3.Norm(n))/math.Pow(boxSize, 3)) * (1 + beta*n.Z*n.Z/r3.Norm2(n))
		for _, i := range []float64{n.X, n.Y, n.Z} { // spreading points through their cells smooths the field
			if x := math.Pi * i / side; i != 0 {
				amplitude *= x / math.Sin(x)
			}
		}
		grid[cell] = complex(amplitude*random.NormFloat64(), amplitude*random.NormFloat64())
	}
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
	for cell, delta := range grid {
		for range int(distuv.Poisson{Lambda: perCell * max(0, 1+real(delta)), Src: random}.Rand()) {
			points = append(points, r3.Scale(boxSize/side, r3.Add(index(cell), r3.Vec{X: random.Float64(), Y: random.Float64(), Z: random.Float64()})))
		}
	}
	return points
}

// The survey is the same cube, seen from far along z and thinned towards one side, so that Kaiser's multipoles hold in it too.
func TestAKnownSpectrumComesBackWithKaisersMultipoles(t *testing.T) {
	const realisations, distance = 24, 1e5
	random, edges := rand.New(rand.NewPCG(3, 4)), floats.Span(make([]float64, 6), 0.025, 0.075)
	cube, far := r3.NewBox(0, 0, 0, boxSize, boxSize, boxSize), r3.Vec{Z: distance}
	selected := func(all []r3.Vec) (p Points, densities []float32) {
		for _, place := range all {
			if share := 1 - 0.6*place.X/boxSize; random.Float64() < share {
				p.Places, p.Weights = append(p.Places, r3.Add(place, far)), append(p.Weights, float32(1/(1+share)))
				densities = append(densities, float32(share*float64(len(all))/math.Pow(boxSize, 3)))
			}
		}
		return p, densities
	}
	randoms, densities := selected(uniform(random, 2e6, cube).Places)
	box := InBox(testkit.Must(NewMesh(cube, edges, 2)), orders)
	survey := InSurvey(one, testkit.Must(NewMesh(cube.Add(far).Scale(r3.Vec{X: 1.2, Y: 1.2, Z: 1.2}), edges, 2)), orders, randoms, densities)
	var measured [2][3][5][]float64
	for range realisations {
		points := kaiser(random, 2)
		seen, _ := selected(points)
		for kind, power := range [][][]float64{box.Power(box.Field(one, Points{Places: points})), survey.Power(survey.Field(one, seen))} {
			for i := range orders {
				for bin, value := range power[i] {
					measured[kind][i][bin] = append(measured[kind][i][bin], value)
				}
			}
		}
	}
	for kind, e := range []*Estimator{box, survey} {
		var mean [5]float64
		for _, k := range e.modes {
			size := e.box.Size().X
			mean[k.bin] += known(2*math.Pi/size*r3.Norm(r3.Vec{X: float64(k.x), Y: float64(k.y), Z: float64(k.z)})) / float64(e.Bins[k.bin].Modes)
		}
		var chi2 float64
		for i, factor := range []float64{1 + 2*beta/3 + beta*beta/5, 4*beta/3 + 4*beta*beta/7, 8 * beta * beta / 35} {
			var got, want float64
			for bin, values := range measured[kind][i] {
				value, deviation := stat.MeanStdDev(values, nil)
				chi2, got, want = chi2+realisations*math.Pow((value-factor*mean[bin])/deviation, 2), got+value, want+factor*mean[bin]
			}
			t.Logf("survey %v, order %d: %.3f of Kaiser's", e.survey, orders[i], got/want)
		}
		t.Logf("survey %v: chi^2 = %.1f for 15 values", e.survey, chi2)
		testkit.Near(t, "chi^2", chi2, 15, 25)
	}
}

func TestAMeshIsRefusedIfEmptyOrHuge(t *testing.T) {
	_, err := NewMesh(r3.NewBox(0, 0, 0, 10, 10, 10), []float64{0.01, 0.15}, 2)
	testkit.Refused(t, err, "no bin holds a mode", "0.628")
	_, err = NewMesh(r3.NewBox(0, 0, 0, 1e3, 1e3, 1e3), []float64{0.01, 1e3}, 2)
	testkit.Refused(t, err, "limit")
}

func BenchmarkPower(b *testing.B) {
	cube := r3.NewBox(0, 0, 0, boxSize, boxSize, boxSize)
	e, points := InBox(testkit.Must(NewMesh(cube, []float64{0.01, 0.2}, 2)), orders), uniform(rand.New(rand.NewPCG(1, 1)), 1e5, cube)
	for b.Loop() {
		e.Power(e.Field(one, points))
	}
}
