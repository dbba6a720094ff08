package loss

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"galaxynet/kernels"
	"galaxynet/src/fitting/shard"
	"galaxynet/src/formats/params"
	"galaxynet/src/machine/device"
)

// Smooth is a surrogate of the loss that has a gradient. Like an Estimate it is exact at an anchor,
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
	index            int // among the snapshots
	galaxies, slopes []kernels.Galaxies
	ofSums           []float64
	failed           bool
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
			Snapshot: own[i], index: i, ofSums: make([]float64, len(grid.Sums)),
			galaxies: make([]kernels.Galaxies, tiles), slopes: make([]kernels.Galaxies, tiles),
		}
		s.parts = append(s.parts, part)
		s.tally.Grids = append(s.tally.Grids, grid)
		if exact.counter != nil && i == exact.Cells.wpSnapshot {
			s.soft = newSoftSamples(part, exact.counter, NewErrors(own[i].Header, keys, 0).Sigma)
			s.reader.clustering = s.soft.correlation
			s.tally.Members = make([][]int32, len(exact.Cells.samples))
		}
	}
	return s
}

// Anchor makes the surrogate exact for a model, and returns its values.
func (s *Smooth) Anchor(model Model) []float64 {
	return s.tie(model, func() []float64 {
		if s.soft != nil {
			s.soft.fill(model)
		}
		return s.values(model)
	})
}

// eachTile passes on the number of haloes in each tile, and their weights.
func (p *smoothPart) eachTile(visit func(tile, n int, weights []int32)) {
	for tile := range p.galaxies {
		first := tile * kernels.TileSize
		visit(tile, min(kernels.TileSize, p.Haloes-first), p.Weights[min(first, len(p.Weights)):])
	}
}

func (s *Smooth) values(model Model) []float64 {
	for _, p := range s.parts {
		model.Predict(p.Snapshot, p.galaxies)
	}
	s.exact.pool.Run(len(s.parts), func(_, i int) {
		p := s.parts[i]
		p.failed = false
		p.eachTile(func(tile, n int, weights []int32) {
			galaxies := &p.galaxies[tile]
			if !s.tally.Grids[i].Add(&galaxies[kernels.LogMass], &galaxies[kernels.LogSFR], n, weights) {
				p.failed = true
			}
		})
	})
	s.tally.Failed = slices.ContainsFunc(s.parts, func(p *smoothPart) bool { return p.failed })
	return s.reader.read(s.tally)
}

// Gradient returns the loss against a target plus the penalty of some trends, and has the model pull back
// this rank's part of its gradient. Every rank calls it.
func (s *Smooth) Gradient(model Differentiable, target Target, trends Trends) float64 {
	values := s.values(model)
	if Failed(values) {
		return math.Inf(1)
	}
	floats.Add(values, s.offsets)
	ofValues := target.slopes(values)
	trends.addSlopes(ofValues, values)
	s.exact.pool.Run(len(s.parts), func(_, i int) {
		p := s.parts[i]
		s.reader.tables[i].pullBack(p.ofSums, s.exact.Cells.computed, p.index, ofValues)
		p.eachTile(func(tile, n int, weights []int32) {
			s.tally.Grids[i].Slopes(&p.slopes[tile], &p.galaxies[tile], n, weights, p.ofSums)
		})
		if s.soft != nil && s.soft.part == p {
			s.soft.addSlopes(s.exact.Cells, ofValues)
		}
	})
	for _, p := range s.parts {
		model.PullBack(p.Snapshot, p.galaxies, p.slopes)
	}
	return target.Score(values).Total() + trends.Penalty(values)
}
