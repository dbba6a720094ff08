package loss

import (
	"math"
	"slices"

	obs "galaxynet/src/observations"
	"galaxynet/src/shard"
)

// The reasons for which a cell is dropped.
const (
	emptySnapshot = "in an empty snapshot"
	incomplete    = "below the box's completeness"
	noGalaxy      = "with less than one galaxy expected"
	noPair        = "with less than one pair expected"
	longPiMax     = "with pimax beyond half the box"
)

// mostIncomplete is the log mass above which the missing galaxies would bias the CSFRD.
const mostIncomplete = 9.3

// census is what the observed SMF expects in the box at one snapshot.
type census struct {
	galaxies     []float64 // by mass bin; NaN where nothing was observed
	completeFrom float64   // log mass
	observed     bool
}

func (c *Cells) census(index int, s *shard.Snapshot) census {
	bins := int((c.keys.MstarMax-c.keys.MstarMin)/c.keys.DeltaMstar) + 1
	n := census{galaxies: slices.Repeat([]float64{math.NaN()}, bins), completeFrom: round9(s.MinStellarMass + 0.2)}
	var cumulative float64
	for _, cell := range slices.Backward(c.List) {
		if cell.Statistic == obs.SMF && cell.Snapshot == index {
			n.galaxies[cell.bin], n.observed = math.Pow(10, cell.Observed)*c.keys.DeltaMstar*math.Pow(s.BoxSize, 3), true
			if cumulative += n.galaxies[cell.bin]; cumulative > float64(s.Total) {
				n.completeFrom = max(n.completeFrom, c.massEdge(cell.bin+1))
			}
		}
	}
	return n
}

// keepMeasurable drops the cells that the box cannot measure, and adds its Poisson noise to the
// errors of the rest. Both follow from the observations and the haloes, never from a model.
func (c *Cells) keepMeasurable(snapshots []*shard.Snapshot) {
	censuses := make([]census, len(snapshots))
	for i, s := range snapshots {
		censuses[i] = c.census(i, s)
	}
	var kept []Cell
	for _, cell := range c.List {
		noise, reason := 0.0, ""
		switch n := censuses[cell.Snapshot]; {
		case snapshots[cell.Snapshot].Total == 0:
			reason = emptySnapshot
		case cell.Statistic == obs.WP:
			noise, reason = c.pairNoise(&cell, censuses, snapshots)
		case cell.Statistic == obs.CSFRD:
			if n.completeFrom > mostIncomplete {
				reason = incomplete
			}
		case c.massEdge(cell.bin) < n.completeFrom:
			reason = incomplete
		case math.IsNaN(n.galaxies[cell.bin]):
		case n.galaxies[cell.bin] < 1:
			reason = noGalaxy
		case cell.Statistic == obs.FQ:
			noise = 0.5 / math.Sqrt(n.galaxies[cell.bin])
		default:
			noise = math.Log10(1 + 1/math.Sqrt(n.galaxies[cell.bin]))
		}
		if reason != "" {
			c.Dropped[reason]++
			continue
		}
		cell.Sigma = math.Hypot(cell.Sigma, noise)
		kept = append(kept, cell)
	}
	c.List = kept
}

func (c *Cells) pairNoise(cell *Cell, censuses []census, snapshots []*shard.Snapshot) (noise float64, reason string) {
	sample, boxSize := c.samples[cell.sample], snapshots[0].BoxSize
	switch {
	case round9(sample.MassLow) < censuses[cell.Snapshot].completeFrom:
		return 0, incomplete
	case sample.PiMax > boxSize/2:
		return 0, longPiMax
	}
	nearest, distance := -1, math.Inf(1)
	for i, s := range snapshots {
		if d := round9(math.Abs(s.Redshift() - cell.Redshift)); censuses[i].observed && d < distance {
			nearest, distance = i, d
		}
	}
	if nearest < 0 {
		return 0, ""
	}
	var galaxies float64
	for bin, n := range censuses[nearest].galaxies {
		if overlap := min(sample.MassHigh, c.massEdge(bin+1)) - max(sample.MassLow, c.massEdge(bin)); overlap > 0 && !math.IsNaN(n) {
			galaxies += n * overlap / c.keys.DeltaMstar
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
