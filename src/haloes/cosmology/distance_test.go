package cosmology

import (
	"testing"

	"galaxynet/src/testkit"
)

func TestTheTableOfDistancesFollowsTheIntegralBothWays(t *testing.T) {
	table := Paper.Distances(8)
	for _, z := range []float64{0.1, 1, 8} {
		want := Paper.Distance(z)
		testkit.Near(t, "distance", table.Distance(z), want, 1e-6*want)
		testkit.Near(t, "redshift", table.Redshift(want), z, 1e-6*z)
	}
}
