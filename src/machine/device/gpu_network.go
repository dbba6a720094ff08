//go:build cuda

package device

import (
	"slices"

	"galaxynet/kernels"
)

// As in kernels/cuda.
const (
	lanes        = 32
	square       = 16
	mostNodes    = 64 // in a layer
	floatBytes   = 4
	stagingBytes = 5120
	deltaBytes   = 2 * mostNodes * lanes * floatBytes
)

// loaded is networks of one shape, on the device.
type loaded struct {
	*kernels.Layout
	layout, weights uint64
	census          string // the kernel that suits them
	sharedBytes     int    // for a block that takes a tile forward
}

func (g *gpu) load(networks []*kernels.Network, precision Precision, learning bool) loaded {
	l := loaded{Layout: networks[0].Layout(learning), census: "censusSingle"}
	if *l.Layout != g.layout {
		g.layout = *l.Layout
		upload(&g.scratch[layoutScratch], []kernels.Layout{g.layout})
	}
	g.host = g.host[:0]
	for _, network := range networks {
		g.host = network.AppendWeights(g.host)
	}
	l.layout = g.scratch[layoutScratch].address
	l.weights = upload(&g.scratch[weightScratch], g.host)
	if precision == Half {
		halves := g.scratch[halfScratch].reserve(2 * int(l.Halves) * len(networks))
		const threads = 256
		g.launch("narrow", [2]int{int(l.Halves+threads-1) / threads, len(networks)}, threads, 0, l.layout, l.weights, halves)
		l.weights = halves
		l.census = "censusNarrow"
		l.sharedBytes = kernels.TileSize / lanes * stagingBytes
		if slices.Max(networks[0].Shape().Hidden) > square {
			l.census = "censusWide"
		}
	}
	return l
}

// tilesAtOnce is as many as fit into a small part of the device's memory.
func (g *gpu) tilesAtOnce(rowsPerTile int32) int {
	return max(1, g.scratchBytes/(int(rowsPerTile)*kernels.TileSize*floatBytes))
}

func (g *gpu) Forward(network *kernels.Network, precision Precision, outputs [][kernels.Outputs]kernels.Row, features []kernels.Row) {
	g.do(func() {
		l := g.load([]*kernels.Network{network}, precision, false)
		for part := range slices.Chunk(outputs, g.tilesAtOnce(l.Features+kernels.Outputs)) {
			rows := len(part) * int(l.Features)
			in := upload(&g.scratch[inputScratch], features[:rows])
			out := g.scratch[outputScratch].reserve(sizeOf(part))
			g.launch("forward", [2]int{len(part), 1}, kernels.TileSize, l.sharedBytes, l.layout, l.weights, uint64(precision), in, out)
			download(part, out)
			features = features[rows:]
		}
	})
}

func (g *gpu) Learn(network *kernels.Network, sums []float64, batch, _ [][]kernels.Row) {
	g.batch = g.batch[:0]
	for _, examples := range batch {
		g.batch = append(g.batch, examples...)
	}
	features := network.Shape().Features
	width := features + kernels.Outputs + 1
	g.learn(network, sums, len(g.batch)/width, width, func(from, to int) (in, labels uint64) {
		in = upload(&g.scratch[inputScratch], g.batch[from*width:to*width])
		return in, in + uint64(sizeOf(g.batch[:features]))
	})
}

func (g *gpu) Backward(network *kernels.Network, sums []float64, derivatives [][kernels.Outputs]kernels.Row, features []kernels.Row) {
	width := network.Shape().Features
	g.learn(network, sums, len(derivatives), width, func(from, to int) (in, given uint64) {
		return upload(&g.scratch[inputScratch], features[from*width:to*width]), upload(&g.scratch[derivativeScratch], derivatives[from:to])
	})
}

// learn calls send for runs of tiles, which gives the addresses that the kernel reads.
func (g *gpu) learn(network *kernels.Network, sums []float64, tiles, width int, send func(from, to int) (features, given uint64)) {
	whole := make([]int64, len(sums))
	g.do(func() {
		l := g.load([]*kernels.Network{network}, Single, true)
		out := g.scratch[outputScratch].zeroed(sizeOf(whole))
		for from, step := 0, g.tilesAtOnce(l.Features+l.Activations); from < tiles; from += step {
			to := min(from+step, tiles)
			haloes := (to - from) * kernels.TileSize
			features, given := send(from, to)
			g.launch("learn", [2]int{haloes / lanes, 1}, lanes, deltaBytes, l.layout, l.weights, features, uint64(width), given,
				g.scratch[rowScratch].reserve(floatBytes*haloes*int(l.Activations)), out)
		}
		download(whole, out)
	})
	for i, sum := range whole {
		sums[i] += float64(sum)
	}
}
