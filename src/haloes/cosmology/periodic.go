package cosmology

import "math"

// CorrelationInBox is Correlation for a periodic cube, whose only waves are those that fit into it a whole number of times.
func (p Power) CorrelationInBox(edges []float64, side float64) []float64 {
	// A Gaussian of this width, in fundamental wavenumbers, picks out the long waves, whose sum differs from the integral.
	const width, reach = 3, 12
	fundamental := 2 * math.Pi / side
	long := Power(func(k float64) float64 { return p(k) * math.Exp(-math.Pow(k/(width*fundamental), 2)) })

	var waves [3*reach*reach + 1]float64 // by their squared wavenumber
	for x := -reach; x <= reach; x++ {
		for y := -reach; y <= reach; y++ {
			for z := -reach; z <= reach; z++ {
				waves[x*x+y*y+z*z]++
			}
		}
	}
	// The integral of xi over a sphere is the sum of P(k) 4 pi (sin kr - kr cos kr) / (k side)^3.
	neighbours := func(radius float64) (sum float64) {
		for square := 1; square < len(waves); square++ {
			k := fundamental * math.Sqrt(float64(square))
			x := k * radius
			sum += waves[square] * long(k) * 4 * math.Pi * (math.Sin(x) - x*math.Cos(x)) / math.Pow(k*side, 3)
		}
		return sum
	}
	xi := p.Correlation(edges)
	for i, integrated := range long.Correlation(edges) {
		volume := shellVolume(edges[i], edges[i+1])
		xi[i] += (neighbours(edges[i+1])-neighbours(edges[i]))/volume - integrated
	}
	return xi
}
