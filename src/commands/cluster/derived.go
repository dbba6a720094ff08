package cluster

import (
	"math"

	"gonum.org/v1/gonum/mat"
)

// Where the BAO peak and the zero crossing are looked for.
const peakLow, peakHigh, crossingLow = 85, 120, 100

// multipole is that of a function which is given in equal bins of mu from 0 to 1.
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
		if edges[bin] > biasLow-1e-6 && edges[bin+1] < biasHigh+1e-6 {
			sum, shells = sum+math.Sqrt(xi[bin]/matter[bin]), shells+1
		}
	}
	return sum / shells
}

// centre is a shell's mean radius.
func centre(edges []float64, bin int) float64 {
	low, high := edges[bin], edges[bin+1]
	return 0.75 * (math.Pow(high, 4) - math.Pow(low, 4)) / (math.Pow(high, 3) - math.Pow(low, 3))
}

// peak is the top of a parabola through the highest local maximum of r^2 xi, or NaN if there is none.
func peak(edges, xi []float64) float64 {
	place, highest := math.NaN(), math.Inf(-1)
	for bin := 1; bin < len(xi)-1; bin++ {
		var r, y [3]float64
		for k := range r {
			r[k] = centre(edges, bin-1+k)
			y[k] = r[k] * r[k] * xi[bin-1+k]
		}
		if peakLow <= r[1] && r[1] <= peakHigh && y[1] > max(y[0], y[2], highest) {
			rise, fall := (y[1]-y[0])/(r[1]-r[0]), (y[1]-y[2])/(r[2]-r[1])
			place, highest = (r[0]+r[1])/2+rise/(rise+fall)*(r[2]-r[0])/2, y[1]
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

// biasFit is b0 (1 + z)^b1 + b2 (equation 13).
type biasFit struct{ values, errors [3]float64 }

// fitBias needs three redshifts or more. For each exponent the other two parameters are linear, so
// a scan finds the best of all. It is NaN if that lies at an end of the scan.
func fitBias(biases []row) biasFit {
	const leastExponent, mostExponent, steps = 0.05, 8, 1590
	nan := [3]float64{math.NaN(), math.NaN(), math.NaN()}
	best, least := biasFit{nan, nan}, math.Inf(1)
	design, target := mat.NewDense(len(biases), 3, nil), mat.NewVecDense(len(biases), nil)
	for step := range steps + 1 {
		exponent := leastExponent + (mostExponent-leastExponent)*float64(step)/steps
		for i, b := range biases {
			power := math.Pow(1+b.Redshift, exponent)
			design.SetRow(i, []float64{power / b.Error, 1 / b.Error, power * math.Log1p(b.Redshift) / b.Error})
			target.SetVec(i, b.Value/b.Error)
		}
		var linear, residual mat.VecDense
		if linear.SolveVec(design.Slice(0, len(biases), 0, 2), target) != nil {
			continue
		}
		residual.MulVec(design.Slice(0, len(biases), 0, 2), &linear)
		if residual.SubVec(&residual, target); !(residual.Norm(2) < least) {
			continue
		}
		var covariance mat.Dense
		covariance.Mul(design.T(), design)
		if best, least = (biasFit{nan, nan}), residual.Norm(2); 0 < step && step < steps && covariance.Inverse(&covariance) == nil {
			sigma := func(i int) float64 { return math.Sqrt(covariance.At(i, i)) }
			best = biasFit{[3]float64{linear.AtVec(0), exponent, linear.AtVec(1)}, [3]float64{sigma(0), sigma(2) / math.Abs(linear.AtVec(0)), sigma(1)}}
		}
	}
	return best
}
