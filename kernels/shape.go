package kernels

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
)

// Outputs is the number of nodes in the last layer.
const Outputs = 2

// Shape is a stack of dense layers, each followed by SELU.
type Shape struct {
	Features int
	Hidden   []int // nodes in each hidden layer
	Wide     bool  // the last layer reads the features, then the last hidden layer
	Linear   int   // if not 0, the last layer has this many nodes and no SELU
}

// LayerSize is the size of one layer. In a parameter vector the layers follow one another,
// each as its weights, a row per node, and then its biases.
type LayerSize struct{ Inputs, Nodes int }

// Layers lists the hidden layers and the output layer.
func (s Shape) Layers() []LayerSize {
	var layers []LayerSize
	inputs := s.Features
	for _, nodes := range s.Hidden {
		layers = append(layers, LayerSize{inputs, nodes})
		inputs = nodes
	}
	if s.Wide {
		inputs += s.Features
	}
	return append(layers, LayerSize{inputs, cmp.Or(s.Linear, Outputs)})
}

// Equal reports whether two shapes are the same.
func (s Shape) Equal(other Shape) bool {
	return s.Features == other.Features && s.Wide == other.Wide && s.Linear == other.Linear && slices.Equal(s.Hidden, other.Hidden)
}

// Parameters counts the weights and biases.
func (s Shape) Parameters() int {
	count := 0
	for _, l := range s.Layers() {
		count += (l.Inputs + 1) * l.Nodes
	}
	return count
}

// Initial is a parameter vector with LeCun's normal initialisation.
func (s Shape) Initial(random *rand.Rand) (parameters []float64) {
	for _, l := range s.Layers() {
		for range l.Inputs * l.Nodes {
			parameters = append(parameters, random.NormFloat64()/math.Sqrt(float64(l.Inputs)))
		}
		parameters = append(parameters, make([]float64, l.Nodes)...)
	}
	return parameters
}
