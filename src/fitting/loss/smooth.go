package loss

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"galaxynet/kernels"
	"galaxynet/src/fitting/shard"
	"galaxynet/src/formats/params"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/machine/device"
)

// Smooth is a stand-in for the loss that has a gradient. Like an Estimate it is exact at an anchor,
// but each rank evaluates its own haloes, and galaxies belong to wp's samples by degrees.
type Smooth struct {
	anchored
	reader *reader
	tally  *device.Tally
	parts  []*smoothPart // by population
	soft   *softSamples  // nil without wp
}

type smoothPart struct {
	*shard.Snapshot
	index        int // among the snapshots
	ceiling      kernels.Ceiling
	logs, slopes [][kernels.Outputs]kernels.Row
	ofSums       []float64
	failed       bool
}

// NewSmooth takes this rank's haloes, thinned or not. Anchor must be called before Gradient.
func NewSmooth(exact *Evaluator, own []*shard.Snapshot, keys params.Scatter) *Smooth {
	s := &Smooth{anchored: anchored{exact: exact}, reader: exact.newReader(exact.world, exact.device, own), tally: new(device.Tally)}
	for i, observer := range exact.observers {
		if observer == nil {
			continue
		}
		tiles, grid := kernels.Tiles(own[i].Haloes), observer.NewGrid()
		part := &smoothPart{
			Snapshot: own[i], index: i, ofSums: make([]float64, len(grid.Sums)), ceiling: network.Ceiling(own[i].Header, own[i].PeakMass),
			logs: make([][kernels.Outputs]kernels.Row, tiles), slopes: make([][kernels.Outputs]kernels.Row, tiles),
		}
		s.parts, s.tally.Grids = append(s.parts, part), append(s.tally.Grids, grid)
		if exact.counter != nil && i == exact.Cells.wpSnapshot {
			s.soft = newSoftSamples(part, exact.counter, NewErrors(own[i].Header, keys, 0).Sigma)
			s.reader.clustering, s.tally.Members = s.soft.correlation, make([][]int32, len(exact.Cells.samples))
		}
	}
	return s
}

// Anchor makes the stand-in exact for a network, and returns its model values.
func (s *Smooth) Anchor(network *kernels.Network) []float64 {
	return s.tie(network, func() []float64 {
		if s.soft != nil {
			s.soft.fill(network)
		}
		return s.values(network)
	})
}

// eachTile passes on the number of haloes in each tile, and their weights.
func (p *smoothPart) eachTile(visit func(tile, n int, weights []int32)) {
	for tile := range p.logs {
		first := tile * kernels.TileSize
		visit(tile, min(kernels.TileSize, p.Haloes-first), p.Weights[min(first, len(p.Weights)):])
	}
}

// flattenAtCeiling takes the derivative from each SFR that the ceiling has set.
func (p *smoothPart) flattenAtCeiling(tile, n int) {
	for i, logSFR := range p.logs[tile][1][:n] {
		if logSFR == p.ceiling.Of(tile*kernels.TileSize+i) {
			p.slopes[tile][1][i] = 0
		}
	}
}

func (s *Smooth) values(network *kernels.Network) []float64 {
	for _, p := range s.parts {
		s.exact.device.Forward(network, device.Single, p.logs, p.Features.Rows)
	}
	s.exact.pool.Run(len(s.parts), func(_, i int) {
		p := s.parts[i]
		p.failed = false
		p.eachTile(func(tile, n int, weights []int32) {
			if network.Capped {
				p.ceiling.Apply(&p.logs[tile][1], tile)
			}
			p.failed = !s.tally.Grids[i].Add(&p.logs[tile][0], &p.logs[tile][1], n, weights) || p.failed
		})
	})
	s.tally.Failed = slices.ContainsFunc(s.parts, func(p *smoothPart) bool { return p.failed })
	return s.reader.read(s.tally)
}

// Gradient returns the loss against a target plus the penalty of some trends, and adds this rank's part of
// its gradient to sums, which are as in kernels.Gradient. Every rank calls it.
func (s *Smooth) Gradient(network *kernels.Network, target *Cells, trends Trends, sums []float64) float64 {
	model := s.values(network)
	if math.IsInf(model[0], 0) {
		return model[0]
	}
	floats.Add(model, s.offsets)
	ofCells := make([]float64, len(model))
	for i, cell := range target.List {
		ofCells[i] = 2 * (model[i] - cell.Observed) / (cell.Sigma * cell.Sigma)
	}
	trends.addSlopes(ofCells, model)
	s.exact.pool.Run(len(s.parts), func(_, i int) {
		p := s.parts[i]
		s.reader.tables[i].pullBack(p.ofSums, target.ofTable(p.index, ofCells))
		p.eachTile(func(tile, n int, weights []int32) {
			s.tally.Grids[i].Slopes(&p.slopes[tile], &p.logs[tile], n, weights, p.ofSums)
			if network.Capped {
				p.flattenAtCeiling(tile, n)
			}
		})
		if s.soft != nil && s.soft.part == p {
			s.soft.addSlopes(target, ofCells)
		}
	})
	for _, p := range s.parts {
		s.exact.device.Backward(network, sums, p.slopes, p.Features.Rows)
	}
	return target.Score(model).Total() + trends.Penalty(model)
}
