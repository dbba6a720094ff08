// Package trainer teaches a network the labels of some haloes, by supervised learning (section 3.2 of the paper).
// The result does not depend on the ranks and threads.
package trainer

import (
	"errors"
	"fmt"
	"math"

	"galaxynet/src/fitting/shard"
	"galaxynet/src/formats/params"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/machine/device"
	"galaxynet/src/machine/mpi"
	"galaxynet/src/numerics/adam"
)

// Setup says where, how and on what networks learn.
type Setup struct {
	World  mpi.Comm
	Device device.Device
	Keys   params.Training
	Seed   int64
	// Snapshots are loaded with the model's features, with Labels and with Sampling.
	Snapshots []*shard.Snapshot
}

// Trainer trains one model. Every rank calls Epoch until it is Finished, and then Finish.
type Trainer struct {
	*adam.Trainer
	objective *objective
	model     *network.Model
}

// New goes on from a state, which is all zero at first. Every rank calls it.
func New(s Setup, model *network.Model, state *adam.State) (*Trainer, error) {
	examples, err := newExamples(s, model)
	if err != nil {
		return nil, err
	}
	t := &Trainer{model: model}
	t.Trainer, t.objective = examples.optimiser(s.Device, model, state)
	return t, nil
}

// Errors are weighted mean absolute errors of the scaled targets, over all haloes of a set. That of an empty set is NaN.
type Errors struct{ Validation, Test float64 }

// Finish gives the model the parameters of the best epoch, unless even those are of no use.
func (t *Trainer) Finish() (Errors, error) {
	if err := checkLearnt(t.LeastError); err != nil {
		return Errors{}, err
	}
	copy(t.model.Parameters, t.Best)
	t.objective.scaling.fold(t.model)
	t.model.TrainedOn = shard.Domain(t.objective.snapshots)

	trained := t.Network()
	trained.Centres = t.model.Centres()
	trained.SetParameters(t.model.Parameters)
	validation := t.objective.errorOfSet(trained, validationSet)
	test := t.objective.errorOfSet(trained, testSet)
	return Errors{validation, test}, nil
}

// worstError is the most that a constant in the middle of the scaled targets' range can miss them by.
const worstError = 0.5

// checkLearnt refuses a network whose least validation error is worse than that.
func checkLearnt(leastError float64) error {
	if math.IsInf(leastError, 0) {
		return errors.New("training diverged: lower LearningRate")
	}
	if leastError > worstError {
		return fmt.Errorf("training learnt nothing: the validation error is %.0f%%, worse than a constant's; "+
			"bring LearningRate, BatchSize, TrainThinning and TrainEpochs nearer to their defaults", 100*leastError)
	}
	return nil
}
