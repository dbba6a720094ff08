package loss

import (
	"math"

	"galaxynet/kernels"
	"galaxynet/src/mpi"
	obs "galaxynet/src/observations"
	"galaxynet/src/pairs"
	"galaxynet/src/shard"
	"galaxynet/src/threads"
)

// pairCounter measures wp exactly. The samples are a small part of the haloes, so every rank
// gathers them whole, and counts a share of their pairs.
type pairCounter struct {
	world     mpi.Comm
	pool      *threads.Pool
	points    []pairs.Point
	samples   []Sample
	bins      []*pairs.Bins // nil for a sample without a cell
	trees     []pairs.Tree  // of the last evaluation
	lightest  float32       // no sample starts below this
	mine, all []pairs.Point
}

func newPairCounter(world mpi.Comm, pool *threads.Pool, cells *Cells, s *shard.Snapshot) *pairCounter {
	n := len(cells.samples)
	c := &pairCounter{
		world: world, pool: pool, points: s.Points, samples: cells.samples,
		bins: make([]*pairs.Bins, n), trees: make([]pairs.Tree, n), lightest: math.MaxFloat32,
	}
	for _, cell := range cells.List {
		if cell.Statistic == obs.WP {
			sample := cells.samples[cell.sample]
			bins, err := pairs.NewBins(RadialEdges(cells.keys, s.BoxSize), sample.PiMax, s.BoxSize)
			if err != nil {
				panic("loss: a cell beyond half the box was kept: " + err.Error())
			}
			c.bins[cell.sample], c.lightest = bins, min(c.lightest, float32(sample.MassLow-1e-5))
		}
	}
	return c
}

// enrol adds the galaxies of a tile to the lists of their samples.
func (c *pairCounter) enrol(members [][]int32, first int, logMass, errors []float32) {
	// Most galaxies are too light for any sample, and are passed over without a branch.
	var heavy [kernels.TileSize + 1]uint8
	n := 0
	for i, mass := range logMass {
		heavy[n] = uint8(i)
		n += int(math.Float32bits(c.lightest-(mass+errors[i])) >> 31)
	}
	for _, i := range heavy[:n] {
		for sample, bins := range c.bins {
			if bins != nil && c.samples[sample].Holds(logMass[i]+errors[i]) {
				members[sample] = append(members[sample], int32(first)+int32(i))
			}
		}
	}
}

func (c *pairCounter) correlation(sample int, members []int32) []float64 {
	c.mine = c.mine[:0]
	for _, halo := range members {
		c.mine = append(c.mine, c.points[halo])
	}
	c.all = mpi.Gather(c.world, c.all[:0], c.mine)
	tree := &c.trees[sample]
	tree.Build(c.pool, c.all)
	return c.bins[sample].Correlation(tree.Count(c.world, c.pool, c.bins[sample]), tree.Points)
}
