package train

import (
	"errors"

	"galaxynet/kernels"
	"galaxynet/src/commands/job"
	"galaxynet/src/fitting/shard"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/machine/mpi"
	"galaxynet/src/numerics/adam"
)

// syllabus is the examples of this rank, and the course that the keys set.
type syllabus struct {
	adam.Course
	*labelled
	streams [testSet][]*stream
	places  int // in a batch, each for a tile
	scaling standardisation
	centres []float64 // that the examples lack
}

func newSyllabus(j *job.Job, snapshots []*shard.Snapshot, model *network.Model) (*syllabus, error) {
	s := &syllabus{
		labelled: newLabelled(j.World, snapshots, model, j.Seed), centres: model.Centres(),
		places: max(1, (j.BatchSize+kernels.TileSize/2)/kernels.TileSize),
	}
	if err := s.checkEnough(j.TrainThinning); err != nil {
		return nil, err
	}
	s.streams = s.deal(s.places, j.TrainThinning)
	s.Course = adam.Course{
		MostEpochs: j.TrainEpochs, Patience: j.TrainPatience, StepsPerEpoch: mostTiles(j.World, s.streams[trainingSet]),
		Terms: s.places * kernels.TileSize * kernels.Outputs, Rate: j.LearningRate, Cosine: j.TrainSchedule == "cosine",
	}
	if s.StepsPerEpoch == 0 || mostTiles(j.World, s.streams[validationSet]) == 0 {
		return nil, errors.New("too few haloes are left to train on and to validate with: give more, or raise TrainThinning")
	}
	if s.Cosine {
		s.scaling, s.centres = standardise(j.World, s.streams, model.Shape.Features), nil
	}
	return s, nil
}

// mostTiles is the length of the longest stream on any rank.
func mostTiles(world mpi.Comm, streams []*stream) int {
	longest := []int64{0}
	for _, s := range streams {
		longest[0] = max(longest[0], int64(s.Len()))
	}
	world.Max(longest)
	return int(longest[0])
}

// replicate gives every rank all the streams, so that each can train by itself.
func (s *syllabus) replicate() {
	for set, own := range s.streams {
		s.streams[set] = nil
		for number := range s.places {
			var rows []kernels.Row
			if number%s.world.Size == s.world.Rank {
				rows = own[number/s.world.Size].Rows
			}
			tiles := shard.Tiles{Width: s.snapshots[0].Features.Width + kernels.Outputs + 1, Rows: s.world.Gather(nil, rows)}
			s.streams[set] = append(s.streams[set], &stream{Tiles: tiles, number: number})
		}
	}
	s.world = mpi.Self
}
