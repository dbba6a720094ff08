package shard

import (
	"math"
	"slices"
)

// MassBin returns so many bins, each of 0.1 dex.
const massBins, binsPerDex = 200, 10

// MassBin is the bin of 0.1 dex that holds a log mass.
func MassBin(logMass float32) int { return int(max(0, min(logMass*binsPerDex, massBins-1))) }

// MassCounts is a histogram over MassBin.
type MassCounts [massBins]int64

// MassEdge is the log mass at which a bin starts.
func MassEdge(bin int) float64 { return float64(bin) / binsPerDex }

// Quantile is the log mass below which a share of the haloes lies.
func (c *MassCounts) Quantile(share float64) float64 {
	left := share * float64(Sum(c[:]))
	for bin, n := range c {
		if float64(n) > left {
			return MassEdge(bin) + MassEdge(1)*left/float64(n)
		}
		left -= float64(n)
	}
	return MassEdge(massBins)
}

// Sum adds up counts.
func Sum(counts []int64) (total int64) {
	for _, n := range counts {
		total += n
	}
	return total
}

// FirstComplete is the first bin of a histogram of log masses from which the box resolves its haloes.
// A complete mass function falls as M^-0.9 or faster; a box's flattens where haloes are lost.
func FirstComplete(haloes []int64, binsPerDex int) int {
	const spanDex, leastSlope = 0.3, 0.8
	span, leastFall := int(math.Round(spanDex*float64(binsPerDex))), math.Pow(10, spanDex*leastSlope)
	bin := slices.Index(haloes, slices.Max(haloes))
	for bin+span < len(haloes) && float64(Sum(haloes[bin:])) < leastFall*float64(Sum(haloes[bin+span:])) {
		bin++
	}
	return bin
}
