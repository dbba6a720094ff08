package population

import (
	"math"
	"slices"

	"galaxynet/src/fitting/loss"
	"galaxynet/src/fitting/shard"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/machine/mpi"
)

const (
	binsPerDex = 20
	massBins   = 17 * binsPerDex
)

// massCensus counts haloes by their peak mass, and those in the model's range by stellar mass too.
type massCensus struct {
	haloes  []int64
	inRange []int64 // a row of stellar masses for each halo mass
}

func newMassCensus() massCensus {
	return massCensus{make([]int64, massBins), make([]int64, massBins*massBins)}
}

func massBin(logMass float32) int { return max(0, min(int(logMass*binsPerDex), massBins-1)) }

func (c massCensus) add(block *schema.Block, haloMass schema.Field) {
	for row, mass := range block.Values[haloMass][:block.Rows] {
		bin := massBin(mass)
		c.haloes[bin]++
		c.inRange[bin*massBins+massBin(block.Values[schema.StellarMass][row])] += int64(block.Values[schema.InRange][row])
	}
}

// combine adds up the counts of all ranks. Every rank calls it.
func (c massCensus) combine(world mpi.Comm) {
	world.Sum(c.haloes)
	world.Sum(c.inRange)
}

// quantile is the bin of stellar mass below which a share of the galaxies lies, among the haloes in
// range in the bins [from, to).
func (c massCensus) quantile(from, to int, share float64) int {
	rows := c.inRange[max(from, 0)*massBins : min(to, massBins)*massBins]
	left := share * float64(shard.Sum(rows))
	for bin := range massBins {
		for row := range slices.Chunk(rows, massBins) {
			left -= float64(row[bin])
		}
		if left <= 0 {
			return bin
		}
	}
	return massBins
}

// trusted follows section 6 of the paper. Below lie galaxies of haloes that the box does not resolve or that are
// lighter than a given log peak mass, and above lie those of haloes heavier than any that the model has met.
// Each limit leaves room for one sigma of scatter.
func (c massCensus) trusted(leastPeakMass float64) schema.MassRange {
	var known []int
	for bin := range massBins {
		if shard.Sum(c.inRange[bin*massBins:][:massBins]) > 0 {
			known = append(known, bin)
		}
	}
	complete := max(shard.FirstComplete(c.haloes, binsPerDex), int(math.Round(leastPeakMass*binsPerDex)))
	first, _ := slices.BinarySearch(known, complete)
	if first == len(known) {
		return schema.MassRange{Known: true}
	}
	heaviest := known[len(known)-1]
	low, high := c.quantile(known[first], known[first]+2, 0.84)+1, c.quantile(0, massBins, 1)+1
	if shard.Sum(c.haloes[heaviest+1:]) > 0 {
		high = c.quantile(heaviest-1, heaviest+1, 0.16)
	}
	return schema.MassRange{Known: true, Low: float64(low) / binsPerDex, High: float64(high) / binsPerDex}
}

// learntFrom is the log peak mass above which the model's own box was complete. A model that does not record
// that is taken to have resolved half of its haloes, and this box tells the mass at which there are so many.
func (c massCensus) learntFrom(trained *network.Domain, header schema.Header) (logMass float64) {
	for _, s := range trained.Around(header.Redshift()) {
		from := s.CompleteFrom
		if from == 0 {
			resolved := 0.5 * float64(s.Haloes) * math.Pow(header.BoxSize/trained.BoxSize, 3)
			bin := 0
			for bin < massBins && float64(shard.Sum(c.haloes[bin:])) > resolved {
				bin++
			}
			from = float64(bin) / binsPerDex
		}
		logMass = max(logMass, from)
	}
	return logMass
}

// fittedMasses are the log stellar masses that observations held at a redshift: those that the snapshots around it
// share, or else those that any others within reach do. A model without a fit has no limits.
func fittedMasses(trained *network.Domain, z float64) (low, high float64) {
	low, high = math.Inf(-1), math.Inf(1)
	if trained.Verdict == "" {
		return low, high
	}
	unobserved := func(s network.SnapshotDomain) bool { return s.FittedMasses == nil }
	fitted := slices.DeleteFunc(slices.Clone(trained.Around(z)), unobserved)
	if len(fitted) == 0 {
		fitted = slices.DeleteFunc(slices.Clone(trained.Snapshots), unobserved)
	}
	distant := func(s network.SnapshotDomain) bool { return math.Abs(s.Redshift-z) > loss.Reach(max(z, s.Redshift)) }
	fitted = slices.DeleteFunc(fitted, distant)
	if len(fitted) == 0 {
		return 0, 0
	}
	for _, s := range fitted {
		low, high = max(low, s.FittedMasses[0]), min(high, s.FittedMasses[1])
	}
	return low, high
}
