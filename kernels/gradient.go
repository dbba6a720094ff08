package kernels

import (
	"math"
	"slices"
)

// gradientUnit is the step to which each tile's gradient is rounded. Whole numbers add exactly
// in a float64, so the total does not depend on how tiles are shared among threads and ranks.
const gradientUnit = 1.0 / (1 << 24)

// Gradient is a workspace that keeps every activation, and sums gradients over tiles.
type Gradient struct {
	*Workspace
	// Sums are whole numbers in the kernels' own layout. Add those of several Gradients
	// together before calling Network.Unpack.
	Sums   []float64
	deltas [2][]Row
}

func (l LayerSize) gradientSize() int { return roundUpTo4(l.Nodes) * (roundUpTo4(l.Inputs) + 1) }

// NewGradient returns a zero gradient for networks of one shape.
func NewGradient(shape Shape) *Gradient {
	g := &Gradient{Workspace: newWorkspace(shape, func(layer int) int {
		offset := 0
		for _, nodes := range shape.Hidden[layer+1:] {
			offset += roundUpTo4(nodes)
		}
		return offset
	})}
	size := 0
	for _, l := range shape.Layers() {
		size += l.gradientSize()
	}
	g.Sums = make([]float64, size)
	for i := range g.deltas {
		g.deltas[i] = make([]Row, roundUpTo4(max(slices.Max(shape.Hidden), shape.Linear)))
	}
	return g
}

// Backward adds to g the gradient of a loss, given its derivatives with respect to the results
// of the last Forward in g.Workspace. Derivatives should be of order 1; the sum is kept to 6e-8.
func (n *Network) Backward(g *Gradient, derivatives *[Outputs]Row) {
	last := len(n.layers) - 1
	for output := range derivatives {
		scale := n.outputs[output].scale / gradientUnit
		h := &g.rows[g.out[last]+output]
		from, to := &derivatives[output], &g.deltas[0][output]
		for i := range to {
			to[i] = from[i] * scale * slope(h[i])
		}
	}
	n.propagate(g)
}

// BackwardLinear is Backward for the results of ForwardLinear.
func (n *Network) BackwardLinear(g *Gradient, derivatives []Row) {
	for output := range n.shape.Linear {
		active.affine(&g.deltas[0][output], &derivatives[output], 1/gradientUnit, 0)
	}
	n.propagate(g)
}

// propagate takes the last layer's deltas back through the network.
func (n *Network) propagate(g *Gradient) {
	delta := g.deltas[0]
	before := g.deltas[1]
	end := len(g.Sums)
	for i := len(n.layers) - 1; i >= 0; i-- {
		l := &n.layers[i]
		start := end - l.gradientSize()
		// Rows that only fill up a block of four hold leftovers, whose sums Unpack passes over.
		active.gradient(g.Sums[start:end], delta[:roundUpTo4(l.Nodes)], g.rows[g.in[i]:][:roundUpTo4(l.Inputs)])
		if i > 0 {
			nodes := roundUpTo4(n.layers[i-1].Nodes)
			active.backward(before[:nodes], delta[:l.Nodes], l.transposed, g.rows[g.out[i-1]:][:nodes])
			delta, before = before, delta
		}
		end = start
	}
}

// Settle rounds an unpacked gradient whose sums may have outgrown a float64's whole numbers, as those of a wild
// network do. Their last bits then depend on the order of the tiles, so only 16 are kept, which is enough to turn a search back.
func Settle(gradient []float64) {
	const surelyExact, keptBits = (1 << 46) * gradientUnit, 16
	greatest := max(slices.Max(gradient), -slices.Min(gradient))
	if !(surelyExact < greatest && greatest < math.Inf(1)) {
		return
	}
	_, exponent := math.Frexp(greatest)
	step := math.Ldexp(1, exponent-keptBits)
	for i, slope := range gradient {
		gradient[i] = math.Round(slope/step) * step
	}
}

// Unpack turns a Gradient's sums into derivatives with respect to the parameter vector.
func (n *Network) Unpack(gradient, sums []float64) {
	for i := range n.layers {
		l := &n.layers[i]
		centres := n.centres(l)
		for node := range l.Nodes {
			ofWeights := gradient[node*l.Inputs:][:l.Inputs]
			packed := sums[packedIndex(node, biasInput, roundUpTo4(l.Inputs)):]
			for input := range ofWeights[:l.featureInputs] {
				ofWeights[input] = packed[4*input+4] * (featureFactor * gradientUnit)
			}
			for input := l.featureInputs; input < len(ofWeights); input++ {
				ofWeights[input] = packed[4*input+4] * (activationFactor * gradientUnit)
			}
			ofBias := packed[0] * (math.Log2E * gradientUnit)
			gradient[l.Nodes*l.Inputs+node] = ofBias
			for input, centre := range centres {
				ofWeights[input] += ofBias * centre
			}
		}
		gradient, sums = gradient[(l.Inputs+1)*l.Nodes:], sums[l.gradientSize():]
	}
}
