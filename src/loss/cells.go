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
	"galaxynet/src/catalogue"
	obs "galaxynet/src/observations"
	"galaxynet/src/params"
	"galaxynet/src/shard"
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

	keys       params.Loss
	nodes      kernels.Axis
	samples    []Sample
	wpSnapshot int
}

// round9 settles comparisons of values that are equal but for rounding.
func round9(x float64) float64 { return math.Round(x*1e9) / 1e9 }

// Owner is the snapshot whose redshift bin holds z, or -1. The snapshots' redshifts rise.
func Owner(redshifts []float64, z float64) int {
	for i, own := range redshifts {
		below, above := 0.25*(1+own), 0.25*(1+own)
		if last := len(redshifts) - 1; last > 0 {
			lower, upper := max(i, 1), min(i+1, last) // the outer edges mirror the inner ones
			below = min(below, (redshifts[lower]-redshifts[lower-1])/2)
			above = min(above, (redshifts[upper]-redshifts[upper-1])/2)
		}
		if round9(own-below) <= round9(z) && round9(z) < round9(own+above) {
			return i
		}
	}
	return -1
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
