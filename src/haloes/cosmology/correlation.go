package cosmology

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/integrate/quad"
)

// Power is today's linear matter spectrum: P(k) in Mpc^3, for k in 1/Mpc.
type Power func(k float64) float64

// Tabulated interpolates a spectrum at rising k in the logs, and goes on beyond both ends as a power law.
func Tabulated(k, power []float64) Power {
	var x, y []float64
	for i := range k {
		x = append(x, math.Log(k[i]))
		y = append(y, math.Log(power[i]))
	}
	const reach = 50 // in ln k, of the power laws
	beyond := func(end, next int) float64 { return y[end] + reach*(y[end]-y[next])/math.Abs(x[end]-x[next]) }
	last := len(x) - 1
	y = slices.Concat([]float64{beyond(0, 1)}, y, []float64{beyond(last, last-1)})
	x = slices.Concat([]float64{x[0] - reach}, x, []float64{x[last] + reach})
	line := Line(x, y)
	return func(k float64) float64 { return math.Exp(line(math.Log(k))) }
}

// neighbours is the integral of the correlation function over a sphere.
func (p Power) neighbours(radius float64) (sum float64) {
	if radius == 0 {
		return 0
	}
	// With x = kr it is (2 / pi) times the integral of P (sin x - x cos x) / x, which is faded out smoothly.
	const fade = 400
	const leastStep, nodesPerStep = 1e-2, 4
	for from := 0.0; from < 2*fade; {
		to := from + min(max(from/4, leastStep), 1)
		sum += quad.Fixed(func(x float64) float64 {
			return p(x/radius) * (math.Sin(x) - x*math.Cos(x)) / x * math.Exp(-math.Pow(x/fade, 4))
		}, from, to, nodesPerStep, nil, 0)
		from = to
	}
	return 2 / math.Pi * sum
}

// Correlation is the mean of today's linear correlation function in each shell between the edges.
func (p Power) Correlation(edges []float64) (xi []float64) {
	inner := p.neighbours(edges[0])
	for i, edge := range edges[1:] {
		outer := p.neighbours(edge)
		xi = append(xi, (outer-inner)/shellVolume(edges[i], edge))
		inner = outer
	}
	return xi
}

func shellVolume(inner, outer float64) float64 {
	return 4 * math.Pi / 3 * (math.Pow(outer, 3) - math.Pow(inner, 3))
}

// SigmaInBox is today's rms linear overdensity in a cuboid with these sides.
func (p Power) SigmaInBox(sides [3]float64) float64 {
	// The window is sinc^2(u) in u = k side / 2. Beyond its first lobes its mean, 1 / 2u^2, serves.
	const lobesEnd, end = 6 * math.Pi, 1e6
	const leastStep, nodesPerStep = 1e-3, 3
	var nodes, weights []float64
	for from := 0.0; from < end; {
		to := from + min(max(2*from, leastStep), math.Pi/2)
		if from > lobesEnd {
			to = 3 * from
		}
		u, w := make([]float64, nodesPerStep), make([]float64, nodesPerStep)
		quad.Legendre{}.FixedLocations(u, w, from, to)
		for i := range u {
			if from > lobesEnd {
				w[i] /= 2 * u[i] * u[i]
			} else {
				w[i] *= math.Pow(math.Sin(u[i]), 2) / (u[i] * u[i])
			}
		}
		nodes = append(nodes, u...)
		weights = append(weights, w...)
		from = to
	}
	var variance float64
	for a, x := range nodes {
		for b, y := range nodes {
			for c, z := range nodes {
				variance += weights[a] * weights[b] * weights[c] * p(2*math.Hypot(math.Hypot(x/sides[0], y/sides[1]), z/sides[2]))
			}
		}
	}
	return math.Sqrt(variance * 8 / (math.Pow(math.Pi, 3) * sides[0] * sides[1] * sides[2]))
}
