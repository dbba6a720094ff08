// Package regions counts the pairs of points that are spread over ranks. Each rank gets a region of
// the box with an equal share of the work, and a layer of ghosts around it.
package regions

import (
	"cmp"
	"math"
	"slices"

	"galaxynet/src/clustering/pairs"
	"galaxynet/src/machine/mpi"
	"galaxynet/src/machine/threads"
)

// cut divides a part of the box at a place, between the lower and the upper half of its ranks, which count from first.
type cut struct {
	axis             int
	low, place, high int64 // along the axis
	first            int
	below, above     *cut // nil if first is its only rank
}

// probe is a point of a sample, with the work that it stands for.
type probe struct {
	point pairs.Point
	work  float32
}

// Costs in units of one pair, and the size of the sample from which they are estimated.
const (
	workPerPoint  = 500
	probesPerRank = 2048
	leastProbes   = 1 << 14
	mostProbes    = 1 << 20
)

// sample takes about as many points from all ranks together, and returns the share that they are.
func sample(world mpi.Comm, points []pairs.Point) (mine []pairs.Point, share float64) {
	total := world.Total(int64(len(points)))
	stride := int(max(1, total/int64(min(max(probesPerRank*world.Size, leastProbes), mostProbes))))
	for i := 0; i < len(points); i += stride {
		mine = append(mine, points[i])
	}
	return mine, 1 / float64(stride)
}

// split bisects the box again and again, so that each rank's centres have as many neighbours.
func split(world mpi.Comm, pool *threads.Pool, centres, neighbours []pairs.Point, bins *pairs.Bins) *cut {
	mine, _ := sample(world, centres)
	others, share := sample(world, neighbours)
	others = world.Gather(nil, others)
	var volume float64
	for cell := range bins.Len() {
		volume += bins.Volume(cell)
	}
	// The sample is sparse, so its density is measured in spheres that hold some of it.
	const leastInSphere = 8
	radius := math.Cbrt(3 / (4 * math.Pi) * max(volume, leastInSphere*math.Pow(bins.BoxSize, 3)/float64(len(others)+1)))
	sphere, _ := pairs.NewShells([]float64{0, min(radius, bins.BoxSize/2)}, 1, bins.BoxSize) // no error: it reaches half the box at most
	var tree pairs.Tree
	tree.Build(pool, others, sphere)
	probes := make([]probe, len(mine))
	const probesAtOnce = 256
	pool.Ranges(len(mine), probesAtOnce, func(_, from, to int) {
		around := tree.Neighbours(sphere)
		for i := from; i < to; i++ {
			probes[i] = probe{mine[i], workPerPoint}
			if tree.Points > 0 {
				probes[i].work += float32(float64(around.Around(mine[i])[0]) / share * volume / sphere.Volume(0))
			}
		}
	})
	farCorner := [3]int64{pairs.LatticeSteps, pairs.LatticeSteps, pairs.LatticeSteps}
	return bisect(world.Gather(nil, probes), [3]int64{}, farCorner, 0, world.Size)
}

func bisect(probes []probe, low, high [3]int64, first, ranks int) *cut {
	c := &cut{first: first}
	if ranks == 1 {
		return c
	}
	for axis := range low {
		if high[axis]-low[axis] > high[c.axis]-low[c.axis] {
			c.axis = axis
		}
	}
	slices.SortFunc(probes, func(a, b probe) int { return cmp.Compare(a.point[c.axis], b.point[c.axis]) })
	var work float64
	for _, p := range probes {
		work += float64(p.work)
	}
	c.low, c.high = low[c.axis], high[c.axis]
	c.place = (c.low + c.high) / 2
	work *= float64(ranks/2) / float64(ranks)
	for i := 0; i < len(probes) && work >= 0; i++ {
		work -= float64(probes[i].work)
		c.place = int64(probes[i].point[c.axis])
	}
	middle, _ := slices.BinarySearchFunc(probes, c.place, func(p probe, place int64) int {
		return cmp.Compare(int64(p.point[c.axis]), place)
	})
	upperLow, lowerHigh := low, high
	upperLow[c.axis], lowerHigh[c.axis] = c.place, c.place
	c.below = bisect(probes[:middle], low, lowerHigh, first, ranks/2)
	c.above = bisect(probes[middle:], upperLow, high, first+ranks/2, ranks-ranks/2)
	return c
}

// owner is the rank whose region holds a point.
func (c *cut) owner(p pairs.Point) int {
	for c.below != nil {
		if int64(p[c.axis]) < c.place {
			c = c.below
		} else {
			c = c.above
		}
	}
	return c.first
}

// appendNear appends the ranks whose regions lie within reach of a point, around the box too.
func (c *cut) appendNear(ranks []int, p pairs.Point, reach *[3]int64) []int {
	if c.below == nil {
		return append(ranks, c.first)
	}
	near := func(low, high int64) bool {
		return low < high && int64(uint32(int64(p[c.axis])-low+reach[c.axis])) < high-low+2*reach[c.axis]
	}
	if near(c.low, c.place) {
		ranks = c.below.appendNear(ranks, p, reach)
	}
	if near(c.place, c.high) {
		ranks = c.above.appendNear(ranks, p, reach)
	}
	return ranks
}
