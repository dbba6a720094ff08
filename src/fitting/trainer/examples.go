package trainer

import (
	"errors"

	"galaxynet/kernels"
	"galaxynet/src/fitting/shard"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/machine/mpi"
	"galaxynet/src/numerics/adam"
)

// examples are those of this rank, with the schedule that the keys set for them.
type examples struct {
	*labelled
	schedule      adam.Schedule
	streams       [testSet][]*stream
	tilesPerBatch int
	scaling       standardisation
	// centres have been subtracted from the features, so the network adds them back. Standardised examples need none.
	centres []float64
}

func newExamples(s Setup, model *network.Model) (*examples, error) {
	e := &examples{
		labelled:      newLabelled(s.World, s.Snapshots, model, s.Seed),
		tilesPerBatch: max(1, (s.Keys.BatchSize+kernels.TileSize/2)/kernels.TileSize),
		centres:       model.Centres(),
	}
	if err := e.checkEnough(s.Keys.TrainThinning); err != nil {
		return nil, err
	}
	e.streams = e.distribute(e.tilesPerBatch, s.Keys.TrainThinning)
	trainingTiles := mostTiles(s.World, e.streams[trainingSet])
	validationTiles := mostTiles(s.World, e.streams[validationSet])
	if trainingTiles == 0 || validationTiles == 0 {
		return nil, errors.New("too few haloes are left to train on and to validate with: give more, or raise TrainThinning")
	}
	e.schedule = adam.Schedule{
		MostEpochs: s.Keys.TrainEpochs, Patience: s.Keys.TrainPatience, StepsPerEpoch: trainingTiles,
		Terms: e.tilesPerBatch * kernels.TileSize * kernels.Outputs, Rate: s.Keys.LearningRate, Cosine: s.Keys.TrainSchedule == "cosine",
	}
	if e.schedule.Cosine {
		e.scaling = standardise(s.World, e.streams, model.Shape.Features)
		e.centres = nil
	}
	return e, nil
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
func (e *examples) replicate() {
	for set, own := range e.streams {
		e.streams[set] = nil
		for number := range e.tilesPerBatch {
			var rows []kernels.Row
			if number%e.world.Size == e.world.Rank {
				rows = own[number/e.world.Size].Rows
			}
			tiles := shard.Tiles{Width: e.width(), Rows: e.world.Gather(nil, rows)}
			e.streams[set] = append(e.streams[set], &stream{Tiles: tiles, number: number})
		}
	}
	e.world = mpi.Self
}
