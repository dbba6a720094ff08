package kernels

// Layout describes a packed Network to the CUDA kernels; cuda/network.cuh has its twin.
type Layout struct {
	Layers, Features     int32
	Floats, Halves, Sums int32 // the lengths of its packed weights, their copy in half precision, and its gradient
	Columns              int32 // the length of a halo's row of activations, in half precision
	Scale, Offset        [Outputs]float32
	Layer                [33]LayerLayout
}

// LayerLayout is one layer of a Layout.
type LayerLayout struct {
	Nodes, FeatureInputs, HiddenInputs int32
	Floats, Halves, Sums               int32 // where its parts start
	In, Out                            int32 // its first columns of hidden inputs and of activations
}

// The tensor cores multiply squares of this side. The features take two squares, as three parts.
const (
	square         = 16
	featureColumns = 2 * square
	widestLayer    = 64
)

func wholeSquares(n int) int32 { return int32((n + square - 1) / square * square) }

// Layout describes the network. If it is to learn, a row keeps all its activations, and ends
// with room for two layers' derivatives.
func (n *Network) Layout(learning bool) *Layout {
	l := &Layout{Layers: int32(len(n.layers)), Features: int32(n.shape.Features)}
	var widest, in int32
	for _, nodes := range n.shape.Hidden {
		widest = max(widest, wholeSquares(nodes))
	}
	l.Columns = featureColumns
	for i, packed := range n.layers {
		out, hidden := l.Columns, packed.Inputs-packed.featureInputs
		if !learning {
			out = featureColumns + int32(i%2)*widest
		}
		l.Layer[i] = LayerLayout{int32(packed.Nodes), int32(packed.featureInputs), int32(hidden), l.Floats, l.Halves, l.Sums, in, out}
		l.Floats, l.Sums = l.Floats+int32(len(packed.weights)), l.Sums+int32(packed.gradientSize())
		l.Halves += wholeSquares(packed.Nodes) * (int32(min(packed.featureInputs, 1))*featureColumns + wholeSquares(hidden))
		in, l.Columns = out, max(l.Columns, out+wholeSquares(packed.Nodes))
	}
	if learning {
		l.Columns += 2 * widestLayer
	}
	l.Columns += 8 // which puts the rows in different banks of shared memory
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
