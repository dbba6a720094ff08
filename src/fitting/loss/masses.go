package loss

import (
	"math"

	obs "galaxynet/src/fitting/observations"
)

func (c *Cells) massEdge(bin int) float64 {
	return round9(c.keys.MstarMin + float64(bin)*c.keys.DeltaMstar)
}

func (c *Cells) massBins() int {
	return int(round9((c.keys.MstarMax - c.keys.MstarMin) / c.keys.DeltaMstar))
}

// overlap is the width in dex that a bin shares with a range of log mass.
func (c *Cells) overlap(bin int, low, high float64) float64 {
	return max(0, min(high, c.massEdge(bin+1))-max(low, c.massEdge(bin)))
}

func (c *Cells) massBin(logMass float64) (bin int, found bool) {
	bin = int(math.Floor(round9((logMass - c.keys.MstarMin) / c.keys.DeltaMstar)))
	return bin, logMass < 100 && bin >= 0 && c.massEdge(bin+1) <= c.keys.MstarMax
}

// MassRange is the log stellar masses that the SMF's cells cover at a snapshot, or in a fit without
// any SMF the other cells. It is nil if there are none.
func (c *Cells) MassRange(z float64) *[2]float64 {
	hasSMF := c.Count()[obs.SMF] > 0
	low, high := math.Inf(1), math.Inf(-1)
	for _, cell := range c.List {
		switch {
		case cell.Redshift != z || cell.axis() == obs.WholeBox || hasSMF && cell.Statistic != obs.SMF:
		case cell.axis() == obs.ByRadius:
			low, high = min(low, c.samples[cell.sample].MassLow), max(high, c.samples[cell.sample].MassHigh)
		default:
			low, high = min(low, c.massEdge(cell.bin)), max(high, c.massEdge(cell.bin+1))
		}
	}
	if low > high {
		return nil
	}
	return &[2]float64{low, high}
}
