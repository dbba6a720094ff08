package kernels

import "math"

// Adam's constants, as in Keras.
const (
	beta1   = 0.9
	beta2   = 0.999
	epsilon = 1e-7
)

// Adam takes its step-th step, from 1, against a gradient that is a sum of some terms.
//
//	mean       = beta1 mean + (1 - beta1) g
//	meanSquare = beta2 meanSquare + (1 - beta2) g^2
//	parameter -= learningRate sqrt(1 - beta2^step) / (1 - beta1^step) mean / (sqrt(meanSquare) + epsilon)
//
// with g = gradient / terms. mean and meanSquare are the gradient's running moments.
// All instruction sets give the same bits.
func Adam(parameters, gradient []float64, mean, meanSquare []float32, step, terms int, learningRate float64) {
	rate := float32(learningRate * math.Sqrt(1-math.Pow(beta2, float64(step))) / (1 - math.Pow(beta1, float64(step))))
	const lanes = 8
	n := len(parameters) / lanes * lanes
	if n > 0 {
		active.adam(parameters[:n], gradient[:n], mean[:n], meanSquare[:n], rate, 1/float32(terms))
	}
	adamGo(parameters[n:], gradient[n:], mean[n:], meanSquare[n:], rate, 1/float32(terms))
}

// adamGo updates every parameter. The vector form takes a multiple of eight.
func adamGo(parameters, gradient []float64, mean, meanSquare []float32, rate, perTerm float32) {
	for i := range parameters {
		g := float32(gradient[i])*perTerm + 1e-15 // keeps the means of a dead weight from becoming denormal, which is slow
		m := beta1*mean[i] + (1-beta1)*g
		square := beta2*meanSquare[i] + (1-beta2)*g*g
		mean[i], meanSquare[i] = m, square
		parameters[i] -= float64(rate * m / (float32(math.Sqrt(float64(square))) + epsilon))
	}
}
