package cosmology_test

import (
	"math"
	"testing"

	"galaxynet/src/haloes/cosmology"
	"galaxynet/src/testkit"
)

// P = exp(-k^2 s^2 / 2) has a Gaussian xi. A box much larger than s lacks only the wave k = 0, which adds P(0) / side^3.
func TestAPeriodicBoxLacksItsMeanDensity(t *testing.T) {
	const s, side = 4, 60
	power := cosmology.Power(func(k float64) float64 { return math.Exp(-k * k * s * s / 2) })
	edges := []float64{0, 2, 8, 16}
	infinite := power.Correlation(edges)
	for i, xi := range power.CorrelationInBox(edges, side) {
		testkit.Near(t, "the deficit", (infinite[i]-xi)*side*side*side, 1, 0.01)
	}
}
