package trainer

import (
	"math"

	"galaxynet/src/galaxies/network"
	"galaxynet/src/machine/mpi"
)

// standardisation centres each input and gives it a spread near 1. The scaled features fill
// only a small part of [0.01, 1], which slows learning severalfold.
type standardisation struct{ centre, spread []float64 }

// standardise rescales the examples in place, by the extremes of the training set.
func standardise(world mpi.Comm, streams [testSet][]*stream, features int) standardisation {
	const leastSpread = 0.01
	s := standardisation{make([]float64, features), make([]float64, features)}
	for feature := range features {
		least, greatest := float32(1), float32(-1)
		for _, examples := range streams[trainingSet] {
			for i := range examples.examples {
				least, greatest = min(least, *examples.At(i, feature)), max(greatest, *examples.At(i, feature))
			}
		}
		low, high := world.Extremes(float64(least), float64(greatest))
		s.centre[feature] = (low + high) / 2
		s.spread[feature] = (high - low) / math.Sqrt(12) // that of a uniform distribution
		if s.spread[feature] < leastSpread {
			s.spread[feature] = 1 // a constant input, whose weights nothing will train
		}
		for _, set := range streams {
			for _, examples := range set {
				for i := range examples.examples {
					x := examples.At(i, feature)
					*x = float32((float64(*x) - s.centre[feature]) / s.spread[feature])
				}
			}
		}
	}
	return s
}

// fold moves the standardisation into the weights that read the features.
func (s standardisation) fold(model *network.Model) {
	layers := model.Layers()
	encoded := model.Centres()
	readers := layers[:1:1]
	if model.Shape.Wide {
		readers = append(readers, layers[len(layers)-1])
	}
	for _, layer := range readers {
		for node, weights := range layer.Weights {
			for feature := range s.centre {
				weights[feature] /= s.spread[feature]
				layer.Bias[node] -= weights[feature] * (s.centre[feature] + encoded[feature])
			}
		}
	}
}
