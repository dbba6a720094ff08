package inference

import (
	"math"
	"slices"
	"testing"

	"galaxynet/src/testkit"
)

// Summaries are functions of a uniform u. Scaled, a step of 0.04 in u must show anywhere, as it does on a linear scale.
func TestScalingTellsCrowdedValuesApart(t *testing.T) {
	for name, summary := range map[string]func(u float64) float64{
		"counts":           func(u float64) float64 { return math.Floor(math.Exp(14*u) - 1) },
		"negative counts":  func(u float64) float64 { return -math.Floor(math.Exp(14*u) - 1) },
		"over a pedestal":  func(u float64) float64 { return 1e4 + math.Exp(14*u) },
		"both signs":       func(u float64) float64 { return math.Sinh(30 * (u - 0.5)) },
		"a fraction":       func(u float64) float64 { return 1 / (1 + math.Exp(20*(u-0.5))) },
		"flags of 1e30":    func(u float64) float64 { return u + 1e30*math.Floor(u/0.96) },
		"twenty decades":   func(u float64) float64 { return math.Pow(10, 20*u) * math.Ceil(u-0.03) },
		"near the largest": func(u float64) float64 { return math.Pow(10, 300*u) },
	} {
		var values []float64
		for i := range 2000 {
			values = append(values, summary((float64(i)+0.5)/2000))
		}
		s := newScaling(slices.Clone(values))
		for u := 0.1; u < 0.9; u += 0.1 {
			if step := math.Abs(s.apply(summary(u+0.04)) - s.apply(summary(u))); !(step > 0.002) {
				t.Errorf("%s: the step at %.1f is %g", name, u, step)
			}
		}
	}
}

func TestScalingLeavesEvenValuesLinear(t *testing.T) {
	var values []float64
	for i := range 401 {
		values = append(values, float64(i-200))
	}
	testkit.Near(t, "scaled", newScaling(values).apply(95), 1, 1e-12)
}
