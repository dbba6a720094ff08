package mock

import (
	"math"

	"galaxynet/src/fitting/shard"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/machine/mpi"
)

// KnownBias is what a large box was given, for the galaxies in 0.1 dex of their labels' stellar mass.
type KnownBias struct {
	Redshift float64 `json:"z"`
	MassLow  float64 `json:"mass_low"`
	Galaxies int64   `json:"galaxies"`
	Bias     float64 `json:"bias"`
}

// biasTally sums in whole numbers, which makes it the same on any ranks.
type biasTally struct{ galaxies, sums shard.MassCounts }

const biasUnit = 1e-6

func (t *biasTally) add(family []schema.Row, bias float64) {
	for i := range family {
		bin := shard.MassBin(family[i].Values[schema.StellarMass])
		t.galaxies[bin]++
		t.sums[bin] += int64(math.Round(bias / biasUnit))
	}
}

// knownBias joins the tallies of all threads. Every rank calls it.
func knownBias(world mpi.Comm, redshift float64, tallies []biasTally) (known []KnownBias) {
	var total biasTally
	for _, t := range tallies {
		for bin := range total.sums {
			total.galaxies[bin] += t.galaxies[bin]
			total.sums[bin] += t.sums[bin]
		}
	}
	world.Sum(total.galaxies[:])
	world.Sum(total.sums[:])
	for bin, n := range total.galaxies {
		if n > 0 {
			bias := biasUnit * float64(total.sums[bin]) / float64(n)
			known = append(known, KnownBias{Redshift: redshift, MassLow: shard.MassEdge(bin), Galaxies: n, Bias: bias})
		}
	}
	return known
}
