package trainer

import (
	"cmp"
	"slices"

	"galaxynet/kernels"
	"galaxynet/src/fitting/shard"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/numerics/random"
)

// example is a halo on its way to the rank that trains on it.
type example struct {
	order  random.Key
	set    int32
	values [network.MostFeatures + kernels.Outputs + 1]float32 // features, scaled labels, weight
}

// width is the number of an example's values that are in use.
func (l *labelled) width() int { return l.snapshots[0].Features.Width + kernels.Outputs + 1 }

// streamOf takes the low bits of an example's order, as its round takes the high ones.
func (e *example) streamOf(count int) int { return int(uint32(e.order)) % count }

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

// examplesPerRound bounds the memory that the exchange between ranks takes.
const examplesPerRound = 1 << 17

// distribute makes this rank's share of count streams, for the training and the validation set. With thinning,
// each halo appears a number of times in proportion to its weight, so that each bin of stellar mass holds
// about perBin examples; without, each appears once and carries its weight.
func (l *labelled) distribute(count, perBin int) [testSet][]*stream {
	expected := float64(l.haloes)
	if perBin > 0 {
		expected = float64(perBin) * l.totalWeight
	}
	streams := l.emptyStreams(count, expected)
	rounds := l.drawCopies(1+int(expected)/examplesPerRound, perBin)
	width := l.width()
	outgoing := make([][]example, l.world.Size)
	var incoming []example
	for round := range rounds {
		for rank := range outgoing {
			outgoing[rank] = outgoing[rank][:0]
		}
		for _, c := range rounds[round] {
			if e := l.exampleOf(c, perBin > 0); e.set != testSet {
				rank := e.streamOf(count) % l.world.Size
				outgoing[rank] = append(outgoing[rank], e)
			}
		}
		rounds[round] = nil
		incoming = l.world.Exchange(incoming[:0], outgoing)
		for _, e := range inOrder(incoming) {
			streams[e.set][e.streamOf(count)/l.world.Size].add(e.values[:width])
		}
	}
	return streams
}

// emptyStreams have room for their share of the expected examples.
func (l *labelled) emptyStreams(count int, expected float64) (streams [testSet][]*stream) {
	const headroom = 1.03
	for set, share := range [testSet]float64{trainingSet: 0.8, validationSet: 0.1} {
		room := (kernels.Tiles(int(headroom*share*expected)/count) + 1) * l.width()
		for number := l.world.Rank; number < count; number += l.world.Size {
			tiles := shard.Tiles{Width: l.width(), Rows: make([]kernels.Row, 0, room)}
			streams[set] = append(streams[set], &stream{Tiles: tiles, number: number})
		}
	}
	return streams
}

type copyOfHalo struct {
	order          random.Key
	snapshot, halo int32
}

// drawCopies lists the copies of this rank's haloes, by the round in which they are sent.
func (l *labelled) drawCopies(roundCount, perBin int) [][]copyOfHalo {
	rounds := make([][]copyOfHalo, roundCount)
	for index, s := range l.snapshots {
		key := l.key(s, random.TrainingOrder)
		for halo, id := range s.ID {
			copies := 1
			if perBin > 0 {
				copies = int(float64(perBin)*l.weights[l.massBin(s, halo)] + key.Uniform(id))
			}
			for c := range copies {
				order := key.With(id).With(int64(c))
				round := int(order>>32) * roundCount >> 32
				rounds[round] = append(rounds[round], copyOfHalo{order, int32(index), int32(halo)})
			}
		}
	}
	return rounds
}

// exampleOf leaves out the values of a halo of the test set.
func (l *labelled) exampleOf(c copyOfHalo, thinned bool) example {
	s := l.snapshots[c.snapshot]
	halo := int(c.halo)
	e := example{order: c.order, set: int32(setOf(l.key(s, random.TrainingSplit), s.ID[halo]))}
	if e.set == testSet {
		return e
	}
	features := s.Features.Width
	for i := range features {
		e.values[i] = *s.Features.At(halo, i)
	}
	for output := range kernels.Outputs {
		e.values[features+output] = l.scaledLabel(s, halo, output)
	}
	weight := float32(1)
	if !thinned {
		weight = l.weight(s, halo)
	}
	e.values[features+kernels.Outputs] = weight
	return e
}

func inOrder(examples []example) []*example {
	sorted := make([]*example, len(examples))
	for i := range examples {
		sorted[i] = &examples[i]
	}
	slices.SortFunc(sorted, func(a, b *example) int {
		if a.order != b.order {
			return cmp.Compare(a.order, b.order)
		}
		return slices.Compare(a.values[:], b.values[:]) // only if IDs repeat
	})
	return sorted
}
