package ratio

import (
	"math"
	"math/rand/v2"
	"testing"

	"galaxynet/src/machine/mpi"
	"galaxynet/src/machine/threads"
	"galaxynet/src/testkit"
)

// With no epochs the densities stay Gaussian, and x = |z| + noise tells them nothing. Only the
// contrastive loss can then find the two modes.
func TestTheCorrectionLearnsWhatTheDensitiesMiss(t *testing.T) {
	const noise, observed = 0.2, 1.2
	random := rand.New(rand.NewPCG(1, 2))
	var simulations []Simulation
	for i := range 10000 {
		z := random.NormFloat64()
		x := math.Abs(z) + noise*random.NormFloat64()
		simulations = append(simulations, Simulation{Z: []float32{float32(z)}, X: []float32{float32(x)}, Fold: i % 10})
	}
	settings := Settings{Members: 1, Folds: 10, Hidden: []int{16, 16}, Bounded: []bool{false}}
	training := NewTraining(mpi.Self, threads.NewPool(1), 1, simulations, settings)
	training.LearnDensities(func(int) {})
	e := training.Contrast()
	draws := Draws{Parameters: 1}
	for range 300 {
		draws.Values = e.Draw(0, draws.Values, Simulation{X: []float32{observed}}, random)
	}
	weights, _ := draws.Weights()
	var positive, variance float64
	for i, weight := range weights {
		_, z := draws.Point(i)
		variance += weight * math.Pow(math.Abs(float64(z[0]))-observed/(1+noise*noise), 2)
		if z[0] > 0 {
			positive += weight
		}
	}
	testkit.Near(t, "the share of one mode", positive, 0.5, 0.06)
	testkit.Near(t, "the width of the modes", math.Sqrt(variance), noise/math.Hypot(1, noise), 0.03)
}

func TestResampleKeepsToTheWeights(t *testing.T) {
	counts := map[int]int{}
	for _, pick := range Resample([]float64{0, 0.25, 0, 0.7, 0.05, 0}, 100, rand.New(rand.NewPCG(1, 2))) {
		counts[pick]++
	}
	if len(counts) != 3 || counts[1] != 25 || counts[3] != 70 || counts[4] != 5 {
		t.Error(counts)
	}
}
