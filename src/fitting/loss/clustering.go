package loss

import (
	"galaxynet/src/clustering/pairs"
	obs "galaxynet/src/fitting/observations"
	"galaxynet/src/fitting/shard"
	"galaxynet/src/machine/device"
	"galaxynet/src/machine/mpi"
)

// pairCounter measures wp exactly. The samples are a small part of the haloes, so every rank
// gathers them whole, and counts a share of their pairs.
type pairCounter struct {
	world     mpi.Comm
	device    device.Device
	points    []pairs.Point
	samples   []Sample
	bins      []*pairs.Bins // nil for a sample without a cell
	trees     []pairs.Tree  // of the last evaluation
	mine, all []pairs.Point
}

func newPairCounter(world mpi.Comm, d device.Device, cells *Cells, s *shard.Snapshot) *pairCounter {
	n := len(cells.samples)
	c := &pairCounter{
		world: world, device: d, points: s.Points, samples: cells.samples,
		bins: make([]*pairs.Bins, n), trees: make([]pairs.Tree, n),
	}
	for _, cell := range cells.List {
		if cell.axis() == obs.ByRadius {
			sample := cells.samples[cell.sample]
			bins, err := pairs.NewRings(RadialEdges(cells.keys, s.BoxSize), sample.PiMax, s.BoxSize)
			if err != nil {
				panic("loss: a cell beyond half the box was kept: " + err.Error())
			}
			c.bins[cell.sample] = bins
		}
	}
	return c
}

func (c *pairCounter) correlation(sample int, members []int32) []float64 {
	c.mine = c.mine[:0]
	for _, halo := range members {
		c.mine = append(c.mine, c.points[halo])
	}
	c.all = c.world.Gather(c.all[:0], c.mine)
	tree, bins := &c.trees[sample], c.bins[sample]
	tree.Build(c.device.Pool(), c.all, bins)
	return bins.Correlation(pairs.Count(c.world, c.device, tree, tree, bins).Pairs, tree.Points)
}
