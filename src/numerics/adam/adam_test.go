package adam

import (
	"slices"
	"testing"

	"galaxynet/kernels"
	"galaxynet/src/testkit"
	"galaxynet/src/testkit/haloes"
)

// scripted has a constant gradient, and validation errors that are set beforehand.
type scripted struct {
	errors []float64
	epoch  int
}

func (s *scripted) Shuffle(epoch int) { s.epoch = epoch }

func (*scripted) Gradient(_ *kernels.Network, sums []float64, _ int) {
	for i := range sums {
		sums[i] += 1 << 20
	}
}

func (s *scripted) Errors(*kernels.Network) (training, validation float64) {
	return 0, s.errors[s.epoch]
}

func TestPatienceEndsTrainingAndTheBestParametersAreKept(t *testing.T) {
	model := haloes.Model()
	course := Schedule{MostEpochs: 10, Patience: 2, StepsPerEpoch: 1, Terms: 1, Rate: 0.01}
	trainer := NewTrainer(course, &scripted{errors: []float64{3, 1, 2, 1, 0}}, model.Pack(), model.Parameters, new(State))
	var byEpoch [][]float64
	for !trainer.Finished() {
		trainer.Epoch()
		byEpoch = append(byEpoch, slices.Clone(trainer.Parameters))
	}
	if trainer.Epochs != 4 || trainer.BestEpoch != 2 || !slices.Equal(trainer.Best, byEpoch[1]) || slices.Equal(byEpoch[1], byEpoch[3]) {
		t.Errorf("%d epochs, of which number %d is the best", trainer.Epochs, trainer.BestEpoch)
	}
}

func TestTheCosineRateWarmsUpAndFallsToZero(t *testing.T) {
	trainer := Trainer{Schedule: Schedule{MostEpochs: 1, StepsPerEpoch: 100, Rate: 2, Cosine: true}, State: new(State)}
	for step, want := range map[int]float64{0: 1, 49: 1, 99: 0} {
		testkit.Near(t, "rate", trainer.rate(step), want, 1e-12)
	}
}
