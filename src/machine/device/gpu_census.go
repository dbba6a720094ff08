//go:build cuda

package device

import (
	"math"
	"math/bits"
	"slices"

	"galaxynet/kernels"
)

// stretch is a run of tiles of one population; kernels/cuda/census.cuh has its twin.
type stretch struct {
	features, weights, massErrors, peakMasses, samples uint64
	grid, members                                      int64
	firstBlock, haloes                                 int32
	sampleCount, wordsPerSample, firstHalo             int32
	logCeilingRate                                     float32 // infinite for networks that are not capped
	axes                                               [6]float32
}

// batch is the haloes of one launch.
type batch struct {
	stretches   []stretch
	populations []*Population // of each stretch
	tiles       int
	bytes       int
	memory      *buffer
	resident    bool // or else it is sent before each launch, to memory that it shares
}

// blocksToFill keep a large card busy. With more tiles than that, one block takes all networks.
const blocksToFill = 1 << 13

// columnsBesideFeatures are the weights, the errors of the masses and the peak masses.
const columnsBesideFeatures = 3

// wordBits is the number of haloes whose membership of a sample one word holds.
const wordBits = 64

// Limits of one launch.
const (
	mostTiles      = 1 << 20
	mostNetworks   = 1 << 10
	mostTallyBytes = 1 << 30
)

type gpuCensus struct {
	*gpu
	populations []Population
	spread      bool
	tallies     []*Tally // by thread

	// A network's tally on the device is a mark of failure, the grids, and a bit for each sample and halo.
	tallyLength, firstMember, wordsPerSample int
	networksAtOnce                           int
	batches                                  []*batch
	samples, stretches, results              buffer
	downloaded                               []int64
}

func (g *gpu) NewCensus(populations []Population, spread bool) Census {
	c := &gpuCensus{gpu: g, populations: populations, spread: spread, tallies: []*Tally{newTally(populations)}}
	for spread && len(c.tallies) < g.pool.Size() {
		c.tallies = append(c.tallies, newTally(populations))
	}
	g.do(c.place)
	return c
}

// aligned rounds up as the driver does for its own allocations.
func aligned(bytes int) int {
	const alignment = 256
	return (bytes + alignment - 1) / alignment * alignment
}

// place divides the haloes into batches, and leaves as many on the device as half its free memory
// holds. The rest is for the tallies, for batches that come and go, and for other ranks.
func (c *gpuCensus) place() {
	for free := freeBytes(); !c.placeIn(free) && free > 0; { // another rank has taken its own meanwhile
		free = min(free/2, freeBytes())
	}
	c.batches[0].send()
}

func (c *gpuCensus) placeIn(free int) (fits bool) {
	staging := new(buffer)
	c.firstMember = 1
	for _, grid := range c.tallies[0].Grids {
		c.firstMember += len(grid.Sums)
	}
	b := &batch{memory: new(buffer), resident: true}
	room := free / 2
	grid := 1
	c.batches = []*batch{b}
	for index := range c.populations {
		p := &c.populations[index]
		s := stretch{grid: int64(grid), axes: c.tallies[0].Grids[index].Axes()}
		grid += len(c.tallies[0].Grids[index].Sums)
		if p.Samples != nil {
			c.wordsPerSample = (p.Haloes + wordBits - 1) / wordBits
			s.samples = upload(&c.samples, p.Samples)
			s.sampleCount = int32(len(p.Samples))
			s.members = int64(c.firstMember)
			s.wordsPerSample = int32(c.wordsPerSample)
		}
		for first := 0; first < p.Haloes; {
			tileBytes := (len(p.Tiles)/kernels.Tiles(p.Haloes) + columnsBesideFeatures) * kernels.TileSize * floatBytes
			tiles := min(kernels.Tiles(p.Haloes-first), (room-b.bytes)/tileBytes, mostTiles-b.tiles)
			if tiles == 0 {
				b = &batch{memory: staging}
				room = max(free/8, tileBytes)
				c.batches = append(c.batches, b)
				continue
			}
			s.firstBlock = int32(b.tiles)
			s.firstHalo = int32(first)
			s.haloes = int32(min(tiles*kernels.TileSize, p.Haloes-first))
			b.stretches = append(b.stretches, s)
			b.populations = append(b.populations, p)
			b.tiles += tiles
			b.bytes += tiles * tileBytes
			first += int(s.haloes)
		}
	}
	c.tallyLength = c.firstMember + len(c.tallies[0].Members)*c.wordsPerSample
	c.networksAtOnce = min(max(1, min(free/8, mostTallyBytes)/(8*c.tallyLength)), mostNetworks)
	return c.batches[0].memory.tryReserve(c.batches[0].bytes)
}

// send copies a batch's haloes to the device, and notes where they are.
func (b *batch) send() {
	next := b.memory.reserve(b.bytes)
	for i, p := range b.populations {
		s := &b.stretches[i]
		first := int(s.firstHalo)
		end := int(s.firstHalo + s.haloes)
		width := len(p.Tiles) / kernels.Tiles(p.Haloes)
		s.features = put(&next, p.Tiles[first/kernels.TileSize*width:kernels.Tiles(end)*width])
		if p.Weights != nil {
			s.weights = put(&next, p.Weights[first:end])
		}
		if p.Samples != nil {
			s.massErrors = put(&next, p.MassErrors[first:end])
		}
		if p.Ceiling.PeakMasses != nil {
			s.peakMasses = put(&next, p.Ceiling.PeakMasses[first:end])
		}
	}
}

func (b *batch) setCeilings(capped bool) {
	for i, p := range b.populations {
		b.stretches[i].logCeilingRate = float32(math.Inf(1))
		if capped {
			b.stretches[i].logCeilingRate = p.Ceiling.LogRate
		}
	}
}

func put[T comparable](next *uint64, values []T) (address uint64) {
	address = *next
	*next += uint64(aligned(sizeOf(values)))
	copyTo(address, values)
	return address
}

func (c *gpuCensus) Take(networks []*kernels.Network, precision Precision, visit func(thread, network int, tally *Tally)) {
	for first := 0; first < len(networks); first += c.networksAtOnce {
		group := networks[first:min(first+c.networksAtOnce, len(networks))]
		c.downloaded = slices.Grow(c.downloaded[:0], len(group)*c.tallyLength)[:len(group)*c.tallyLength]
		c.do(func() {
			l := c.load(group, precision, false)
			results := c.results.zeroed(sizeOf(c.downloaded))
			for _, b := range c.batches {
				if !b.resident {
					b.send()
				}
				b.setCeilings(group[0].Capped)
				if b.tiles > 0 {
					blocks := [2]int{b.tiles, min(len(group), 1+blocksToFill/b.tiles)}
					c.launch(l.census, blocks, kernels.TileSize, l.sharedBytes, l.layout, l.weights,
						uint64(len(group)), upload(&c.stretches, b.stretches), uint64(len(b.stretches)), results, uint64(c.tallyLength))
				}
			}
			download(c.downloaded, results)
		})
		deliver := func(thread, i int) {
			c.unpack(c.tallies[thread], c.downloaded[i*c.tallyLength:][:c.tallyLength])
			visit(thread, first+i, c.tallies[thread])
		}
		if c.spread {
			c.pool.Run(len(group), deliver)
			continue
		}
		for i := range group {
			deliver(0, i)
		}
	}
}

func (c *gpuCensus) Close() {
	c.do(func() {
		for _, b := range []*buffer{&c.samples, &c.stretches, &c.results, c.batches[0].memory, c.batches[len(c.batches)-1].memory} {
			b.free()
		}
	})
}

func (c *gpuCensus) unpack(t *Tally, words []int64) {
	t.reset()
	t.Failed = words[0] != 0
	words = words[1:]
	for _, grid := range t.Grids {
		words = words[copy(grid.Sums, words):]
	}
	for sample := range t.Members {
		for i, word := range words[sample*c.wordsPerSample:][:c.wordsPerSample] {
			for ; word != 0; word &= word - 1 {
				t.Members[sample] = append(t.Members[sample], int32(wordBits*i+bits.TrailingZeros64(uint64(word))))
			}
		}
	}
}
