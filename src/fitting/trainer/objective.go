package trainer

import (
	"math"

	"galaxynet/kernels"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/machine/device"
	"galaxynet/src/numerics/adam"
	"galaxynet/src/numerics/random"
)

// objective is the weighted mean absolute error of the labels. Gradients and errors are summed
// as whole numbers, so every rank keeps the same parameters without being sent them.
type objective struct {
	*examples
	device      device.Device
	threads     []*worker
	orders      [][]int // of each training stream's tiles, in this epoch
	batch, next [][]kernels.Row
}

type worker struct {
	*kernels.Workspace
	sum errorSum
	_   [64]byte // keeps threads off each other's cache line
}

// optimiser trains a network whose outputs are in the scaled units of the labels.
func (e *examples) optimiser(d device.Device, model *network.Model, state *adam.State) (*adam.Trainer, *objective) {
	o := &objective{examples: e, device: d}
	for range d.Pool().Size() {
		o.threads = append(o.threads, &worker{Workspace: kernels.NewWorkspace(model.Shape)})
	}
	packed := kernels.NewNetwork(model.Shape, [kernels.Outputs]kernels.Affine{{Scale: 1}, {Scale: 1}})
	packed.Centres = e.centres
	return adam.NewTrainer(e.schedule, o, packed, model.Parameters, state), o
}

// Shuffle gives each stream a new order of its tiles. Short streams sit some steps out.
func (o *objective) Shuffle(epoch int) {
	key := random.NewKey(o.seed, random.TrainingOrder).With(int64(-1 - epoch)) // the snapshots have the numbers from 0 up
	o.orders = o.orders[:0]
	for _, s := range o.streams[trainingSet] {
		o.orders = append(o.orders, key.Stream(int64(s.number)).Perm(o.schedule.StepsPerEpoch))
	}
}

// Gradient takes one tile of each stream.
func (o *objective) Gradient(network *kernels.Network, sums []float64, step int) {
	o.batch, o.next = o.batch[:0], o.next[:0]
	for i, s := range o.streams[trainingSet] {
		order := o.orders[i]
		o.batch = append(o.batch, s.Tile(order[step]))
		o.next = append(o.next, s.Tile(order[(step+1)%len(order)]))
	}
	o.device.Learn(network, sums, o.batch, o.next)
	o.world.Sum(sums)
}

// Errors takes an eighth of the training set, which is about as much as the validation set.
func (o *objective) Errors(network *kernels.Network) (training, validation float64) {
	const trainingPerValidation = 8
	training = o.errorOfStreams(network, o.streams[trainingSet], o.schedule.StepsPerEpoch/trainingPerValidation+1)
	validation = o.errorOfStreams(network, o.streams[validationSet], math.MaxInt)
	return training, validation
}

// errorSum is a weighted sum of absolute errors and the sum of their weights, in whole units.
type errorSum struct{ errors, weights float64 }

// add takes one halo, whose weight is at most of order 1e6 times the mean weight of 1.
func (s *errorSum) add(weight, massError, sfrError float32) {
	const units = 1 << 20
	s.errors += math.RoundToEven(units * float64(weight) * (math.Abs(float64(massError)) + math.Abs(float64(sfrError))) / 2)
	s.weights += math.RoundToEven(units * float64(weight))
}

// meanError combines and resets the sums of all threads and ranks. It is NaN without haloes.
func (o *objective) meanError() float64 {
	var own errorSum
	for _, thread := range o.threads {
		own.errors += thread.sum.errors
		own.weights += thread.sum.weights
		thread.sum = errorSum{}
	}
	total := []float64{own.errors, own.weights}
	o.world.Sum(total)
	return total[0] / total[1]
}

// errorOfStreams is the weighted mean absolute error of the first tiles of each stream.
func (o *objective) errorOfStreams(network *kernels.Network, streams []*stream, tiles int) float64 {
	o.device.Pool().Run(len(streams), func(thread, i int) {
		s := streams[i]
		w := o.threads[thread]
		for index := range min(s.Len(), tiles) {
			y := network.Forward(w.Workspace, s.Tile(index), s.Tile(index+1))
			labels := s.Tile(index)[network.Shape().Features:]
			for k, weight := range &labels[kernels.Outputs] {
				w.sum.add(weight, y[massOutput][k]-labels[massOutput][k], y[sfrOutput][k]-labels[sfrOutput][k])
			}
		}
	})
	return o.meanError()
}

// errorOfSet is the same over every halo of a set, without thinning.
func (o *objective) errorOfSet(network *kernels.Network, set int) float64 {
	const haloesPerTask = 1 << 14
	for _, s := range o.snapshots {
		split := o.key(s, random.TrainingSplit)
		o.device.Pool().Ranges(s.Haloes, haloesPerTask, func(thread, from, to int) {
			w := o.threads[thread]
			tile := make([]kernels.Row, s.Features.Width)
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
				y := network.Forward(w.Workspace, tile, nil)
				for k, h := range haloes {
					massError := y[massOutput][k] - o.scaledLabel(s, h, massOutput)
					sfrError := y[sfrOutput][k] - o.scaledLabel(s, h, sfrOutput)
					w.sum.add(o.weight(s, h), massError, sfrError)
				}
				haloes = haloes[:0]
			}
		})
	}
	return o.meanError()
}
