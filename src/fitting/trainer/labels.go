package trainer

import (
	"fmt"
	"math"

	"galaxynet/kernels"
	"galaxynet/src/fitting/shard"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/machine/mpi"
	"galaxynet/src/numerics/random"
)

// The parts of the 80/10/10 split.
const (
	trainingSet = iota
	validationSet
	testSet
)

// The network's outputs, and the labels, are the log stellar mass and the log SFR.
const massOutput, sfrOutput = 0, 1

// sparsestBin is the least number of galaxies that a bin of the mass function is taken to hold,
// so that a lone galaxy does not weigh as much as a whole bin.
const sparsestBin = 10

// labelled is the haloes with their labels, and how they are split and weighted.
type labelled struct {
	world     mpi.Comm
	snapshots []*shard.Snapshot
	seed      int64
	targets   [kernels.Outputs]network.Scaling
	// weights is the inverse of the labels' mass function, over all snapshots.
	weights     [len(shard.MassCounts{})]float64
	haloes      int64
	galaxies    int64 // haloes whose stellar mass lies above the least that the network gives
	totalWeight float64
}

func newLabelled(world mpi.Comm, snapshots []*shard.Snapshot, model *network.Model, seed int64) *labelled {
	l := &labelled{world: world, snapshots: snapshots, seed: seed}
	for i, target := range model.Targets {
		l.targets[i] = target.Scaling()
	}
	var counts shard.MassCounts
	for _, s := range snapshots {
		for halo := range s.Haloes {
			counts[l.massBin(s, halo)]++
			if float64(*s.Labels.At(halo, massOutput)) > l.targets[massOutput].Low {
				l.galaxies++
			}
		}
	}
	world.Sum(counts[:])
	l.galaxies = world.Total(l.galaxies)
	for bin, n := range counts {
		l.weights[bin] = 1 / float64(max(n, sparsestBin))
		l.haloes += n
		l.totalWeight += float64(n) * l.weights[bin]
	}
	return l
}

const (
	// leastExamples leaves about ten each to validate and test with.
	leastExamples = 100
	// mostExamples bounds the copies that thinning makes of rare haloes. They take about 60 bytes each.
	mostExamples = 2e7
)

// checkEnough refuses haloes, or a number of examples for each bin, from which nothing can be learnt, and
// more examples than memory is sure to hold.
func (l *labelled) checkEnough(perBin int) error {
	examples := float64(perBin) * l.totalWeight
	most := max(mostExamples, float64(l.haloes))
	switch {
	case l.haloes < leastExamples:
		return fmt.Errorf("there are too few haloes to train on: %d, where at least %d are needed; give more snapshots or a larger box",
			l.haloes, leastExamples)
	case l.galaxies < leastExamples:
		return fmt.Errorf("there are too few galaxies to train on: %d of the %d haloes have a log stellar mass above %g, "+
			"where at least %d are needed", l.galaxies, l.haloes, l.targets[massOutput].Low, leastExamples)
	case perBin > 0 && examples < leastExamples:
		return fmt.Errorf("the key TrainThinning is %d, which leaves too few examples to train on: give at least %.0f, or 0 for all haloes",
			perBin, math.Ceil(leastExamples/l.totalWeight))
	case examples > most:
		return fmt.Errorf("the key TrainThinning is %d, which would copy %d haloes into %.2g examples, too many for memory: "+
			"give at most %.0f, or 0 for every halo once", perBin, l.haloes, examples, math.Floor(most/l.totalWeight))
	}
	return nil
}

func (l *labelled) massBin(s *shard.Snapshot, halo int) int {
	target := l.targets[massOutput]
	return shard.MassBin(min(max(*s.Labels.At(halo, massOutput), float32(target.Low)), float32(target.High)))
}

func (l *labelled) key(s *shard.Snapshot, purpose random.Purpose) random.Key {
	return random.NewKey(l.seed, purpose).AtRedshift(s.Redshift())
}

// setOf draws one of ten equal parts for a halo. The first eight train, the ninth validates and the tenth tests.
func setOf(split random.Key, haloID int64) int {
	const parts, lastTrainingPart = 10, 7
	return max(trainingSet, int(parts*split.Uniform(haloID))-lastTrainingPart)
}

// weight is that of a halo in the error. Its mean over all haloes is 1.
func (l *labelled) weight(s *shard.Snapshot, halo int) float32 {
	return float32(l.weights[l.massBin(s, halo)] * float64(l.haloes) / l.totalWeight)
}

// scaledLabel is in the units of the network's output.
func (l *labelled) scaledLabel(s *shard.Snapshot, halo, output int) float32 {
	return l.targets[output].Apply(float64(*s.Labels.At(halo, output)))
}
