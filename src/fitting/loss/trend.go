package loss

import (
	"math"
	"slices"

	obs "galaxynet/src/fitting/observations"
	"galaxynet/src/fitting/shard"
)

// Trends is the prior that galaxies evolve beyond and between the data as they do within them. It follows each
// one-point statistic, in each bin of mass, through the snapshots. Where no cell of the loss holds such a value,
// it is drawn to the straight line in ln a through two of its neighbours.
type Trends []trendTerm

// trendTerm is the square of a weighted sum of three model values.
type trendTerm struct {
	values  [3]int
	factors [3]float64
}

const (
	leastWatched = 5     // galaxies in a bin, for it to show a trend
	watchedNoise = 0.175 // times N^-1/2. It is less than Poisson's, because snapshots share most of their galaxies.
	leastWidth   = 0.01
	// mostCarried is the share of a change between two snapshots that is expected again beyond them. Part of it is noise.
	mostCarried = 0.5
)

// Watch adds the values that Trends needs to those that an Evaluator computes, after the cells' own.
func (c *Cells) Watch(snapshots []*shard.Snapshot) {
	for i, s := range snapshots {
		n := c.censuses[i]
		if s.Total == 0 {
			continue
		}
		for _, statistic := range obs.Along(obs.WholeBox) {
			if noise, reason := n.wholeBoxNoise(statistic); noise == 0 && reason == "" {
				c.watch(Cell{Statistic: statistic, Snapshot: i, Redshift: s.Redshift()})
			}
		}
		for bin, galaxies := range n.galaxies {
			if c.massEdge(bin) >= n.completeFrom && galaxies >= leastWatched {
				for _, statistic := range obs.Along(obs.ByMass) {
					c.watch(Cell{Statistic: statistic, Snapshot: i, Redshift: s.Redshift(), bin: bin})
				}
			}
		}
	}
}

// watch gives a cell two points of equal weight, whose windows cover a usual bin.
func (c *Cells) watch(cell Cell) {
	cell.Sigma = math.Sqrt(0.5)
	for _, share := range []float64{0.25, 0.75} {
		cell.points = append(cell.points, obs.Point{LogMass: c.massEdge(cell.bin) + share*c.keys.DeltaMstar, Sigma: 1, Weight: 1})
	}
	c.interpolate(&cell)
	c.computed = append(c.computed, cell)
}

// Trends returns the prior for a fit to the target. A cell that is held out counts as not observed.
func (t Target) Trends() (trends Trends) {
	c, observed := t.cells, map[cellKey]bool{}
	for i, cell := range c.List {
		observed[cell.key()] = t.errors.counts(i)
	}
	isObserved := func(value int) bool { return observed[c.computed[value].key()] }
	for statistic := range obs.Statistics {
		for bin := range c.massBins() {
			var series []int // the watched values, by rising redshift
			for value := len(c.List); value < len(c.computed); value++ {
				if c.computed[value].Statistic == statistic && c.computed[value].bin == bin {
					series = append(series, value)
				}
			}
			for place, value := range series {
				later, earlier := slices.ContainsFunc(series[:place], isObserved), slices.ContainsFunc(series[place+1:], isObserved)
				switch {
				case isObserved(value):
				case later && earlier:
					trends = append(trends, c.trendTerm(value, series[place-1], series[place+1]))
				case later:
					trends = append(trends, c.trendTerm(value, series[place-1], series[max(place-2, 0)]))
				case earlier:
					trends = append(trends, c.trendTerm(value, series[place+1], series[min(place+2, len(series)-1)]))
				}
			}
		}
	}
	return trends
}

// trendTerm is (value - near - lever (far - near)) / width. With t = ln a, a parabola leaves that line by
// curvature |t - t_near| |t - t_far| / 2. If near and far are the same, the line is flat.
func (c *Cells) trendTerm(value, near, far int) trendTerm {
	t := func(i int) float64 { return -math.Log1p(c.computed[i].Redshift) }
	cell, lever, noise := &c.computed[value], 0.0, leastWidth
	if far != near {
		lever = max((t(value)-t(near))/(t(far)-t(near)), -mostCarried)
	}
	if cell.axis() == obs.ByMass {
		noise = max(noise, watchedNoise/math.Sqrt(c.censuses[cell.Snapshot].galaxies[cell.bin]))
	}
	width := math.Hypot(cell.Statistic.Traits().Curvature*(t(value)-t(near))*(t(value)-t(far))/2, noise)
	return trendTerm{[3]int{value, near, far}, [3]float64{1 / width, (lever - 1) / width, -lever / width}}
}

func (t trendTerm) sum(model []float64) (sum float64) {
	for k, value := range t.values {
		sum += t.factors[k] * model[value]
	}
	return sum
}

// Penalty is the cost of some model values.
func (trends Trends) Penalty(model []float64) (penalty float64) {
	for _, t := range trends {
		penalty += math.Pow(t.sum(model), 2)
	}
	return penalty
}

// addSlopes adds the penalty's derivatives with respect to the model values.
func (trends Trends) addSlopes(slopes, model []float64) {
	for _, t := range trends {
		sum := t.sum(model)
		for k, value := range t.values {
			slopes[value] += 2 * sum * t.factors[k]
		}
	}
}
