package train

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"galaxynet/kernels"
	"galaxynet/src/device"
	"galaxynet/src/draw"
	"galaxynet/src/mpi"
	"galaxynet/src/network"
	"galaxynet/src/threads"
)

// Adam's constants, as in Keras.
const (
	beta1   = 0.9
	beta2   = 0.999
	epsilon = 1e-7
)

// State is training after a whole number of epochs, as checkpoints hold it.
type State struct {
	Epochs, Steps    int
	Parameters       []float64
	Mean, MeanSquare []float32 // of the gradient
	Best             []float64 // the parameters with the least validation error
	LeastError       float64
	BestEpoch        int
}

// trainer takes steps of Adam on the weighted mean absolute error. Gradients and errors are summed
// as whole numbers, so every rank keeps the same parameters without being sent them.
type trainer struct {
	world     mpi.Comm
	device    device.Device
	pool      *threads.Pool
	model     *network.Model
	network   *kernels.Network // with outputs in the scaled units of the labels
	threads   []*trainerThread
	batchSize int

	batch, next    [][]kernels.Row
	sums, gradient []float64
	*State
}

type trainerThread struct {
	*kernels.Workspace
	errors errorSum
	_      [64]byte // keeps threads off each other's cache line
}

func newTrainer(world mpi.Comm, d device.Device, model *network.Model, state *State, centres []float64, batchSize int) *trainer {
	n := len(model.Parameters)
	if state.Epochs == 0 {
		*state = State{Parameters: slices.Clone(model.Parameters), Mean: make([]float32, n), MeanSquare: make([]float32, n), LeastError: math.Inf(1)}
	}
	t := &trainer{
		world: world, device: d, pool: d.Pool(), model: model, batchSize: batchSize,
		network: kernels.NewNetwork(model.Shape, [kernels.Outputs]kernels.Affine{{Scale: 1}, {Scale: 1}}),
		sums:    kernels.NewGradient(model.Shape).Sums, gradient: make([]float64, n), State: state,
	}
	for range t.pool.Size() {
		t.threads = append(t.threads, &trainerThread{Workspace: kernels.NewWorkspace(model.Shape)})
	}
	t.network.Centres = centres
	t.network.SetParameters(t.Parameters)
	return t
}

// shuffle gives each stream a new order of its tiles. Short streams sit some steps out.
func shuffle(streams []*stream, steps int, key draw.Key) {
	for _, s := range streams {
		s.order = key.Stream(int64(s.number)).Perm(steps)
	}
}

// step learns from one tile of each stream.
func (t *trainer) step(streams []*stream, step int, learningRate float64) {
	t.batch, t.next = t.batch[:0], t.next[:0]
	for _, s := range streams {
		t.batch, t.next = append(t.batch, s.Tile(s.order[step])), append(t.next, s.Tile(s.order[(step+1)%len(s.order)]))
	}
	t.device.Learn(t.network, t.sums, t.batch, t.next)
	mpi.Sum(t.world, t.sums)
	t.network.Unpack(t.gradient, t.sums)
	clear(t.sums)
	t.update(learningRate)
}

func (t *trainer) update(learningRate float64) {
	t.Steps++
	rate := float32(learningRate * math.Sqrt(1-math.Pow(beta2, float64(t.Steps))) / (1 - math.Pow(beta1, float64(t.Steps))))
	perTerm := 1 / float32(t.batchSize*kernels.Outputs)
	n := len(t.gradient)
	parameters, mean, meanSquare := t.Parameters[:n], t.Mean[:n], t.MeanSquare[:n]
	for i, sum := range t.gradient {
		g := float32(sum)*perTerm + 1e-15 // keeps the means of a dead weight from becoming denormal, which is slow
		m, square := beta1*mean[i]+(1-beta1)*g, beta2*meanSquare[i]+(1-beta2)*g*g
		mean[i], meanSquare[i] = m, square
		parameters[i] -= float64(rate * m / (float32(math.Sqrt(float64(square))) + epsilon))
	}
	t.network.SetParameters(parameters)
}

// errorSum is a weighted sum of absolute errors and the sum of their weights, in whole units.
type errorSum [2]float64

// add takes one halo, whose weight is at most of order 1e6 times the mean weight of 1.
func (s *errorSum) add(weight, massError, sfrError float32) {
	const units = 1 << 20
	s[0] += math.RoundToEven(units * float64(weight) * (math.Abs(float64(massError)) + math.Abs(float64(sfrError))) / 2)
	s[1] += math.RoundToEven(units * float64(weight))
}

// meanError combines and resets the sums of all threads and ranks. It is NaN without haloes.
func (t *trainer) meanError() float64 {
	var total errorSum
	for _, thread := range t.threads {
		floats.Add(total[:], thread.errors[:])
		thread.errors = errorSum{}
	}
	mpi.Sum(t.world, total[:])
	return total[0] / total[1]
}

// errorOfStreams is the weighted mean absolute error of a set of examples.
func (t *trainer) errorOfStreams(streams []*stream) float64 {
	t.pool.Run(len(streams), func(thread, i int) {
		s, g := streams[i], t.threads[thread]
		for index := range s.Len() {
			y, labels := t.network.Forward(g.Workspace, s.Tile(index), s.Tile(index+1)), s.Tile(index)[t.model.Shape.Features:]
			for k, weight := range &labels[kernels.Outputs] {
				g.errors.add(weight, y[0][k]-labels[0][k], y[1][k]-labels[1][k])
			}
		}
	})
	return t.meanError()
}

// errorOfSet is the same over every halo of a set, without thinning.
func (t *trainer) errorOfSet(l *labelled, set int) float64 {
	for _, s := range l.snapshots {
		split := l.key(s, draw.TrainingSplit)
		t.pool.Ranges(s.Haloes, 1<<14, func(thread, from, to int) {
			g, tile := t.threads[thread], make([]kernels.Row, s.Features.Width)
			var haloes []int
			for halo := from; halo < to; halo++ {
				if setOf(split, s.ID[halo]) == set {
					for feature := range tile {
						tile[feature][len(haloes)] = *s.Features.At(halo, feature)
					}
					haloes = append(haloes, halo)
				}
				if len(haloes) < kernels.TileSize && halo < to-1 {
					continue
				}
				y := t.network.Forward(g.Workspace, tile, nil)
				for k, h := range haloes {
					weight := l.weights[l.massBin(s, h)] * float64(l.haloes) / l.totalWeight
					g.errors.add(float32(weight), y[0][k]-l.targets[0].Apply(float64(*s.Labels.At(h, 0))),
						y[1][k]-l.targets[1].Apply(float64(*s.Labels.At(h, 1))))
				}
				haloes = haloes[:0]
			}
		})
	}
	return t.meanError()
}
