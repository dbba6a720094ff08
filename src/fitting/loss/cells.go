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
	// The model value is the sum of the tabulated values times these weights. A cell that counts pairs has none.
	firstNode   int
	nodeWeights []float64
}

// Cells are all terms of the loss, by statistic, redshift and bin.
type Cells struct {
	List []Cell
	// Given are the statistics that were observed, whether or not any of their cells is left.
	Given []obs.Statistic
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

// Nodes are the masses at which the one-point statistics are tabulated.
func Nodes(keys params.Loss) kernels.Axis {
	return kernels.Axis{First: keys.MstarMin, Step: nodeStep, Nodes: int((keys.MstarMax-keys.MstarMin)/nodeStep) + 3}
}

// NewCells bins the observations, which hold their global errors, and keeps the cells that the
// box can measure.
func NewCells(set obs.Set, keys params.Loss, snapshots []*shard.Snapshot) (*Cells, error) {
	var redshifts []float64
	for _, s := range snapshots {
		redshifts = append(redshifts, s.Redshift())
	}
	c := &Cells{Dropped: map[string]int{}, keys: keys, nodes: Nodes(keys), wpSnapshot: wpOwner(set, redshifts)}
	for statistic := range obs.Statistics {
		if set[statistic] != nil {
			c.Given = append(c.Given, statistic)
		}
	}
	c.binOnePoint(set, redshifts)
	c.binClustering(set[obs.WP], redshifts, snapshots[0].BoxSize)
	c.keepMeasurable(snapshots)
	if len(c.List) == 0 {
		return nil, fmt.Errorf("no cell is left to fit at z = %v (a snapshot takes points up to halfway to its neighbour): %s",
			redshifts, c.Omissions())
	}
	return c, nil
}

type cellKey struct {
	statistic             obs.Statistic
	snapshot, sample, bin int
}

func (cell *Cell) key() cellKey { return cellKey{cell.Statistic, cell.Snapshot, cell.sample, cell.bin} }

func (cell *Cell) axis() obs.Axis { return cell.Statistic.Traits().Axis }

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
	for statistic := range obs.Statistics {
		if statistic.OnePoint() == nil {
			continue
		}
		for _, b := range set[statistic] {
			for _, p := range b.Points {
				key, found := cellKey{statistic: statistic, snapshot: Owner(redshifts, p.Redshift)}, true
				if statistic.Traits().Axis == obs.ByMass {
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
		cell := &cells[i]
		if cell.axis() == obs.ByMass {
			cell.LogMass = round9(c.massEdge(cell.bin) + c.keys.DeltaMstar/2)
		}
		c.interpolate(cell)
	}
}

// interpolate finds the weights that take the tabulated model to each point's mass, and average
// it as the points were averaged.
func (c *Cells) interpolate(cell *Cell) {
	if cell.axis() == obs.WholeBox {
		cell.nodeWeights = []float64{1}
		return
	}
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
