package kernels

import "math"

// The bounds of a component's t, and of a slope: an outlier beside a sharp component would wreck a step.
const sharpest, steepest = 12, 300

// Mixture evaluates, for each lane, a mixture of Gaussians at y. Its terms are a row of a for each
// component, then rows of m and then of t. A component has the weight 2^a / sum(2^a) and the
// density sqrt(ln 2 / pi) 2^(t - z^2), with z = (y - m) 2^t. slopes, as long as terms, gets
// the derivatives of -log2 of the density, each kept within steepest.
func Mixture(logDensity, y *Row, terms, slopes []Row) {
	var peakAndRatio [2]Row
	active.mixture(&peakAndRatio, y, terms, slopes[:len(terms)])
	for i, ratio := range &peakAndRatio[1] {
		logDensity[i] = peakAndRatio[0][i]*math.Ln2 + float32(math.Ln10*Log10(float64(ratio))) + logGaussianNorm
	}
}

var logGaussianNorm = float32(math.Log(math.Ln2/math.Pi) / 2)

// DrawMixture is the value for one lane that a uniform and a standard normal draw give.
func DrawMixture(terms []Row, lane int, uniform, normal float64) float32 {
	n := len(terms) / 3
	var cumulative [MostLinear / 3]float64
	total := 0.0
	for k := range n {
		total += Exp(math.Ln2 * float64(terms[k][lane]-terms[0][lane]))
		cumulative[k] = total
	}
	k := 0
	for k < n-1 && cumulative[k] < uniform*total {
		k++
	}
	t := min(max(terms[2*n+k][lane], -sharpest), sharpest)
	return terms[n+k][lane] + float32(normal*Exp(-math.Ln2*float64(t))/math.Sqrt(2*math.Ln2))
}

// mixtureGo gives the density, without its constant, as 2^peak times a ratio.
func mixtureGo(peakAndRatio *[2]Row, y *Row, terms, slopes []Row) {
	n := len(terms) / 3
	exp2 := func(x float32) float32 { return float32(Exp(math.Ln2 * float64(max(x, -60)))) }
	limit := func(x, most float32) float32 { return min(max(x, -most), most) }
	for i := range y {
		var z, precision, weight, share [MostLinear / 3]float32
		peakA := terms[0][i]
		peak := float32(-math.MaxFloat32)
		for k := range n {
			t := limit(terms[2*n+k][i], sharpest)
			precision[k] = exp2(t)
			z[k] = (y[i] - terms[n+k][i]) * precision[k]
			share[k] = terms[k][i] + t - z[k]*z[k]
			peakA, peak = max(peakA, terms[k][i]), max(peak, share[k])
		}
		var weights, shares float32
		for k := range n {
			weight[k], share[k] = exp2(terms[k][i]-peakA), exp2(share[k]-peak)
			weights += weight[k]
			shares += share[k]
		}
		peakAndRatio[0][i] = peak - peakA
		peakAndRatio[1][i] = shares / weights
		for k := range n {
			r := share[k] / shares
			slopes[k][i] = weight[k]/weights - r
			slopes[n+k][i] = limit(-2*r*z[k]*precision[k], steepest)
			slopes[2*n+k][i] = limit(r*(2*math.Ln2*z[k]*z[k]-1), steepest)
		}
	}
}
