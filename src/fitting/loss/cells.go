// Package loss compares a model's galaxies with the observations. docs/loss.md defines it.
package loss

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"galaxynet/kernels"
	obs "galaxynet/src/fitting/observations"
	"galaxynet/src/fitting/shard"
	"galaxynet/src/formats/params"
	"galaxynet/src/haloes/catalogue"
)

// Cell is the mean of the observed points in one bin, and one term of the loss.
type Cell struct {
	Statistic       obs.Statistic
	Snapshot        int
	Redshift        float64 // the snapshot's
	LogMass, Radius float64 // at the bin's centre; NaN where they do not apply
	Observed, Sigma float64

	points      []obs.Point
	sample, bin int // wp's sample; the bin in mass, or for wp in radius
	// The model value is the sum of the tabulated values times these weights.
	firstNode   int
	nodeWeights []float64
}

// Cells are all terms of the loss, by statistic, redshift and bin.
type Cells struct {
	List []Cell
	// Dropped counts the cells that were left out, by reason.
	Dropped map[string]int
	// Unused counts the observed points that lie in no bin.
	Unused int

	// computed are the cells of List, and then any that are only watched. There is a model value for each.
	computed   []Cell
	censuses   []census // by snapshot
	keys       params.Loss
	nodes      kernels.Axis
	samples    []Sample
	wpSnapshot int
}

// round9 settles comparisons of values that are equal but for rounding.
func round9(x float64) float64 { return math.Round(x*1e9) / 1e9 }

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

// Nodes are the masses at which the one-point statistics are tabulated.
func Nodes(keys params.Loss) kernels.Axis {
	return kernels.Axis{First: keys.MstarMin, Step: nodeStep, Nodes: int((keys.MstarMax-keys.MstarMin)/nodeStep) + 3}
}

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

// NewCells bins the observations, which hold their global errors, and keeps the cells that the
// box can measure.
func NewCells(set obs.Set, keys params.Loss, snapshots []*shard.Snapshot) (*Cells, error) {
	var redshifts []float64
	for _, s := range snapshots {
		redshifts = append(redshifts, s.Redshift())
	}
	c := &Cells{Dropped: map[string]int{}, keys: keys, nodes: Nodes(keys), wpSnapshot: wpOwner(set, redshifts)}
	c.binOnePoint(set, redshifts)
	c.binClustering(set[obs.WP], redshifts, snapshots[0].BoxSize)
	c.keepMeasurable(snapshots)
	if len(c.List) == 0 {
		return nil, fmt.Errorf("no cell is left to fit at z = %v (a snapshot takes points up to halfway to its neighbour): %s", redshifts, c.Omissions())
	}
	return c, nil
}

type cellKey struct {
	statistic             obs.Statistic
	snapshot, sample, bin int
}

func (cell *Cell) key() cellKey { return cellKey{cell.Statistic, cell.Snapshot, cell.sample, cell.bin} }

// addCells averages groups of points, and returns the new cells.
func (c *Cells) addCells(groups map[cellKey][]obs.Point, redshifts []float64) []Cell {
	first := len(c.List)
	for _, key := range slices.SortedFunc(maps.Keys(groups), func(a, b cellKey) int {
		return cmp.Or(int(a.statistic-b.statistic), a.snapshot-b.snapshot, a.sample-b.sample, a.bin-b.bin)
	}) {
		var weights, sum float64
		for _, p := range groups[key] {
			weights += inverseVariance(p)
			sum += inverseVariance(p) * p.Value
		}
		c.List = append(c.List, Cell{
			Statistic: key.statistic, Snapshot: key.snapshot, Redshift: redshifts[key.snapshot], LogMass: math.NaN(), Radius: math.NaN(),
			Observed: sum / weights, Sigma: 1 / math.Sqrt(weights), points: groups[key], sample: key.sample, bin: key.bin,
		})
	}
	return c.List[first:]
}

func inverseVariance(p obs.Point) float64 { return p.Weight / (p.Sigma * p.Sigma) }

func (c *Cells) binOnePoint(set obs.Set, redshifts []float64) {
	groups := map[cellKey][]obs.Point{}
	for statistic := range obs.WP {
		for _, b := range set[statistic] {
			for _, p := range b.Points {
				key, found := cellKey{statistic: statistic, snapshot: Owner(redshifts, p.Redshift)}, true
				if statistic != obs.CSFRD {
					key.bin, found = c.massBin(p.LogMass)
				}
				if found && key.snapshot >= 0 && p.Weight > 0 {
					groups[key] = append(groups[key], p)
				} else {
					c.Unused++
				}
			}
		}
	}
	cells := c.addCells(groups, redshifts)
	for i := range cells {
		if cell := &cells[i]; cell.Statistic != obs.CSFRD {
			cell.LogMass = round9(c.massEdge(cell.bin) + c.keys.DeltaMstar/2)
			c.interpolate(cell)
		}
	}
}

// interpolate finds the weights that take the tabulated model to each point's mass, and average
// it as the points were averaged.
func (c *Cells) interpolate(cell *Cell) {
	weights := make([]float64, c.nodes.Nodes)
	for _, p := range cell.points {
		node, fraction := math.Modf(max(0, (p.LogMass-c.nodes.First)/c.nodes.Step))
		share := inverseVariance(p) * cell.Sigma * cell.Sigma
		weights[int(node)] += share * (1 - fraction)
		weights[int(node)+1] += share * fraction
	}
	for weights[len(weights)-1] == 0 {
		weights = weights[:len(weights)-1]
	}
	cell.firstNode = slices.IndexFunc(weights, func(w float64) bool { return w != 0 })
	cell.nodeWeights = weights[cell.firstNode:]
}

// MeanMass is the weighted mean log mass of the cell's points, at which its values apply.
func (cell *Cell) MeanMass() float64 {
	var weights, sum float64
	for _, p := range cell.points {
		weights += inverseVariance(p)
		sum += inverseVariance(p) * p.LogMass
	}
	return sum / weights
}

// Count is the number of cells of each statistic.
func (c *Cells) Count() (counts [obs.Statistics]int) {
	for _, cell := range c.List {
		counts[cell.Statistic]++
	}
	return counts
}

// Omissions says what was left out, and why.
func (c *Cells) Omissions() string {
	var reasons []string
	for _, reason := range slices.Sorted(maps.Keys(c.Dropped)) {
		reasons = append(reasons, fmt.Sprintf("%d cells dropped %s", c.Dropped[reason], reason))
	}
	return strings.Join(append(reasons, fmt.Sprintf("%d observed points lie in no bin", c.Unused)), "; ")
}

// MassRange is the log stellar masses that the SMF's cells cover at a snapshot, or in a fit without
// any SMF the other cells. It is nil if there are none.
func (c *Cells) MassRange(z float64) *[2]float64 {
	hasSMF := c.Count()[obs.SMF] > 0
	low, high := math.Inf(1), math.Inf(-1)
	for _, cell := range c.List {
		switch {
		case cell.Redshift != z || cell.Statistic == obs.CSFRD || hasSMF && cell.Statistic != obs.SMF:
		case cell.Statistic == obs.WP:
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
