package spectra

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"galaxynet/src/machine/threads"
)

// Estimator measures multipoles of order 0, 2 or 4. In a box the line of sight is z. In a survey it is the
// direction of one galaxy of each pair (Yamamoto et al. 2006), by the transforms of Hand et al. (2017).
// Any threads may use it at once.
type Estimator struct {
	*Mesh
	Orders []int

	survey  bool
	randoms sums
	// volume is (integral of n w)^2 over the integral of (n w)^2, which in a box is its volume.
	volume float64
}

// Points have weights, or else weights of 1.
type Points struct {
	Places  []r3.Vec
	Weights []float32
}

// sums holds, for each order l and mode, sum(w L_l(mu) exp(-i k r)) / sum(w).
type sums struct {
	modes [5][]complex128
	noise float64 // sum(w^2) / sum(w)^2
}

// Field is the density contrast of some points.
type Field struct{ sums }

// InBox is the estimator for a mesh over a periodic box.
func InBox(mesh *Mesh, orders []int) *Estimator {
	size := mesh.box.Size()
	return &Estimator{Mesh: mesh, Orders: orders, volume: size.X * size.Y * size.Z}
}

// InSurvey is the estimator for a survey about the origin. densities is the number of randoms per volume at each of them.
func InSurvey(pool *threads.Pool, mesh *Mesh, orders []int, randoms Points, densities []float32) *Estimator {
	e := &Estimator{Mesh: mesh, Orders: orders, survey: true}
	var total, squares float64
	for i, w := range randoms.Weights {
		total += float64(w)
		squares += float64(w) * float64(w) * float64(densities[i])
	}
	e.randoms = e.sum(pool, randoms, orders)
	e.volume = total * total / squares
	return e
}

// derivatives holds the m-th derivative of the Legendre polynomial of order l, as coefficients from the highest power down.
var derivatives = [5][][]float64{
	0: {{1}},
	2: {{1.5, 0, -0.5}, {3, 0}, {3}},
	4: {{4.375, 0, -3.75, 0, 0.375}, {17.5, 0, -7.5, 0}, {52.5, 0, -7.5}, {105, 0}, {105}},
}

func legendre(l, m int, mu float64) (value float64) {
	for _, coefficient := range derivatives[l][m] {
		value = value*mu + coefficient
	}
	return value
}

// harmonic returns a real spherical harmonic of a unit vector, scaled so that L_l(a . b) is the sum over m of Y(a) Y(b).
func harmonic(l, m int) func(r3.Vec) float64 {
	order := max(m, -m)
	norm := 1.0
	if m != 0 {
		norm = math.Sqrt(2 * math.Gamma(float64(l-order+1)) / math.Gamma(float64(l+order+1)))
	}
	return func(u r3.Vec) float64 {
		turn := complex(norm*legendre(l, order, u.Z), 0)
		for range order {
			turn *= complex(u.X, u.Y)
		}
		if m < 0 {
			return imag(turn)
		}
		return real(turn)
	}
}

func (e *Estimator) sum(pool *threads.Pool, points Points, orders []int) (s sums) {
	total, squares := float64(len(points.Places)), float64(len(points.Places))
	if points.Weights != nil {
		total, squares = 0, 0
		for _, w := range points.Weights {
			total += float64(w)
			squares += float64(w) * float64(w)
		}
	}
	planes := e.planes(points.Places)
	space := e.newWorkspace(pool)
	s.modes[0] = make([]complex128, len(e.modes))
	s.noise = squares / (total * total)
	e.transform(pool, space, planes, points.Weights, func(i int, sum complex128) { s.modes[0][i] = scale(1/total, sum) })
	for _, l := range orders {
		if l == 0 || !e.survey {
			continue
		}
		weights := make([]float32, len(points.Places))
		s.modes[l] = make([]complex128, len(e.modes))
		for m := -l; m <= l; m++ {
			y := harmonic(l, m)
			pool.Ranges(len(weights), 1<<14, func(_, from, to int) {
				for i := from; i < to; i++ {
					p := points.Places[i]
					weights[i] = points.Weights[i] * float32(y(r3.Scale(1/math.Sqrt(r3.Norm2(p)), p)))
				}
			})
			e.transform(pool, space, planes, weights, func(i int, sum complex128) {
				s.modes[l][i] += scale(y(e.modes[i].direction)/total, sum)
			})
		}
	}
	return s
}

// Field transforms one point or more, which in a survey need weights.
func (e *Estimator) Field(pool *threads.Pool, points Points) Field {
	return e.contrast(e.sum(pool, points, e.Orders))
}

// contrast takes the randoms off, so scaled that the contrast sums to 0.
func (e *Estimator) contrast(s sums) Field {
	for l, modes := range s.modes {
		if modes != nil {
			for i, random := range e.randoms.modes[l] {
				modes[i] -= random
			}
		}
	}
	s.noise += e.randoms.noise
	return Field{s}
}

// ShotNoise is what Power takes off.
func (e *Estimator) ShotNoise(f Field) float64 { return e.volume * f.noise }

// Power is a field's multipoles, by order and bin, without shot noise.
func (e *Estimator) Power(f Field) [][]float64 { return e.multipoles(f, f, f.noise) }

// Cross is the cross multipoles of a field with other points, which share only the randoms with it.
func (e *Estimator) Cross(pool *threads.Pool, f Field, others Points) [][]float64 {
	return e.multipoles(e.contrast(e.sum(pool, others, nil)), f, e.randoms.noise)
}

func (e *Estimator) multipoles(a, b Field, noise float64) (all [][]float64) {
	for _, l := range e.Orders {
		values := make([]float64, len(e.Bins))
		second := b.modes[0]
		if e.survey {
			second = b.modes[l]
		}
		for i := range e.modes {
			k := &e.modes[i]
			x := a.modes[0][i]
			y := second[i]
			product := real(x)*real(y) + imag(x)*imag(y)
			if l == 0 || !e.survey {
				product = (product - noise*float64(k.aliased)) * legendre(l, 0, k.direction.Z)
			}
			values[k.bin] += product
		}
		for i, bin := range e.Bins {
			values[i] *= float64(2*l+1) * e.volume / float64(bin.Modes)
		}
		all = append(all, values)
	}
	return all
}
