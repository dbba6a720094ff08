package loss

import (
	"math"
	"slices"

	obs "galaxynet/src/fitting/observations"
	"galaxynet/src/fitting/shard"
	"galaxynet/src/galaxies/published"
)

// census is the galaxies that one snapshot is expected to hold. It follows from the observations and
// the haloes, never from a model.
type census struct {
	galaxies     []float64 // by mass bin; NaN where that is unknown
	completeFrom float64   // log mass
	observed     bool      // an SMF was
	// starFormers is the number of equal galaxies whose total SFR is as noisy as the box's; NaN if unknown.
	starFormers float64
}

// lightShare is the share of a box's haloes that lie below the mass at which a complete box would have as many.
const lightShare = 0.25

// census takes the observed SMF as far as that goes, and elsewhere the published relations' galaxies in these haloes.
func (c *Cells) census(index int, s *shard.Snapshot) census {
	n := census{
		galaxies: slices.Repeat([]float64{math.NaN()}, c.massBins()), completeFrom: round9(s.MinStellarMass + Window),
		starFormers: math.NaN(),
	}
	cumulative, observedFrom := 0.0, math.Inf(1)
	for _, cell := range slices.Backward(c.List) {
		if cell.Statistic != obs.SMF || cell.Snapshot != index {
			continue
		}
		n.observed = true
		observedFrom = c.massEdge(cell.bin)
		n.galaxies[cell.bin] = math.Pow(10, cell.Observed) * c.keys.DeltaMstar * math.Pow(s.BoxSize, 3)
		cumulative += n.galaxies[cell.bin]
		if cumulative > float64(s.Total) {
			n.completeFrom = max(n.completeFrom, c.massEdge(cell.bin+1))
		}
	}
	if s.PeakMasses == nil || s.Total == 0 {
		return n
	}

	relations := published.New(s.Header, 0)
	lightest, _ := c.massBin(relations.LogMass(s.PeakMasses.Quantile(lightShare)))
	n.completeFrom = max(n.completeFrom, min(c.massEdge(lightest+1), observedFrom))
	if !n.observed {
		n.galaxies = c.countGalaxies(relations, s.PeakMasses)
	}
	n.starFormers = countStarFormers(relations, s.PeakMasses)
	return n
}

// countGalaxies spreads the haloes of each bin of peak mass evenly over the stellar masses that they have.
func (c *Cells) countGalaxies(relations *published.Relations, haloes *shard.MassCounts) []float64 {
	galaxies := make([]float64, c.massBins())
	for haloBin, n := range haloes {
		low, high := relations.LogMass(shard.MassEdge(haloBin)), relations.LogMass(shard.MassEdge(haloBin+1))
		for bin := range galaxies {
			galaxies[bin] += float64(n) * c.overlap(bin, low, high) / (high - low)
		}
	}
	return galaxies
}

// countStarFormers is (sum of SFR)^2 / (sum of SFR^2).
func countStarFormers(relations *published.Relations, haloes *shard.MassCounts) float64 {
	var sum, squares float64
	for bin, n := range haloes {
		sfr := relations.MeanSFR((shard.MassEdge(bin) + shard.MassEdge(bin+1)) / 2)
		sum += float64(n) * sfr
		squares += float64(n) * sfr * sfr
	}
	return sum * sum / squares
}
