package cosmology

import (
	"math"

	"gonum.org/v1/gonum/integrate/quad"
)

// Power is today's linear matter spectrum: P(k) in Mpc^3, for k in 1/Mpc.
type Power func(k float64) float64

// Tabulated interpolates a spectrum at rising k in the logs, and goes on beyond both ends as a power law.
func Tabulated(k, power []float64) Power {
	var x, y []float64
	for i := range k {
		x, y = append(x, math.Log(k[i])), append(y, math.Log(power[i]))
	}
	beyond := func(end, next int) float64 { return y[end] + 50*(y[end]-y[next])/math.Abs(x[end]-x[next]) }
	last := len(x) - 1
	y = append(append([]float64{beyond(0, 1)}, y...), beyond(last, last-1))
	x = append(append([]float64{x[0] - 50}, x...), x[last]+50)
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
	for from := 0.0; from < 2*fade; {
		to := from + min(max(from/4, 1e-2), 1)
		sum += quad.Fixed(func(x float64) float64 {
			return p(x/radius) * (math.Sin(x) - x*math.Cos(x)) / x * math.Exp(-math.Pow(x/fade, 4))
		}, from, to, 4, nil, 0)
		from = to
	}
	return 2 / math.Pi * sum
}

// Correlation is the mean of today's linear correlation function in each shell between the edges.
func (p Power) Correlation(edges []float64) (xi []float64) {
	inner := p.neighbours(edges[0])
	for i, edge := range edges[1:] {
		outer := p.neighbours(edge)
		xi, inner = append(xi, (outer-inner)/(4*math.Pi/3*(math.Pow(edge, 3)-math.Pow(edges[i], 3)))), outer
	}
	return xi
}

// SigmaInBox is today's rms linear overdensity in a cuboid with these sides.
func (p Power) SigmaInBox(sides [3]float64) float64 {
	// The window is sinc^2(u) in u = k side / 2. Beyond its first lobes its mean, 1 / 2u^2, serves.
	var nodes, weights []float64
	for from := 0.0; from < 1e6; {
		to := from + min(max(2*from, 1e-3), math.Pi/2)
		if from > 6*math.Pi {
			to = 3 * from
		}
		u, w := make([]float64, 3), make([]float64, 3)
		quad.Legendre{}.FixedLocations(u, w, from, to)
		for i := range u {
			if square := math.Pow(math.Sin(u[i]), 2); from > 6*math.Pi {
				w[i] /= 2 * u[i] * u[i]
			} else {
				w[i] *= square / (u[i] * u[i])
			}
		}
		nodes, weights, from = append(nodes, u...), append(weights, w...), to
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

// Distance is the comoving distance to a redshift.
func (c Cosmology) Distance(z float64) float64 {
	return quad.Fixed(func(a float64) float64 { return SpeedOfLight / (a * a * c.Hubble(a)) }, 1/(1+z), 1, 64, nil, 0)
}
