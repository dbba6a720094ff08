package train

import (
	"cmp"
	"fmt"
	"math"
	"slices"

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
			if float64(*s.Labels.At(halo, 0)) > l.targets[0].Low {
				l.galaxies++
			}
		}
	}
	world.Sum(counts[:])
	l.galaxies = world.Total(l.galaxies)
	for bin, n := range counts {
		l.weights[bin] = 1 / float64(max(n, sparsestBin))
		l.haloes, l.totalWeight = l.haloes+n, l.totalWeight+float64(n)*l.weights[bin]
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
			"where at least %d are needed", l.galaxies, l.haloes, l.targets[0].Low, leastExamples)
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
	return shard.MassBin(min(max(*s.Labels.At(halo, 0), float32(l.targets[0].Low)), float32(l.targets[0].High)))
}

func (l *labelled) key(s *shard.Snapshot, purpose random.Purpose) random.Key {
	return random.NewKey(l.seed, purpose).With(int64(1000 * s.Redshift()))
}

func setOf(split random.Key, haloID int64) int { return max(0, int(10*split.Uniform(haloID))-7) }

// example is a halo on its way to the rank that trains on it.
type example struct {
	order  random.Key
	set    int32
	values [network.MostFeatures + kernels.Outputs + 1]float32 // features, scaled labels, weight
}

// stream is the examples that one place in the batch takes its tiles from. A batch is one tile
// of each stream. Which examples a stream holds, and in what order, follows from their IDs, so
// training does not depend on which rank or thread works on it.
type stream struct {
	shard.Tiles
	examples int
	number   int
}

func (s *stream) add(values []float32) {
	s.Resize(s.examples + 1)
	for i, value := range values {
		*s.At(s.examples, i) = value
	}
	s.examples++
}

// examplesPerRound bounds the memory that dealing takes.
const examplesPerRound = 1 << 17

// deal makes this rank's streams of the training and validation sets. With thinning, each halo
// appears a number of times in proportion to its weight, so that each bin of stellar mass holds
// about perBin examples; without, each appears once and carries its weight.
func (l *labelled) deal(count, perBin int) (streams [testSet][]*stream) {
	features := l.snapshots[0].Features.Width
	width := features + kernels.Outputs + 1
	expected := float64(l.haloes)
	if perBin > 0 {
		expected = float64(perBin) * l.totalWeight
	}
	for set, share := range [testSet]float64{0.8, 0.1} {
		for number := l.world.Rank; number < count; number += l.world.Size {
			room := (kernels.Tiles(int(1.03*share*expected)/count) + 1) * width
			streams[set] = append(streams[set], &stream{Tiles: shard.Tiles{Width: width, Rows: make([]kernels.Row, 0, room)}, number: number})
		}
	}

	type copyOfHalo struct {
		order          random.Key
		snapshot, halo int32
	}
	rounds := make([][]copyOfHalo, 1+int(expected)/examplesPerRound)
	for index, s := range l.snapshots {
		key := l.key(s, random.TrainingOrder)
		for halo, id := range s.ID {
			copies := 1
			if perBin > 0 {
				copies = int(float64(perBin)*l.weights[l.massBin(s, halo)] + key.Uniform(id))
			}
			for c := range copies {
				order := key.With(id).With(int64(c))
				round := int(order>>32) * len(rounds) >> 32
				rounds[round] = append(rounds[round], copyOfHalo{order, int32(index), int32(halo)})
			}
		}
	}

	outgoing := make([][]example, l.world.Size)
	var incoming []example
	for round := range rounds {
		for rank := range outgoing {
			outgoing[rank] = outgoing[rank][:0]
		}
		for _, c := range rounds[round] {
			s, halo := l.snapshots[c.snapshot], int(c.halo)
			e := example{order: c.order, set: int32(setOf(l.key(s, random.TrainingSplit), s.ID[halo]))}
			if e.set == testSet {
				continue
			}
			for i := range features {
				e.values[i] = *s.Features.At(halo, i)
			}
			for i, target := range l.targets {
				e.values[features+i] = target.Apply(float64(*s.Labels.At(halo, i)))
			}
			if e.values[width-1] = 1; perBin == 0 {
				e.values[width-1] = float32(l.weights[l.massBin(s, halo)] * float64(l.haloes) / l.totalWeight)
			}
			rank := int(uint32(e.order)) % count % l.world.Size
			outgoing[rank] = append(outgoing[rank], e)
		}
		rounds[round] = nil
		incoming = l.world.Exchange(incoming[:0], outgoing)
		sorted := make([]*example, len(incoming))
		for i := range incoming {
			sorted[i] = &incoming[i]
		}
		slices.SortFunc(sorted, func(a, b *example) int {
			if a.order != b.order {
				return cmp.Compare(a.order, b.order)
			}
			return slices.Compare(a.values[:], b.values[:]) // only if IDs repeat
		})
		for _, e := range sorted {
			streams[e.set][int(uint32(e.order))%count/l.world.Size].add(e.values[:width])
		}
	}
	return streams
}
