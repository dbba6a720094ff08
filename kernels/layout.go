package kernels

import "slices"

// Layout describes a packed Network to the CUDA kernels; cuda/network.cuh has its twin.
type Layout struct {
	Layers, Features     int32
	Floats, Halves, Sums int32 // the lengths of its packed weights, their copy in half precision, and its gradient
	Activations          int32 // rows of them that the kernel stores for each halo
	Scale, Offset        [Outputs]float32
	Layer                [mostLayers]LayerLayout
}

// mostLayers counts the output layer too.
const mostLayers = 33

// LayerLayout is one layer of a Layout.
type LayerLayout struct {
	Nodes, FeatureInputs, HiddenInputs int32
	Floats, Halves, Sums               int32 // where its parts start
	In, Out                            int32 // where its hidden inputs and its activations start
}

// The tensor cores multiply squares of this side. The features and biases take two squares.
const (
	square         = 16
	featureColumns = 2 * square
)

func wholeSquares(n int) int32 { return int32((n + square - 1) / square * square) }

// Layout describes the network. Its layers take turns in two lists of activations, unless it is to learn.
func (n *Network) Layout(learning bool) *Layout {
	l := &Layout{Layers: int32(len(n.layers)), Features: int32(n.shape.Features)}
	var in int32
	for i, packed := range n.layers {
		out := l.Activations
		hidden := packed.Inputs - packed.featureInputs
		if !learning {
			out = int32(i % 2 * roundUpTo4(slices.Max(n.shape.Hidden)))
		}
		l.Layer[i] = LayerLayout{int32(packed.Nodes), int32(packed.featureInputs), int32(hidden), l.Floats, l.Halves, l.Sums, in, out}
		l.Floats += int32(len(packed.weights))
		l.Sums += int32(packed.gradientSize())
		l.Halves += wholeSquares(packed.Nodes) * (featureColumns + wholeSquares(hidden))
		in = out
		l.Activations = max(l.Activations, out+int32(roundUpTo4(packed.Nodes)))
	}
	for i, output := range n.outputs {
		l.Scale[i], l.Offset[i] = output.scale, output.offset
	}
	return l
}

// AppendWeights appends the packed weights of all layers.
func (n *Network) AppendWeights(weights []float32) []float32 {
	for i := range n.layers {
		weights = append(weights, n.layers[i].weights...)
	}
	return weights
}

// Axes gives the low end, high end and steps per dex of the mass axis, and then of the sSFR axis.
func (g *Grid) Axes() [6]float32 {
	mass, ssfr := g.axes.mass, g.axes.ssfr
	return [6]float32{mass.low, mass.high, mass.scale, ssfr.low, ssfr.high, ssfr.scale}
}
