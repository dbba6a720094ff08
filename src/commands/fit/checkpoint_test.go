package fit

import (
	"os"
	"testing"

	"galaxynet/src/commands/job/checkpoint"
	"galaxynet/src/fitting/optimiser"
	"galaxynet/src/testkit"
)

// The file is from `fit Layers=2 Features=Halo_mass TrainEpochs=1 SwarmParticles=3`, after two steps.
// Every later release must read all of it.
func TestCheckpointOfFormatOneOpensWhole(t *testing.T) {
	const path, parameters = "testdata/format1.checkpoint", 12
	file := testkit.Must(checkpoint.Decode[optimiser.State](path, testkit.Must(os.ReadFile(path))))
	training, search, swarm := file.State.Training, file.State.Search, file.State.Search.Swarm
	for i, n := range []int{
		len(training.Parameters), len(training.Mean), len(training.MeanSquare), len(training.Best), len(search.Best), len(search.Anchor),
		len(swarm.Positions[2]), len(swarm.BestPositions[2]), len(swarm.Velocities[2]),
	} {
		if n != parameters {
			t.Errorf("list %d has %d numbers", i, n)
		}
	}
	if file.Settings["Layers"] != "2" || training.Epochs != 1 || training.BestEpoch != 1 ||
		training.Steps == 0 || training.LeastError == 0 ||
		len(search.History) != 2 ||
		len(swarm.BestLosses) != 3 || swarm.Step != 2 || swarm.Steps != 60 || swarm.Key == 0 ||
		swarm.MeanLoss == 0 || swarm.MeanChange == 0 {
		t.Errorf("%+v\n%+v", file.State, swarm)
	}
}

// The file is from `fit Layers=2 Features=Halo_mass TrainEpochs=1 GradientSteps=2 Ensemble=2`, after three steps.
func TestCheckpointOfAGradientFitOpensWhole(t *testing.T) {
	const path, parameters = "testdata/format1-gradient.checkpoint", 12
	file := testkit.Must(checkpoint.Decode[optimiser.State](path, testkit.Must(os.ReadFile(path))))
	if file.Settings["Optimiser"] != "gradient" || file.State.StepsDone(2) != 3 {
		t.Fatalf("%+v", file.State)
	}
	descent := file.State.Descent
	for _, o := range []optimiser.Outcome{file.State.Finished[0], descent.Outcome} {
		last := o.History[len(o.History)-1]
		if len(o.Best) != parameters || len(o.Values) == 0 || last.Evaluations != o.Evaluations || o.Evaluations == 0 || !(last.Loss > 0) {
			t.Errorf("%+v", o)
		}
	}
	if len(descent.Current) != parameters || !(descent.Objective > 0) {
		t.Errorf("%+v", descent)
	}
}
