package trainer_test

import (
	"fmt"

	"galaxynet/src/fitting/shard"
	"galaxynet/src/fitting/trainer"
	"galaxynet/src/formats/params"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/machine/device"
	"galaxynet/src/machine/mpi"
	"galaxynet/src/machine/threads"
	"galaxynet/src/numerics/adam"
	"galaxynet/src/testkit"
	"galaxynet/src/testkit/haloes"
)

func Example() {
	sources, remove := haloes.Toy()
	defer remove()
	keys := params.Defaults().Training
	keys.Layers = "8"
	keys.Features = "Halo_mass"
	keys.TrainEpochs = 10
	keys.TrainThinning = 1000
	keys.BatchSize = 128
	model := testkit.Must(network.New(keys, sources[0].Fields, 1))
	pool := threads.NewPool(1)
	snapshots := testkit.Must(shard.Load(mpi.Self, pool, sources, shard.Needs{Model: model, Labels: true, Sampling: true}))

	setup := trainer.Setup{World: mpi.Self, Device: device.CPU(pool), Keys: keys, Seed: 1, Snapshots: snapshots}
	t := testkit.Must(trainer.New(setup, model, new(adam.State)))
	for !t.Finished() {
		t.Epoch()
	}
	errors := testkit.Must(t.Finish())
	fmt.Println("epochs:", t.Epochs)
	fmt.Println("test error below 2%:", errors.Test < 0.02)
	// Output:
	// epochs: 10
	// test error below 2%: true
}
