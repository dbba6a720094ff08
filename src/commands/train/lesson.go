package train

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"galaxynet/kernels"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/machine/device"
	"galaxynet/src/numerics/adam"
	"galaxynet/src/numerics/random"
)

// labelLesson is the weighted mean absolute error of the labels. Gradients and errors are summed
// as whole numbers, so every rank keeps the same parameters without being sent them.
type labelLesson struct {
	*syllabus
	device      device.Device
	threads     []*lessonThread
	orders      [][]int // of each training stream's tiles, in this epoch
	batch, next [][]kernels.Row
}

type lessonThread struct {
	*kernels.Workspace
	errors errorSum
	_      [64]byte // keeps threads off each other's cache line
}

// trainer teaches a network whose outputs are in the scaled units of the labels.
func (s *syllabus) trainer(d device.Device, model *network.Model, state *adam.State) (*adam.Trainer, *labelLesson) {
	l := &labelLesson{syllabus: s, device: d}
	for range d.Pool().Size() {
		l.threads = append(l.threads, &lessonThread{Workspace: kernels.NewWorkspace(model.Shape)})
	}
	packed := kernels.NewNetwork(model.Shape, [kernels.Outputs]kernels.Affine{{Scale: 1}, {Scale: 1}})
	packed.Centres = s.centres
	return adam.NewTrainer(s.Course, l, packed, model.Parameters, state), l
}

// Shuffle gives each stream a new order of its tiles. Short streams sit some steps out.
func (l *labelLesson) Shuffle(epoch int) {
	key := random.NewKey(l.seed, random.TrainingOrder).With(int64(-1 - epoch))
	l.orders = l.orders[:0]
	for _, s := range l.streams[trainingSet] {
		l.orders = append(l.orders, key.Stream(int64(s.number)).Perm(l.StepsPerEpoch))
	}
}

// Gradient takes one tile of each stream.
func (l *labelLesson) Gradient(network *kernels.Network, sums []float64, step int) {
	l.batch, l.next = l.batch[:0], l.next[:0]
	for i, s := range l.streams[trainingSet] {
		l.batch, l.next = append(l.batch, s.Tile(l.orders[i][step])), append(l.next, s.Tile(l.orders[i][(step+1)%l.StepsPerEpoch]))
	}
	l.device.Learn(network, sums, l.batch, l.next)
	l.world.Sum(sums)
}

// Errors takes an eighth of the training set, which is about as much as the validation set.
func (l *labelLesson) Errors(network *kernels.Network) (training, validation float64) {
	return l.errorOfStreams(network, l.streams[trainingSet], l.StepsPerEpoch/8+1), l.errorOfStreams(network, l.streams[validationSet], math.MaxInt)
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
func (l *labelLesson) meanError() float64 {
	var total errorSum
	for _, thread := range l.threads {
		floats.Add(total[:], thread.errors[:])
		thread.errors = errorSum{}
	}
	l.world.Sum(total[:])
	return total[0] / total[1]
}

// errorOfStreams is the weighted mean absolute error of the first tiles of each stream.
func (l *labelLesson) errorOfStreams(network *kernels.Network, streams []*stream, tiles int) float64 {
	l.device.Pool().Run(len(streams), func(thread, i int) {
		s, g := streams[i], l.threads[thread]
		for index := range min(s.Len(), tiles) {
			y, labels := network.Forward(g.Workspace, s.Tile(index), s.Tile(index+1)), s.Tile(index)[network.Shape().Features:]
			for k, weight := range &labels[kernels.Outputs] {
				g.errors.add(weight, y[0][k]-labels[0][k], y[1][k]-labels[1][k])
			}
		}
	})
	return l.meanError()
}

// errorOfSet is the same over every halo of a set, without thinning.
func (l *labelLesson) errorOfSet(network *kernels.Network, set int) float64 {
	for _, s := range l.snapshots {
		split := l.key(s, random.TrainingSplit)
		l.device.Pool().Ranges(s.Haloes, 1<<14, func(thread, from, to int) {
			g, tile := l.threads[thread], make([]kernels.Row, s.Features.Width)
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
				y := network.Forward(g.Workspace, tile, nil)
				for k, h := range haloes {
					weight := l.weights[l.massBin(s, h)] * float64(l.haloes) / l.totalWeight
					g.errors.add(float32(weight), y[0][k]-l.targets[0].Apply(float64(*s.Labels.At(h, 0))),
						y[1][k]-l.targets[1].Apply(float64(*s.Labels.At(h, 1))))
				}
				haloes = haloes[:0]
			}
		})
	}
	return l.meanError()
}
