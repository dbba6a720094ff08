package loss

import (
	"math"

	obs "galaxynet/src/fitting/observations"
	"galaxynet/src/haloes/catalogue"
)

// Reach is the furthest in redshift that a snapshot stands for.
func Reach(z float64) float64 { return 0.25 * (1 + z) }

// closeSnapshots is the difference in ln a below which two snapshots see much the same universe.
const closeSnapshots = 0.08

// Owner is the snapshot whose redshift bin holds z, or -1. The snapshots' redshifts rise.
func Owner(redshifts []float64, z float64) int {
	for i, own := range redshifts {
		below, above := outerReach(redshifts, own), outerReach(redshifts, own)
		if i > 0 {
			below = (own - redshifts[i-1]) / 2
		}
		if i < len(redshifts)-1 {
			above = (redshifts[i+1] - own) / 2
		}
		if round9(own-min(below, Reach(own))) <= round9(z) && round9(z) < round9(own+min(above, Reach(own))) {
			return i
		}
	}
	return -1
}

// outerReach is how far the first or last snapshot's bin goes outwards: halfway to the nearest snapshot
// that is not close to it. Close ones thus share the points that one of them would take alone.
func outerReach(redshifts []float64, own float64) float64 {
	reach := math.Inf(1)
	for _, other := range redshifts {
		if math.Abs(math.Log1p(other)-math.Log1p(own)) >= closeSnapshots {
			reach = min(reach, math.Abs(other-own)/2)
		}
	}
	return reach
}

// ClusteringSnapshot is the snapshot on which wp is measured, or nil.
func ClusteringSnapshot(set obs.Set, sources []*catalogue.Snapshot) *catalogue.Snapshot {
	var redshifts []float64
	for _, s := range sources {
		redshifts = append(redshifts, s.Redshift())
	}
	if i := wpOwner(set, redshifts); i >= 0 {
		return sources[i]
	}
	return nil
}

func wpOwner(set obs.Set, redshifts []float64) int {
	for _, b := range set[obs.WP] {
		if len(b.Points) > 0 {
			return Owner(redshifts, b.Points[0].Redshift)
		}
	}
	return -1
}
