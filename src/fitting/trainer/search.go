package trainer

import (
	"bytes"
	"cmp"
	"encoding/gob"
	"fmt"
	"slices"

	"galaxynet/kernels"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/machine/device"
	"galaxynet/src/machine/mpi"
	"galaxynet/src/machine/threads"
	"galaxynet/src/numerics/adam"
)

// SearchState is a search after a whole number of epochs, as checkpoints hold it.
type SearchState struct {
	Epochs     int
	Candidates []adam.State
}

// Architecture is an untrained model, with its value of the key Layers.
type Architecture struct {
	Layers string
	Model  *network.Model
}

// Candidate is one network of a search.
type Candidate struct {
	Layers string
	*adam.Trainer
}

// Search trains several networks side by side. Each learns exactly as it would with a Trainer.
type Search struct {
	Candidates []Candidate

	world mpi.Comm
	pool  *threads.Pool // whose threads take a candidate each
	state *SearchState
}

// NewSearch takes one or more architectures with the same features. It goes on from a state, which is all zero at first.
// Every rank calls it, and then Epoch until it is Finished.
func NewSearch(setup Setup, architectures []Architecture, state *SearchState) (*Search, error) {
	examples, err := newExamples(setup, architectures[0].Model)
	if err != nil {
		return nil, err
	}
	examples.replicate()
	if state.Epochs == 0 {
		state.Candidates = make([]adam.State, len(architectures))
	}

	// Threads that have a network each never wait for one another, which pays if over half of them get one.
	// A GPU takes the networks one by one.
	onCPU := setup.Device.Name() == kernels.Name()
	threadEach := onCPU && 2*len(architectures) > setup.World.Size*setup.Device.Pool().Size()
	s := &Search{world: setup.World, pool: threads.NewPool(1), state: state}
	if threadEach {
		s.pool = setup.Device.Pool()
	}
	for i, a := range architectures {
		own := setup.Device
		if threadEach {
			own = device.CPU(threads.NewPool(1))
		}
		optimiser, _ := examples.optimiser(own, a.Model, &state.Candidates[i])
		s.Candidates = append(s.Candidates, Candidate{a.Layers, optimiser})
	}
	return s, nil
}

func bySize(a, b Candidate) int { return cmp.Compare(len(a.Parameters), len(b.Parameters)) }

func byError(a, b Candidate) int { return cmp.Compare(a.LeastError, b.LeastError) }

// running lists the candidates that still learn, the largest first, so that no thread is left with a long task at the end.
func (s *Search) running() []Candidate {
	running := slices.DeleteFunc(slices.Clone(s.Candidates), Candidate.Finished)
	slices.SortStableFunc(running, func(a, b Candidate) int { return bySize(b, a) })
	return running
}

// Finished reports whether all candidates are.
func (s *Search) Finished() bool { return len(s.running()) == 0 }

// Epoch takes each candidate through one more. After it, every rank knows all their states.
func (s *Search) Epoch() error {
	running := s.running()
	states := s.world.Spread(s.pool, len(running), func(_, i int) []byte {
		running[i].Epoch()
		var encoded bytes.Buffer
		_ = gob.NewEncoder(&encoded).Encode(running[i].State) // numbers always encode
		return encoded.Bytes()
	})
	for i, encoded := range states {
		var state adam.State
		if err := gob.NewDecoder(bytes.NewReader(encoded)).Decode(&state); err != nil {
			return fmt.Errorf("the state of %s: %w", running[i].Layers, err)
		}
		*running[i].State = state
	}
	s.state.Epochs++
	return nil
}

// Best has the least validation error so far.
func (s *Search) Best() Candidate { return slices.MinFunc(s.Candidates, byError) }

// Choose takes, as the paper does, the smallest network whose error is at most 1 + tolerance times the least.
func (s *Search) Choose(tolerance float64) (Candidate, error) {
	least := s.Best().LeastError
	if err := checkLearnt(least); err != nil {
		return Candidate{}, err
	}
	adequate := slices.DeleteFunc(slices.Clone(s.Candidates), func(c Candidate) bool { return c.LeastError > least*(1+tolerance) })
	return slices.MinFunc(adequate, func(a, b Candidate) int { return cmp.Or(bySize(a, b), byError(a, b)) }), nil
}
