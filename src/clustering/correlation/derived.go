package correlation

import (
	"math"
)

// Where the BAO peak and the zero crossing are looked for.
const peakLow, peakHigh, crossingLow = 85, 120, 100

// The separations over which the bias is averaged.
const biasLow, biasHigh = 4, 16

// rounding is the slack with which edges are compared, and the step to which they are rounded.
const rounding = 1e-6

const stepsPerUnit = 1 / rounding

func rounded(x float64) float64 { return math.Round(stepsPerUnit*x) / stepsPerUnit }

// multipole is xi_l = (2 l + 1) times the integral of xi(mu) P_l(mu) from 0 to 1, for xi in equal bins of mu.
func multipole(order int, wedges []float64) (sum float64) {
	integral := func(i int) float64 { // of the Legendre polynomial, up to an edge
		mu := float64(i) / float64(len(wedges))
		return [...]float64{0: mu, 2: mu * (mu*mu - 1) / 2, 4: mu * (mu*mu*(7*mu*mu-10) + 3) / 8}[order]
	}
	for i, xi := range wedges {
		sum += float64(2*order+1) * xi * (integral(i+1) - integral(i))
	}
	return sum
}

// bias is the mean of sqrt(xi / matter) over the shells between biasLow and biasHigh.
func bias(edges, xi, matter []float64) float64 {
	var sum, shells float64
	for bin := range xi {
		if edges[bin] > biasLow-rounding && edges[bin+1] < biasHigh+rounding {
			sum += math.Sqrt(xi[bin] / matter[bin])
			shells++
		}
	}
	return sum / shells
}

// centre is a shell's mean radius, (3/4) (high^4 - low^4) / (high^3 - low^3).
func centre(edges []float64, bin int) float64 {
	low, high := edges[bin], edges[bin+1]
	return 0.75 * (math.Pow(high, 4) - math.Pow(low, 4)) / (math.Pow(high, 3) - math.Pow(low, 3))
}

// peak is the top of a parabola through the highest local maximum of r^2 xi, or NaN if there is none.
func peak(edges, xi []float64) float64 {
	place := math.NaN()
	highest := math.Inf(-1)
	for bin := 1; bin < len(xi)-1; bin++ {
		var r, y [3]float64
		for k := range r {
			r[k] = centre(edges, bin-1+k)
			y[k] = r[k] * r[k] * xi[bin-1+k]
		}
		if peakLow <= r[1] && r[1] <= peakHigh && y[1] > max(y[0], y[2], highest) {
			rise, fall := (y[1]-y[0])/(r[1]-r[0]), (y[1]-y[2])/(r[2]-r[1])
			place = (r[0]+r[1])/2 + rise/(rise+fall)*(r[2]-r[0])/2
			highest = y[1]
		}
	}
	return place
}

// zeroCrossing is where xi first turns negative beyond crossingLow, or NaN if it does not.
func zeroCrossing(edges, xi []float64) float64 {
	for bin := range len(xi) - 1 {
		if inner, outer := centre(edges, bin), centre(edges, bin+1); inner >= crossingLow && xi[bin] > 0 && xi[bin+1] <= 0 {
			return inner + (outer-inner)*xi[bin]/(xi[bin]-xi[bin+1])
		}
	}
	return math.NaN()
}
