// Package device runs whole passes over haloes or pairs, on a rank's threads or on its GPU. It is
// the one way in which science code reaches either.
package device

import (
	"galaxynet/kernels"
	"galaxynet/src/machine/threads"
)

// Precision is the least that a result may have.
type Precision int

// The precisions. A CPU always works in Single.
const (
	Single Precision = iota
	Half             // inputs and weights in 16 bits, with sums in 32: for searching only
)

// Device is a CPU or a GPU. Its results do not depend on how the work is divided. A GPU that fails
// panics with a Fault. cgo demands that no slice passed here lies inside a struct with pointers.
type Device interface {
	// Name names the kernels in use.
	Name() string
	Pool() *threads.Pool

	// Forward evaluates whole tiles of features, and fills in a tile of outputs for each.
	Forward(network *kernels.Network, precision Precision, outputs [][kernels.Outputs]kernels.Row, features []kernels.Row)
	// Learn adds the gradient of the weighted absolute error to sums, which are as in kernels.Gradient.
	// A tile of the batch is empty, or has rows of features, labels and weights. next is the batch to come.
	Learn(network *kernels.Network, sums []float64, batch, next [][]kernels.Row)
	// Backward adds the gradient of any loss to sums, given its derivatives with respect to Forward's outputs.
	Backward(network *kernels.Network, sums []float64, derivatives [][kernels.Outputs]kernels.Row, features []kernels.Row)
	// NewCensus takes hold of some haloes. If spread, each network goes to one thread.
	NewCensus(populations []Population, spread bool) Census
	// CountPairs starts a count between two lists of leaves.
	CountPairs(a, b []kernels.Leaf, metric *kernels.Metric) PairCount
}

// Fault is a failure of the GPU.
type Fault struct{ error }

// Population is the haloes of one snapshot.
type Population struct {
	Haloes  int
	Tiles   []kernels.Row // of features; or of log mass and log SFR, for a CPU without a network
	Weights []int32       // nil if each halo counts once
	NewGrid func() *kernels.Grid
	Ceiling kernels.Ceiling // for networks that are capped
	// At most one population has samples. A galaxy joins those that hold its log mass plus its error.
	Samples    []Sample
	MassErrors []float32
}

// Sample is the observed log masses in [Low, High).
type Sample struct{ Low, High float64 }

// Holds reports whether a galaxy belongs to the sample.
func (s Sample) Holds(observedLogMass float32) bool {
	return float64(observedLogMass) >= s.Low && float64(observedLogMass) < s.High
}

// Tally is the galaxies that one network makes.
type Tally struct {
	Grids   []*kernels.Grid // by population
	Members [][]int32       // by sample: its haloes, in any order
	Failed  bool            // an output was not finite
}

func newTally(populations []Population) *Tally {
	t := new(Tally)
	for _, p := range populations {
		t.Grids = append(t.Grids, p.NewGrid())
		t.Members = append(t.Members, make([][]int32, len(p.Samples))...)
	}
	return t
}

// Census counts the galaxies of networks of one shape. Of those that it takes at once, all or none are capped.
type Census interface {
	// Take passes each network's tally to visit, which must leave its grids empty. Unless the census
	// is spread, that happens in order and on the caller's goroutine.
	Take(networks []*kernels.Network, precision Precision, visit func(thread, network int, tally *Tally))
	// Close lets go of the haloes.
	Close()
}

// PairCount is a count in progress.
type PairCount interface {
	// TaskLeaves is the most leaves that a task may have on each side.
	TaskLeaves() int32
	// Add may be called by all threads of the pool at once.
	Add(thread int, tasks []kernels.PairTask)
	// Finish adds the count to a histogram of kernels.Metric.
	Finish(histogram []int64)
}
