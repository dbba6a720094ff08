package optimiser

import (
	"errors"
	"slices"
	"testing"

	"galaxynet/src/fitting/loss"
	obs "galaxynet/src/fitting/observations"
	"galaxynet/src/fitting/shard"
	"galaxynet/src/formats/params"
	"galaxynet/src/machine/device"
	"galaxynet/src/machine/mpi"
	"galaxynet/src/machine/threads"
	"galaxynet/src/testkit"
	"galaxynet/src/testkit/haloes"
)

func TestEveryOptimiserFitsWithoutACommandAndResumes(t *testing.T) {
	keys, pool, start := params.Defaults(), threads.NewPool(1), haloes.Model()
	sources := haloes.Open(testkit.Data(t, "box/emerge/galaxies.S[12]8.h5"))
	snapshots := testkit.Must(shard.Load(mpi.Self, pool, sources, shard.Needs{Model: start, Sampling: true}))
	set := testkit.Must(obs.Read(params.Observations{SMFfileName: testkit.Observations(t).SMFfileName}, 0.6777))
	set.AddGlobalErrors(keys.Loss)
	keys.GradientSteps, keys.SwarmSteps, keys.SwarmParticles = 3, 3, 10
	for name := range optimisers {
		keys.Optimiser = name
		newPlan := func() *Plan {
			cells := testkit.Must(loss.NewCells(set, keys.Loss, snapshots))
			return NewPlan(Problem{mpi.Self, device.CPU(pool), keys.Optimisation, keys.Scatter, 1, snapshots, cells, start})
		}
		plan := newPlan()
		whole := testkit.Must(plan.Run(new(State), func(int, string) error { return nil }))
		before, after := plan.problem.Cells.Score(plan.StartValues).Total(), plan.problem.Cells.Score(whole.Values).Total()
		if !(after < before/2) || !whole.Model.Capped || start.Capped {
			t.Errorf("%s: from %g to %g", name, before, after)
		}

		state, stop := new(State), errors.New("stop")
		if _, err := newPlan().Run(state, func(int, string) error { return stop }); !errors.Is(err, stop) {
			t.Fatal(name, err)
		}
		if resumed := testkit.Must(newPlan().Run(state, func(int, string) error { return nil })); !slices.Equal(resumed.Best, whole.Best) {
			t.Errorf("%s ends elsewhere after a stop", name)
		}
	}
}
