package fit

import (
	"os"
	"testing"

	"galaxynet/src/checkpoint"
	"galaxynet/src/testkit"
)

// The file is from `fit Layers=2 Features=Halo_mass TrainEpochs=1 SwarmParticles=3`, after two steps.
// Every later release must read all of it.
func TestCheckpointOfFormatOneOpensWhole(t *testing.T) {
	const path, parameters = "testdata/format1.checkpoint", 12
	file := testkit.Must(checkpoint.Decode[state](path, testkit.Must(os.ReadFile(path))))
	training, search, swarm := file.State.Training, file.State.Search, file.State.Search.Swarm
	for i, n := range []int{
		len(training.Parameters), len(training.Mean), len(training.MeanSquare), len(training.Best), len(search.Best), len(search.Anchor),
		len(swarm.Positions[2]), len(swarm.BestPositions[2]), len(swarm.Velocities[2]),
	} {
		if n != parameters {
			t.Errorf("list %d has %d numbers", i, n)
		}
	}
	if file.Settings["Layers"] != "2" || training.Epochs != 1 || training.BestEpoch != 1 || training.Steps == 0 || training.LeastError == 0 ||
		len(search.History) != 2 ||
		len(swarm.BestLosses) != 3 || swarm.Step != 2 || swarm.Steps != 60 || swarm.Key == 0 || swarm.MeanLoss == 0 || swarm.MeanChange == 0 {
		t.Errorf("%+v\n%+v", file.State, swarm)
	}
}
