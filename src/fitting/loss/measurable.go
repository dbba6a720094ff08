package loss

import (
	"math"

	obs "galaxynet/src/fitting/observations"
	"galaxynet/src/fitting/shard"
)

// The reasons for which a cell is dropped.
const (
	emptySnapshot = "in an empty snapshot"
	incomplete    = "below the box's completeness"
	noGalaxy      = "with less than one galaxy expected"
	noPair        = "with less than one pair expected"
	oneGalaxy     = "with one galaxy expected to form most stars"
	longPiMax     = "with pimax beyond half the box"
)

// mostIncomplete is the log mass above which the missing galaxies would bias the CSFRD.
const mostIncomplete = 9.3

// A CSFRD has the box's noise where a few galaxies make up most of it, and is dropped where one does.
const fewStarFormers, leastStarFormers = 25, 2

// keepMeasurable drops the cells that the box cannot measure, and adds its Poisson noise to the
// errors of the rest. Both follow from the observations and the haloes, never from a model.
func (c *Cells) keepMeasurable(snapshots []*shard.Snapshot) {
	for i, s := range snapshots {
		c.censuses = append(c.censuses, c.census(i, s))
	}
	var kept []Cell
	for _, cell := range c.List {
		noise, reason := 0.0, ""
		switch n := c.censuses[cell.Snapshot]; {
		case snapshots[cell.Snapshot].Total == 0:
			reason = emptySnapshot
		case cell.axis() == obs.ByRadius:
			noise, reason = c.pairNoise(&cell, snapshots)
		case cell.axis() == obs.WholeBox:
			noise, reason = n.wholeBoxNoise(cell.Statistic)
		case c.massEdge(cell.bin) < n.completeFrom:
			reason = incomplete
		case math.IsNaN(n.galaxies[cell.bin]):
		case n.galaxies[cell.bin] < 1:
			reason = noGalaxy
		default:
			noise = cell.Statistic.OnePoint().Noise(n.galaxies[cell.bin])
		}
		if reason != "" {
			c.Dropped[reason]++
			continue
		}
		cell.Sigma = math.Hypot(cell.Sigma, noise)
		kept = append(kept, cell)
	}
	c.List, c.computed = kept, kept
}

func (n census) wholeBoxNoise(statistic obs.Statistic) (noise float64, reason string) {
	switch {
	case n.completeFrom > mostIncomplete:
		return 0, incomplete
	case n.starFormers < leastStarFormers:
		return 0, oneGalaxy
	case n.starFormers < fewStarFormers:
		return statistic.OnePoint().Noise(n.starFormers), ""
	}
	return 0, ""
}

func (c *Cells) pairNoise(cell *Cell, snapshots []*shard.Snapshot) (noise float64, reason string) {
	sample, boxSize := c.samples[cell.sample], snapshots[0].BoxSize
	switch {
	case round9(sample.MassLow) < c.censuses[cell.Snapshot].completeFrom:
		return 0, incomplete
	case sample.PiMax > boxSize/2:
		return 0, longPiMax
	}
	nearest, distance := cell.Snapshot, math.Inf(1)
	for i, s := range snapshots {
		if d := round9(math.Abs(s.Redshift() - cell.Redshift)); c.censuses[i].observed && d < distance {
			nearest, distance = i, d
		}
	}
	if !c.censuses[nearest].observed && snapshots[nearest].PeakMasses == nil {
		return 0, ""
	}
	var galaxies float64
	for bin, n := range c.censuses[nearest].galaxies {
		if !math.IsNaN(n) {
			galaxies += n * c.overlap(bin, sample.MassLow, sample.MassHigh) / c.keys.DeltaMstar
		}
	}
	edges, depth := RadialEdges(c.keys, boxSize), cell.Observed+2*sample.PiMax
	area := math.Pi * (edges[cell.bin+1]*edges[cell.bin+1] - edges[cell.bin]*edges[cell.bin])
	expected := galaxies * galaxies / 2 * area * depth / math.Pow(boxSize, 3)
	if expected < 1 {
		return 0, noPair
	}
	return depth / math.Sqrt(expected), ""
}
