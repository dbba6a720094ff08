package haloes

import (
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"galaxynet/kernels"
	"galaxynet/src/formats/params"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/testkit"
)

// Model is a small network that needs no training. Its galaxies grow with their haloes' peak mass,
// and have sSFRs on both sides of the quenching threshold.
func Model() *network.Model {
	m := testkit.Must(network.New(params.Training{Layers: "5+3"}, schema.HaloFields, 1))
	last := m.Layers()[2]
	floats.Scale(0.02, last.Weights[0])
	floats.Scale(0.02, last.Weights[1])
	last.Weights[0][1], last.Bias[0] = 0.9, 0.25
	last.Weights[1][1], last.Weights[1][2], last.Bias[1] = 0.3, 0.3, 0.33
	return m
}

// CheckGradient compares a function's gradient with finite differences, along itself and along random
// directions. It returns the function's value for the model.
func CheckGradient(t *testing.T, name string, m *network.Model, tolerance float64,
	function func(network *kernels.Network, sums []float64) float64) float64 {
	t.Helper()
	const step = 2e-4
	packed, sums, gradient := m.Pack(), kernels.NewGradient(m.Shape).Sums, make([]float64, len(m.Parameters))
	value := function(packed, sums)
	packed.Unpack(gradient, sums)
	length, random := floats.Norm(gradient, 2), rand.New(rand.NewPCG(1, 2))
	direction := floats.ScaleTo(make([]float64, len(gradient)), 1/length, gradient)
	for range 4 {
		at := func(distance float64) float64 {
			packed.SetParameters(floats.AddScaledTo(make([]float64, len(gradient)), m.Parameters, distance, direction))
			return function(packed, sums)
		}
		testkit.Near(t, name+": slope over the gradient's length", floats.Dot(gradient, direction)/length,
			(at(step)-at(-step))/(2*step)/length, tolerance)
		for i := range direction {
			direction[i] = random.NormFloat64()
		}
		floats.Scale(2/floats.Norm(direction, 2), direction)
	}
	return value
}
