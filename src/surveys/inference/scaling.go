package inference

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// mostStretches allows for a fraction, whose values crowd at both ends.
const mostStretches = 3

// scaling gives one summary a centre of 0 and a spread near 1.
type scaling struct {
	log            bool
	stretches      []stretch
	centre, spread float64 // the spread of a constant is 0
}

// newScaling evens out a summary's range, with a logarithm or stretches where it needs them. It overwrites the values.
func newScaling(values []float64) (s scaling) {
	slices.Sort(values)
	s.log = logRemovesSkew(values)
	if s.log {
		for i, x := range values {
			values[i] = math.Log(x)
		}
	}
	for len(s.stretches) < mostStretches {
		next, needed := newStretch(values)
		if !needed {
			break
		}
		s.stretches = append(s.stretches, next)
		values = next.applyToAll(values)
	}
	s.centre = values[(len(values)-1)/2]
	s.spread = cmp.Or(centralWidth(values)/4, (values[len(values)-1]-values[0])/8)
	return s
}

// logRemovesSkew reports whether values are skewed, as those of a power spectrum are, and their logs much less so.
func logRemovesSkew(sorted []float64) bool {
	if sorted[0] <= 0 {
		return false
	}
	bulk := sorted[len(sorted)/200 : len(sorted)-len(sorted)/200]
	logs, shares := make([]float64, len(bulk)), make([]float64, len(bulk))
	for i, x := range bulk {
		logs[i] = math.Log(x)
		shares[i] = x / bulk[len(bulk)-1] // so that the cubes in the skewness cannot overflow
	}
	skew := stat.Skew(shares, nil)
	const leastSkew, mostLeft = 0.4, 0.75
	return skew > leastSkew && math.Abs(stat.Skew(logs, nil)) < mostLeft*skew
}

// centralWidth is that of the middle 95% of some values.
func centralWidth(sorted []float64) float64 {
	last := len(sorted) - 1
	return sorted[last-last/40] - sorted[last/40]
}

// densest finds the narrowest range that holds some share of the values, not all of them equal. It gives their median.
func densest(sorted []float64, share float64) (median, width float64) {
	const fewest = 10
	count := max(int(share*float64(len(sorted))), fewest)
	width = math.Inf(1)
	for i, high := range sorted[count:] {
		if own := high - sorted[i]; own > 0 && own < width {
			median, width = sorted[i+count/2], own
		}
	}
	return median, width
}

// evenness is the entropy of some values in units of their central width, from the spacings of every fiftieth. Ties do not count.
func evenness(sorted []float64) float64 {
	var logSpacings []float64
	for i, high := range sorted[max(len(sorted)/50, 5):] {
		if high > sorted[i] {
			logSpacings = append(logSpacings, math.Log(high-sorted[i]))
		}
	}
	return stat.Mean(logSpacings, nil) - math.Log(centralWidth(sorted))
}

// stretch is asinh((x - centre) / width), which is linear near the centre and logarithmic on both sides.
type stretch struct{ centre, width float64 }

func (s stretch) apply(x float64) float64 {
	return math.Asinh(min(max((x-s.centre)/s.width, -math.MaxFloat64), math.MaxFloat64))
}

func (s stretch) applyToAll(values []float64) []float64 {
	stretched := make([]float64, len(values))
	for i, x := range values {
		stretched[i] = s.apply(x)
	}
	return stretched
}

// newStretch is needed where values crowd so that a linear scale cannot tell them apart, as counts with zeros do near 0.
// It takes the width that leaves them most even.
func newStretch(sorted []float64) (best stretch, needed bool) {
	const mostCrowding = 60 // a Gaussian has 16
	if _, tenth := densest(sorted, 0.1); centralWidth(sorted) <= mostCrowding*tenth {
		return best, false
	}
	most := math.Inf(-1)
	for _, share := range []float64{0.005, 0.02, 0.05, 0.1, 0.2, 0.4, 0.8} {
		var trial stretch
		trial.centre, trial.width = densest(sorted, share)
		if own := evenness(trial.applyToAll(sorted)); own > most {
			best, most = trial, own
		}
	}
	return best, most > evenness(sorted)
}

// apply draws outliers in, so that they do not rule the regressions.
func (s scaling) apply(x float64) float64 {
	const linear = 4
	if s.log {
		x = math.Log(max(x, math.SmallestNonzeroFloat64))
	}
	for _, own := range s.stretches {
		x = own.apply(x)
	}
	x = (x - s.centre) / s.spread
	if math.Abs(x) > linear {
		return math.Copysign(linear+math.Log1p(min(math.Abs(x), 1e30)-linear), x)
	}
	return x
}
