package populate

import (
	"math"
	"slices"

	"galaxynet/src/catalogue"
	"galaxynet/src/mpi"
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

func (c massCensus) add(block *catalogue.Block, haloMass catalogue.Field) {
	for row, mass := range block.Values[haloMass][:block.Rows] {
		bin := massBin(mass)
		c.haloes[bin]++
		c.inRange[bin*massBins+massBin(block.Values[catalogue.StellarMass][row])] += int64(block.Values[catalogue.InRange][row])
	}
}

func sum(counts []int64) (total int64) {
	for _, n := range counts {
		total += n
	}
	return total
}

// quantile is the bin of stellar mass below which a share of the galaxies lies, among the haloes in
// range in the bins [from, to).
func (c massCensus) quantile(from, to int, share float64) int {
	rows := c.inRange[max(from, 0)*massBins : min(to, massBins)*massBins]
	left := share * float64(sum(rows))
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

// trusted follows section 6 of the paper. Below lie galaxies of haloes that the box does not resolve or
// the model has not met, and above lie those of haloes heavier than any it has met. Each limit leaves
// room for one sigma of scatter. Every rank calls it.
func (c massCensus) trusted(world mpi.Comm) catalogue.MassRange {
	mpi.Sum(world, c.haloes)
	mpi.Sum(world, c.inRange)
	var known []int
	for bin := range massBins {
		if sum(c.inRange[bin*massBins:][:massBins]) > 0 {
			known = append(known, bin)
		}
	}
	// A complete mass function falls as M^-0.9 or faster; a box's flattens where haloes are lost.
	const span, leastSlope = binsPerDex * 3 / 10, 0.8
	complete := slices.Index(c.haloes, slices.Max(c.haloes))
	for complete+span < massBins && float64(sum(c.haloes[complete:])) < math.Pow(10, 0.3*leastSlope)*float64(sum(c.haloes[complete+span:])) {
		complete++
	}
	first, _ := slices.BinarySearch(known, complete)
	if first == len(known) {
		return catalogue.MassRange{Known: true}
	}
	heaviest := known[len(known)-1]
	low, high := c.quantile(known[first], known[first]+2, 0.84)+1, c.quantile(0, massBins, 1)+1
	if sum(c.haloes[heaviest+1:]) > 0 {
		high = c.quantile(heaviest-1, heaviest+1, 0.16)
	}
	return catalogue.MassRange{Known: true, Low: float64(low) / binsPerDex, High: float64(max(low, high)) / binsPerDex}
}
