// Package random makes random numbers that follow from a seed, a purpose and an ID, and so never
// from the rank or thread that asks.
package random

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/spatial/r3"
)

// Purpose keeps the draws for different uses independent. Results depend on these numbers, so
// new ones go at the end.
type Purpose uint64

// The purposes.
const (
	ObservedMass Purpose = iota + 1
	ObservedSFR
	Thinning
	TrainingSplit
	TrainingOrder
	InitialWeights
	Swarm
	MockField
	MockHalo
	Orbit
	Refit
	Folds
	Forest
	Inference
	Survey
)

// Key selects one sequence of draws.
type Key uint64

// NewKey is the sequence for one purpose.
func NewKey(seed int64, purpose Purpose) Key { return Key(0).With(seed).With(int64(purpose)) }

// With is the sequence for one ID within k. It is also that ID's 64 random bits: the output
// function of SplitMix64 (Steele, Lea and Flood 2014).
func (k Key) With(id int64) Key {
	x := uint64(k) + (uint64(id)+1)*0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return Key(x ^ x>>31)
}

// AtRedshift is the sequence for one snapshot within k.
func (k Key) AtRedshift(z float64) Key { return k.With(int64(1000 * z)) }

// Uniform is the ID's draw from (0, 1).
func (k Key) Uniform(id int64) float64 {
	const bits = 52 // of the fraction of a float64
	return (float64(int64(k.With(id)>>(64-bits))) + 0.5) / (1 << bits)
}

// Normal is the ID's draw from the standard normal distribution.
func (k Key) Normal(id int64) float64 {
	u := k.Uniform(id)
	step := int(u * quantileSteps)
	if step < tailSteps || step >= quantileSteps-tailSteps {
		return quantile(u)
	}
	return quantiles[step] + (u*quantileSteps-float64(step))*(quantiles[step+1]-quantiles[step])
}

func quantile(u float64) float64 { return math.Sqrt2 * math.Erfinv(2*u-1) }

// Outside the tails, interpolation gives the quantile to 5e-5 without a call to Erfinv.
const quantileSteps, tailSteps = 2048, 32

var quantiles = func() (table [quantileSteps]float64) {
	for i := range table {
		table[i] = quantile(float64(i) / quantileSteps)
	}
	return table
}()

// Stream is a generator for as many draws as one ID needs.
func (k Key) Stream(id int64) *rand.Rand { return rand.New(rand.NewPCG(uint64(k), uint64(k.With(id)))) }

// Direction draws a unit vector, isotropically.
func Direction(stream *rand.Rand) r3.Vec {
	height := 2*stream.Float64() - 1
	sin, cos := math.Sincos(2 * math.Pi * stream.Float64())
	across := math.Sqrt(1 - height*height)
	return r3.Vec{X: across * cos, Y: across * sin, Z: height}
}
