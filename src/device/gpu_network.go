//go:build cuda

package device

import (
	"slices"

	"galaxynet/kernels"
)

// As in kernels/cuda/network.cuh.
const (
	warpHaloes   = 16
	productBytes = 16 * 20 * 4
)

// loaded is networks of one shape, on the device.
type loaded struct {
	*kernels.Layout
	layout, weights, halves uint64
	sharedBytes             int // for a block that takes a tile forward
}

func (g *gpu) load(networks []*kernels.Network, precision Precision, learning bool) loaded {
	l := loaded{Layout: networks[0].Layout(learning)}
	g.host = g.host[:0]
	for _, network := range networks {
		g.host = network.AppendWeights(g.host)
	}
	l.layout, l.weights = upload(&g.scratch[layoutScratch], []kernels.Layout{*l.Layout}), upload(&g.scratch[weightScratch], g.host)
	if precision == Half {
		l.halves, l.sharedBytes = g.scratch[halfScratch].reserve(2*int(l.Halves)*len(networks)), kernels.TileSize/32*(2*warpHaloes*int(l.Columns)+productBytes)
		g.launch("narrow", [2]int{int(l.Halves+255) / 256, len(networks)}, 256, 0, l.layout, l.weights, l.halves)
	}
	return l
}

// tilesAtOnce keeps the scratch memory of Forward and Learn small.
const tilesAtOnce = 128

func (g *gpu) Forward(network *kernels.Network, precision Precision, outputs [][kernels.Outputs]kernels.Row, features []kernels.Row) {
	g.do(func() {
		l := g.load([]*kernels.Network{network}, precision, false)
		for part := range slices.Chunk(outputs, tilesAtOnce) {
			rows := len(part) * int(l.Features)
			in, out := upload(&g.scratch[inputScratch], features[:rows]), g.scratch[outputScratch].reserve(sizeOf(part))
			g.launch("forward", [2]int{len(part), 1}, kernels.TileSize, l.sharedBytes, l.layout, l.weights, l.halves, in, out)
			download(part, out)
			features = features[rows:]
		}
	})
}

// Learn sends the batch anew for each step, which takes no longer than to say which tiles it has.
func (g *gpu) Learn(network *kernels.Network, sums []float64, batch, _ [][]kernels.Row) {
	whole := make([]int64, len(sums))
	g.do(func() {
		l, out := g.load([]*kernels.Network{network}, Half, true), g.scratch[outputScratch].zeroed(sizeOf(whole))
		for part := range slices.Chunk(batch, tilesAtOnce) {
			rows := slices.Concat(part...)
			if examples := len(rows) / int(l.Features+kernels.Outputs+1) * kernels.TileSize; examples > 0 {
				in, activations := upload(&g.scratch[inputScratch], rows), g.scratch[rowScratch].reserve(2*examples*int(l.Columns))
				g.launch("learn", [2]int{examples / warpHaloes, 1}, 32, productBytes, l.layout, l.weights, l.halves, in, activations, out)
			}
		}
		download(whole, out)
	})
	for i, sum := range whole {
		sums[i] += float64(sum)
	}
}
