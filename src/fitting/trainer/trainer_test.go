package trainer

import (
	"slices"
	"testing"

	"galaxynet/src/fitting/shard"
	"galaxynet/src/formats/params"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/machine/device"
	"galaxynet/src/machine/mpi"
	"galaxynet/src/machine/threads"
	"galaxynet/src/numerics/adam"
	"galaxynet/src/testkit"
	"galaxynet/src/testkit/haloes"
)

func toySetup(t *testing.T, threadCount int) Setup {
	t.Helper()
	sources, remove := haloes.Toy()
	t.Cleanup(remove)
	keys := params.Defaults().Training
	keys.TrainEpochs = 4
	keys.TrainThinning = 500
	pool := threads.NewPool(threadCount)
	needs := shard.Needs{Model: untrained("2").Model, Labels: true, Sampling: true}
	snapshots := testkit.Must(shard.Load(mpi.Self, pool, sources, needs))
	return Setup{World: mpi.Self, Device: device.CPU(pool), Keys: keys, Seed: 1, Snapshots: snapshots}
}

func untrained(layers string) Architecture {
	return Architecture{layers, testkit.Must(network.New(params.Training{Layers: layers, Features: "Halo_mass"}, schema.HaloFields, 1))}
}

func TestASearchOnThreadsLearnsAsATrainerThatResumesAtEveryEpoch(t *testing.T) {
	search := testkit.Must(NewSearch(toySetup(t, 3), []Architecture{untrained("2"), untrained("8")}, new(SearchState)))
	for !search.Finished() {
		testkit.Check(t, search.Epoch())
	}
	alone := toySetup(t, 1)
	for _, c := range search.Candidates {
		state := new(adam.State)
		for range alone.Keys.TrainEpochs {
			testkit.Must(New(alone, untrained(c.Layers).Model, state)).Epoch()
		}
		if !slices.Equal(state.Best, c.Best) || !slices.Equal(state.History, c.History) {
			t.Errorf("%s: %v alone, but %v in the search", c.Layers, state.History, c.History)
		}
	}
	if testkit.Must(search.Choose(0)) != search.Best() || testkit.Must(search.Choose(1e6)).Layers != "2" {
		t.Error("the choice does not follow the tolerance")
	}
}

func TestTheSplitIsEightyTenTen(t *testing.T) {
	const haloes = 100_000
	var shares [testSet + 1]float64
	for id := range int64(haloes) {
		shares[setOf(1, id)] += 1.0 / haloes
	}
	for set, want := range []float64{0.8, 0.1, 0.1} {
		testkit.Near(t, "share", shares[set], want, 0.005)
	}
}

func TestThinningThatLeavesTooFewIsRefused(t *testing.T) {
	setup := toySetup(t, 1)
	setup.Keys.TrainThinning = 1
	_, err := New(setup, untrained("2").Model, new(adam.State))
	testkit.Refused(t, err, "TrainThinning is 1", "too few")
}
