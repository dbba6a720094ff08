package population

import (
	"math"
	"testing"

	"galaxynet/src/galaxies/network"
)

func TestTheTrustedMassesAreThoseObservedNearby(t *testing.T) {
	trained := &network.Domain{Verdict: "Yes.", Snapshots: []network.SnapshotDomain{
		{Redshift: 0}, {Redshift: 0.1, FittedMasses: &[2]float64{8, 12}}, {Redshift: 0.3, FittedMasses: &[2]float64{9, 11.6}},
		{Redshift: 4},
	}}
	for z, want := range map[float64][2]float64{0.1: {8, 12}, 0.2: {9, 11.6}, 0: {9, 11.6}, 4: {0, 0}} {
		if low, high := fittedMasses(trained, z); [2]float64{low, high} != want {
			t.Errorf("z = %g: %g to %g, want %v", z, low, high, want)
		}
	}
	trained.Verdict = ""
	if low, _ := fittedMasses(trained, 4); !math.IsInf(low, -1) {
		t.Errorf("a model without a fit is limited to %g", low)
	}
}
