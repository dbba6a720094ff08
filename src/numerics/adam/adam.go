// Package adam trains any network on any loss, epoch by epoch, and keeps its best parameters.
package adam

import (
	"math"
	"slices"

	"galaxynet/kernels"
)

// State is training after a whole number of epochs, as checkpoints hold it.
type State struct {
	Epochs, Steps    int
	Parameters       []float64
	Mean, MeanSquare []float32 // of the gradient
	Best             []float64 // the parameters with the least validation error
	LeastError       float64
	BestEpoch        int
	History          []Record
}

// Record is the errors after one epoch.
type Record struct {
	Epoch                int
	Training, Validation float64
}

// Objective is examples, and a loss on them.
type Objective interface {
	// Shuffle sets the order of an epoch's examples.
	Shuffle(epoch int)
	// Gradient adds that of one step's batch to sums, which are as in kernels.Gradient.
	Gradient(network *kernels.Network, sums []float64, step int)
	// Errors are the mean loss of a sample of the training set, and of the validation set.
	Errors(network *kernels.Network) (training, validation float64)
}

// Schedule says how long and how fast a network learns.
type Schedule struct {
	MostEpochs, Patience int
	StepsPerEpoch        int
	Terms                int // of the loss, in one step
	Rate                 float64
	Cosine               bool // the rate warms up briefly, and then falls to 0
}

// Trainer takes steps of Adam.
type Trainer struct {
	Schedule
	*State
	objective      Objective
	network        *kernels.Network
	sums, gradient []float64
}

// NewTrainer goes on from a state, or from the given parameters if that has no epochs.
func NewTrainer(course Schedule, objective Objective, network *kernels.Network, parameters []float64, state *State) *Trainer {
	n := len(parameters)
	if state.Epochs == 0 {
		*state = State{
			Parameters: slices.Clone(parameters), Mean: make([]float32, n), MeanSquare: make([]float32, n), LeastError: math.Inf(1),
		}
	}
	return &Trainer{course, state, objective, network, kernels.NewGradient(network.Shape()).Sums, make([]float64, n)}
}

// Finished reports whether the last epoch is done, or the validation error has stopped falling.
func (t *Trainer) Finished() bool {
	return t.Epochs >= t.MostEpochs || t.Epochs-t.BestEpoch >= t.Patience
}

// Network is the one that learns.
func (t *Trainer) Network() *kernels.Network { return t.network }

// rate is the learning rate at a step of this epoch. With Cosine, after a share f of all steps it is
//
//	Rate min(f / warmUp, (1 + cos(pi f)) / 2).
func (t *Trainer) rate(step int) float64 {
	const warmUp = 0.02
	if !t.Cosine {
		return t.Rate
	}
	done := float64(t.Epochs*t.StepsPerEpoch+step+1) / float64(t.MostEpochs*t.StepsPerEpoch)
	return t.Rate * min(done/warmUp, (1+math.Cos(math.Pi*done))/2)
}

// Epoch makes one pass over the training set.
func (t *Trainer) Epoch() {
	t.network.SetParameters(t.Parameters)
	t.objective.Shuffle(t.Epochs)
	for step := range t.StepsPerEpoch {
		t.objective.Gradient(t.network, t.sums, step)
		t.network.Unpack(t.gradient, t.sums)
		clear(t.sums)
		t.Steps++
		kernels.Adam(t.Parameters, t.gradient, t.Mean, t.MeanSquare, t.Steps, t.Terms, t.rate(step))
		t.network.SetParameters(t.Parameters)
	}
	t.Epochs++
	t.Validate()
}

// Validate records the errors, and keeps the parameters if they are the best so far.
func (t *Trainer) Validate() {
	t.network.SetParameters(t.Parameters)
	training, validation := t.objective.Errors(t.network)
	t.History = append(t.History, Record{t.Epochs, training, validation})
	if validation < t.LeastError {
		t.LeastError = validation
		t.BestEpoch = t.Epochs
		t.Best = slices.Clone(t.Parameters)
	}
}
