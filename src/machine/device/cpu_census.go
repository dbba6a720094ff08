package device

import (
	"math"

	"galaxynet/kernels"
)

// tilesPerTask is enough work to hide the cost of handing it out.
const tilesPerTask = 16

type cpuCensus struct {
	*cpu
	populations []Population
	spread      bool
	tallies     []*Tally // by thread
	lightest    float32  // no sample starts below this
}

func (c *cpu) NewCensus(populations []Population, spread bool) Census {
	census := &cpuCensus{cpu: c, populations: populations, spread: spread, lightest: math.MaxFloat32}
	for range c.threads {
		census.tallies = append(census.tallies, newTally(populations))
	}
	const rounding = 1e-5 // dex, more than float32 loses
	for _, p := range populations {
		for _, sample := range p.Samples {
			census.lightest = min(census.lightest, float32(sample.Low-rounding))
		}
	}
	return census
}

func (c *cpuCensus) Take(networks []*kernels.Network, _ Precision, visit func(thread, network int, tally *Tally)) {
	if c.spread {
		c.pool.Run(len(networks), func(thread, i int) {
			for index, p := range c.populations {
				c.add(networks[i], thread, index, 0, kernels.Tiles(p.Haloes))
			}
			visit(thread, i, c.tallies[thread])
			c.tallies[thread].reset()
		})
		return
	}
	total := c.tallies[0]
	for i, network := range networks {
		for index, p := range c.populations {
			c.pool.Ranges(kernels.Tiles(p.Haloes), tilesPerTask, func(thread, from, to int) { c.add(network, thread, index, from, to) })
		}
		c.pool.Run(len(c.populations), func(_, index int) {
			for _, other := range c.tallies[1:] {
				total.Grids[index].Take(other.Grids[index])
			}
		})
		for _, other := range c.tallies[1:] {
			for sample, members := range other.Members {
				total.Members[sample] = append(total.Members[sample], members...)
			}
			total.Failed = total.Failed || other.Failed
			other.reset()
		}
		visit(0, i, total)
		total.reset()
	}
}

func (*cpuCensus) Close() {}

func (t *Tally) reset() {
	t.Failed = false
	for sample := range t.Members {
		t.Members[sample] = t.Members[sample][:0]
	}
}

// add takes the tiles [from, to) of one population.
func (c *cpuCensus) add(network *kernels.Network, thread, index, from, to int) {
	p := &c.populations[index]
	t := c.tallies[thread]
	for i := from; i < to; i++ {
		var galaxies *[kernels.Outputs]kernels.Row
		if network == nil {
			galaxies = (*[kernels.Outputs]kernels.Row)(tile(p.Tiles, kernels.Outputs, i))
		} else {
			scratch := c.thread(thread, network)
			width := scratch.shape.Features
			galaxies = network.Forward(scratch.workspace, tile(p.Tiles, width, i), tile(p.Tiles, width, i+1))
			if network.Capped {
				p.Ceiling.Apply(&galaxies[kernels.LogSFR], i)
			}
		}
		first := i * kernels.TileSize
		n := min(kernels.TileSize, p.Haloes-first)
		var weights []int32
		if p.Weights != nil {
			weights = p.Weights[first:]
		}
		if !t.Grids[index].Add(&galaxies[kernels.LogMass], &galaxies[kernels.LogSFR], n, weights) {
			t.Failed = true
		}
		if p.Samples != nil {
			c.addToSamples(t.Members, p.Samples, first, galaxies[kernels.LogMass][:n], p.MassErrors[first:][:n])
		}
	}
}

// addToSamples adds the galaxies of a tile to the lists of their samples.
func (c *cpuCensus) addToSamples(members [][]int32, samples []Sample, first int, logMass, errors []float32) {
	// Most galaxies are too light for any sample, and are passed over without a branch.
	var heavy [kernels.TileSize + 1]uint8
	n := 0
	for i, mass := range logMass {
		heavy[n] = uint8(i)
		n += int(math.Float32bits(c.lightest-(mass+errors[i])) / signBit)
	}
	for _, i := range heavy[:n] {
		for k, sample := range samples {
			if sample.Holds(logMass[i] + errors[i]) {
				members[k] = append(members[k], int32(first)+int32(i))
			}
		}
	}
}
