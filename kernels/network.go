package kernels

import (
	"cmp"
	"math"
	"slices"
)

// SELU's constants (Klambauer et al. 2017).
const (
	seluAlpha  = 1.6732632423543772
	seluLambda = 1.0507009873554805
)

// Affine maps y to Scale*y + Offset.
type Affine struct{ Scale, Offset float64 }

// Network is a set of parameters, packed for the kernels. Any number of threads may evaluate
// it at once, each in its own Workspace.
//
// The kernels work in base 2, which saves two multiplications in every activation: a node's
// sum is z = log2(e) * (Wx + b), and its activation is h = SELU(Wx + b) / (lambda ln 2), that is
// z for z > 0 and otherwise (alpha / ln 2)(2^z - 1). Packing folds these factors into the weights.
type Network struct {
	// Centres, if any, have been taken off the features before they were rounded to float32, which
	// leaves them more digits. SetParameters puts them back through the biases.
	Centres []float64
	// Capped says that the galaxies are held to a Ceiling. That is left to callers of Forward, who know the haloes.
	Capped bool

	shape   Shape
	layers  []packedLayer
	outputs [Outputs]struct{ scale, offset float32 }
}

type packedLayer struct {
	LayerSize
	featureInputs int       // how many of the first inputs are features, not activations
	weights       []float32 // see packedIndex
	transposed    []float32 // from this layer's nodes back to its activation inputs
}

const biasInput = -1

// packedIndex locates a weight. Nodes come in blocks of four, and a block holds its four
// biases and then four weights for each input.
func packedIndex(node, input, inputs int) int {
	return node/4*4*(inputs+1) + 4*(input+1) + node%4
}

func roundUpTo4(n int) int { return (n + 3) &^ 3 }

// The ratio of a packed weight to the parameter that it comes from, by what the weight reads.
const (
	featureFactor    = math.Log2E
	activationFactor = seluLambda
)

// NewNetwork returns a network of zeros, whose outputs pass through the given maps.
func NewNetwork(shape Shape, outputs [Outputs]Affine) *Network {
	n := &Network{shape: shape}
	for i, size := range shape.Layers() {
		l := packedLayer{LayerSize: size}
		if i == 0 || shape.Wide && i == len(shape.Hidden) {
			l.featureInputs = shape.Features
		}
		l.weights = make([]float32, roundUpTo4(l.Nodes)*(l.Inputs+1))
		l.transposed = make([]float32, roundUpTo4(l.Inputs-l.featureInputs)*(l.Nodes+1))
		n.layers = append(n.layers, l)
	}
	for i, output := range outputs {
		n.outputs[i].scale = float32(output.Scale * seluLambda * math.Ln2)
		n.outputs[i].offset = float32(output.Offset)
	}
	return n
}

// Shape is the network's.
func (n *Network) Shape() Shape { return n.shape }

func (n *Network) centres(l *packedLayer) []float64 {
	return n.Centres[:min(len(n.Centres), l.featureInputs)]
}

// SetParameters packs a parameter vector.
func (n *Network) SetParameters(parameters []float64) {
	for i := range n.layers {
		l := &n.layers[i]
		centres := n.centres(l)
		for node := range l.Nodes {
			weights := parameters[node*l.Inputs:][:l.Inputs]
			bias := parameters[l.Nodes*l.Inputs+node]
			for input, centre := range centres {
				bias += weights[input] * centre
			}
			packed := l.weights[packedIndex(node, biasInput, l.Inputs):]
			packed[0] = float32(bias * math.Log2E)
			for input, weight := range weights[:l.featureInputs] {
				packed[4*input+4] = float32(weight * featureFactor)
			}
			packed = packed[4*l.featureInputs:]
			transposed := l.transposed[min(4*node+4, len(l.transposed)):]
			block := uint(4 * (l.Nodes + 1))
			for input, weight := range weights[l.featureInputs:] {
				value := float32(weight * activationFactor)
				packed[4*input+4] = value
				transposed[uint(input)/4*block+uint(input)%4] = value
			}
		}
		parameters = parameters[(l.Inputs+1)*l.Nodes:]
	}
}

// Workspace is one thread's scratch memory, for any network of the shape that it was made for.
type Workspace struct {
	rows    []Row
	in, out []int // each layer's first row of inputs and of activations
	results *[Outputs]Row
}

// NewWorkspace returns a workspace for Forward. Its layers take turns in two buffers, so that
// a tile stays in the first-level cache.
func NewWorkspace(shape Shape) *Workspace {
	widest := roundUpTo4(slices.Max(shape.Hidden))
	return newWorkspace(shape, func(layer int) int { return (len(shape.Hidden) - 1 - layer) % 2 * widest })
}

// newWorkspace lays out the features, then the hidden layers at the given offsets, then the
// outputs. The last hidden layer must have offset 0: a wide layer's inputs are then one run of rows.
func newWorkspace(shape Shape, offset func(layer int) int) *Workspace {
	w := &Workspace{in: []int{0}, results: new([Outputs]Row)}
	end := 0
	for layer, nodes := range shape.Hidden {
		first := shape.Features + offset(layer)
		w.in = append(w.in, first)
		w.out = append(w.out, first)
		end = max(end, first+roundUpTo4(nodes))
	}
	if shape.Wide {
		w.in[len(shape.Hidden)] = 0
	}
	w.out = append(w.out, end)
	w.rows = make([]Row, end+roundUpTo4(cmp.Or(shape.Linear, Outputs)))
	return w
}

// Forward evaluates one tile, given a row for each feature. The result lasts until w is used
// again. Meanwhile the rows of next, which may be empty, are fetched from memory.
func (n *Network) Forward(w *Workspace, features, next []Row) *[Outputs]Row {
	n.activate(w, features, next, len(n.layers))
	for i, output := range &n.outputs {
		active.affine(&w.results[i], &w.rows[w.out[len(n.layers)-1]+i], output.scale, output.offset)
	}
	return w.results
}

// MostLinear is the most nodes that a linear layer may have.
const MostLinear = 64

// unitSlopes are activations of slope 1, with which the backward kernel is a plain product.
var unitSlopes [MostLinear]Row

// ForwardLinear is Forward for a shape with a linear last layer. Its results are log2(e) (Wx + b).
func (n *Network) ForwardLinear(w *Workspace, features []Row) []Row {
	last := len(n.layers) - 1
	n.activate(w, features, nil, last)
	l := &n.layers[last]
	out := w.rows[w.out[last]:][:roundUpTo4(l.Nodes)]
	active.backward(out, w.rows[w.in[last]:][:l.Inputs], l.weights, unitSlopes[:len(out)])
	return out[:l.Nodes]
}

// activate evaluates the first layers.
func (n *Network) activate(w *Workspace, features, next []Row, layers int) {
	copy(w.rows, features[:n.shape.Features])
	for i := range layers {
		for row := i; row < len(next); row += len(n.layers) {
			active.prefetch(&next[row][0])
		}
		l := &n.layers[i]
		active.forward(w.rows[w.out[i]:][:roundUpTo4(l.Nodes)], w.rows[w.in[i]:][:l.Inputs], l.weights, l.Nodes)
	}
}
