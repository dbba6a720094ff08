package prior

import (
	"math"

	"gonum.org/v1/gonum/stat"

	"galaxynet/kernels"
)

// scatterDoubt is how uncertain the starting model's scatter at fixed peak mass is, relatively. More
// scatter at a lower median gives the same mass function, so to hold the scatter fixed would bias the median.
const scatterDoubt = 0.5

// residuals are the probes' distances in log mass from a straight line through their bin.
func (p *probes) residuals(logMasses []float32) []float64 {
	residuals := make([]float64, len(logMasses))
	for _, b := range p.bins {
		var peaks, masses []float64
		for probe := b.from; probe < b.to; probe++ {
			// The limit on the mass is the log peak mass plus a constant.
			peaks = append(peaks, float64(p.limits[probe].mass))
			masses = append(masses, float64(logMasses[probe]))
		}
		if intercept, slope := stat.LinearRegression(peaks, masses, nil, false); !math.IsNaN(slope) {
			for i, mass := range masses {
				residuals[b.from+i] = mass - intercept - slope*peaks[i]
			}
		}
	}
	return residuals
}

// stiffness is the cost of a squared dex between one probe's change and its bin's.
func (r *Prior) stiffness(b bin, quantity int) float64 {
	return r.strength / (float64(b.to-b.from) * widths[quantity].scatter * widths[quantity].scatter)
}

// stretch is the growth of the starting model's scatter that explains these masses at the least
// penalty. At that minimum the penalty's gradient has no term for it.
func (r *Prior) stretch(logMasses []float32) float64 {
	curvature := 1 / (scatterDoubt * scatterDoubt)
	pull := curvature * r.expectedStretch
	for _, b := range r.bins {
		stiffness := r.stiffness(b, logMass)
		for probe := b.from; probe < b.to; probe++ { // a bin's residuals add up to 0, so its mean change drops out
			residual := r.startResiduals[probe]
			pull += stiffness * residual * float64(logMasses[probe]-r.start[logMass][probe])
			curvature += stiffness * residual * residual
		}
	}
	return pull / curvature
}

// scatterPenalty is the cost of the probes' changes around those of their bins.
func (r *Prior) scatterPenalty(means [kernels.Outputs][]float64) float64 {
	stretch := r.stretch(r.current[logMass])
	penalty := math.Pow((stretch-r.expectedStretch)/scatterDoubt, 2)
	for quantity := range means {
		for i, b := range r.bins {
			stiffness := r.stiffness(b, quantity)
			for probe := b.from; probe < b.to; probe++ {
				// A bin's deviations add up to 0, so their pull on its mean does too.
				deviation := float64(r.current[quantity][probe]-r.start[quantity][probe]) - means[quantity][i]
				if quantity == logMass {
					deviation -= stretch * r.startResiduals[probe]
				}
				penalty += stiffness * deviation * deviation
				r.addSlope(probe, quantity, 2*stiffness*deviation)
			}
		}
	}
	return penalty
}
