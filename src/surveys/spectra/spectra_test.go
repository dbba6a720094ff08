package spectra

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"reflect"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"

	"galaxynet/src/machine/threads"
	"galaxynet/src/testkit"
)

var one, three, orders = threads.NewPool(1), threads.NewPool(3), []int{0, 2, 4}

func uniform(random *rand.Rand, n int, box r3.Box) (p Points) {
	for size := box.Size(); len(p.Places) < n; {
		offset := r3.Vec{X: size.X * random.Float64(), Y: size.Y * random.Float64(), Z: size.Z * random.Float64()}
		p.Places = append(p.Places, r3.Add(box.Min, offset))
		p.Weights = append(p.Weights, 0.5+random.Float32())
	}
	return p
}

func closedLegendre(l int, mu float64) float64 {
	return [5]float64{0: 1, 2: (3*mu*mu - 1) / 2, 4: (35*mu*mu*mu*mu - 30*mu*mu + 3) / 8}[l]
}

func TestMultipolesMatchDirectSums(t *testing.T) { testkit.OnEveryKernel(t, matchDirectSums) }

func matchDirectSums(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	box := r3.NewBox(50, -60, 10, 150, 70, 120)
	galaxies := uniform(random, 60, box)
	voids := uniform(random, 20, box)
	randoms := uniform(random, 200, box)
	mesh := testkit.Must(NewMesh(box, []float64{0, 0.01, 0.1, 0.15}, 8))
	densities := make([]float32, 200)
	for i := range densities {
		densities[i] = 1e-4
	}
	for _, e := range []*Estimator{InBox(mesh, orders), InSurvey(three, mesh, orders, randoms, densities)} {
		direct := func(p Points, k r3.Vec, l int) (sum complex128, noise float64) {
			var total float64
			for i, place := range p.Places {
				w := float64(p.Weights[i])
				sight := r3.Vec{Z: 1}
				if e.survey {
					sight = place
				}
				sum += cmplx.Rect(w*closedLegendre(l, r3.Cos(k, sight)), -r3.Dot(k, place))
				total += w
				noise += w * w
			}
			return scale(1/total, sum), noise / (total * total)
		}
		field := e.Field(three, galaxies)
		power := e.Power(field)
		cross := e.Cross(one, field, voids)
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
					r0 = 0
					rl = 0
					shared = 0
					noise = noise * closedLegendre(l, k.Z/r3.Norm(k))
				} else if l > 0 {
					shared, noise = 0, 0
				}
				bin := int(r3.Norm(k) / 0.1)
				wantPower[bin] += real((g0-r0)*cmplx.Conj(gl-rl)) - noise - shared
				wantCross[bin] += real((v0-r0)*cmplx.Conj(gl-rl)) - shared
				modes[bin]++
			}
			for bin, n := range modes {
				factor := float64(2*l+1) * e.volume / n
				name := fmt.Sprint("survey ", e.survey, ", order ", l)
				testkit.Near(t, "modes", float64(2*e.Bins[bin].Modes), n, 0)
				testkit.Near(t, name, power[i][bin], factor*wantPower[bin], 5e-4*e.ShotNoise(field))
				testkit.Near(t, name+", cross", cross[i][bin], factor*wantCross[bin], 5e-4*e.ShotNoise(field))
			}
		}
	}
}

func TestWavesBeyondOneTileMatchDirectSums(t *testing.T) {
	box := r3.NewBox(0, 0, 0, 40, 50, 3000)
	mesh := testkit.Must(NewMesh(box, []float64{0, 0.3}, 6))
	points := uniform(rand.New(rand.NewPCG(7, 7)), 10, box)
	mesh.transform(three, mesh.newWorkspace(three), mesh.planes(points.Places), nil, func(i int, got complex128) {
		var want complex128
		for _, p := range points.Places { // cells are centred half a cell from the corner
			turns := float64(mesh.modes[i].x)*(p.X/40-0.5/float64(mesh.cells[0])) +
				float64(mesh.modes[i].y)*(p.Y/50-0.5/float64(mesh.cells[1])) +
				float64(mesh.modes[i].z)*(p.Z/3000-0.5/float64(mesh.cells[2]))
			want += cmplx.Rect(1, -2*math.Pi*turns)
		}
		testkit.Near(t, "error", cmplx.Abs(got-want), 0, 0.01)
	})
	testkit.Near(t, "tiles", float64(len(mesh.waves.z)), 3, 0)
}

func TestAMeshIsRefusedIfEmptyOrHuge(t *testing.T) {
	_, err := NewMesh(r3.NewBox(0, 0, 0, 10, 10, 10), []float64{0.01, 0.15}, 2)
	testkit.Refused(t, err, "no bin holds a mode", "0.628")
	_, err = NewMesh(r3.NewBox(0, 0, 0, 1e3, 1e3, 1e3), []float64{0.01, 1e3}, 2)
	testkit.Refused(t, err, "limit")
}

func BenchmarkPower(b *testing.B) {
	cube := r3.NewBox(0, 0, 0, 1e3, 1e3, 1e3)
	e := InBox(testkit.Must(NewMesh(cube, []float64{0.01, 0.2}, 2)), orders)
	points := uniform(rand.New(rand.NewPCG(1, 1)), 1e5, cube)
	for b.Loop() {
		e.Power(e.Field(one, points))
	}
}
