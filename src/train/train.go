// Package train teaches a network the labels of a catalogue (section 3.2 of the paper).
package train

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"galaxynet/kernels"
	"galaxynet/src/draw"
	"galaxynet/src/job"
	"galaxynet/src/mpi"
	"galaxynet/src/network"
	"galaxynet/src/shard"
)

// ModelName is the file of the trained model.
const ModelName = "supervised.json"

// Results joins the summary. Errors are weighted mean absolute errors of the scaled targets, over
// all haloes of a set; they are absent if the set is empty.
type Results struct {
	PublishedLabels bool     `json:"labels_from_published_relations"`
	Epochs          int      `json:"epochs"`
	ValidationError *float64 `json:"validation_error,omitempty"`
	TestError       *float64 `json:"test_error,omitempty"`
}

// Run is the command train.
func Run(j *job.Job) (*Results, error) {
	if err := CheckKeys(j); err != nil {
		return nil, err
	}
	sources, err := j.OpenHaloes(j.FitRedshifts)
	if err != nil {
		return nil, err
	}
	needs, err := Start(j, sources)
	if err != nil {
		return nil, err
	}
	if err := j.Prepare(ModelName); err != nil {
		return nil, err
	}
	snapshots, err := j.LoadHaloes(sources, needs)
	if err != nil {
		return nil, err
	}
	return Train(j, needs, snapshots)
}

// Train changes the model that Start made to fit the labels, and writes it.
func Train(j *job.Job, needs shard.Needs, snapshots []*shard.Snapshot) (*Results, error) {
	defer j.Time("train")()
	model := needs.Model
	j.Features = network.Names(model.Features)
	data := newLabelled(j.World, snapshots, model, j.Seed)
	count := max(1, (j.BatchSize+kernels.TileSize/2)/kernels.TileSize)
	streams := data.deal(count, j.TrainThinning)
	var scaling standardisation
	centres := model.Centres()
	if j.TrainSchedule == "cosine" {
		scaling, centres = standardise(j.World, streams, model.Shape.Features), nil
	}
	t := newTrainer(j.World, j.Pool, model, centres, count*kernels.TileSize)
	j.Printf("Training %d parameters (%s) on %s", len(model.Parameters), j.Layers, j.Features)
	epochs, err := learn(j, t, streams)
	if err != nil {
		return nil, err
	}
	scaling.fold(model)
	model.TrainedOn = shard.Domain(snapshots)

	t.network.Centres = model.Centres()
	t.network.SetParameters(model.Parameters)
	results, report := &Results{Epochs: epochs, PublishedLabels: needs.Published}, ""
	for _, set := range []struct {
		number int
		name   string
		result **float64
	}{{validationSet, "validation", &results.ValidationError}, {testSet, "test", &results.TestError}} {
		if e := t.errorOfSet(data, set.number); !math.IsNaN(e) {
			*set.result, report = &e, report+fmt.Sprintf(", %s error %.2f%%", set.name, 100*e)
		}
	}
	j.Printf("Trained for %d epochs%s", epochs, report)
	return results, j.WriteKeepingEarlier(ModelName, model.JSON)
}

// mostTiles is the length of the longest stream on any rank.
func mostTiles(world mpi.Comm, streams []*stream) int {
	negated := []int64{0}
	for _, s := range streams {
		negated[0] = min(negated[0], -int64(s.Len()))
	}
	mpi.Min(world, negated)
	return int(-negated[0])
}

// learn runs the epochs, and leaves the parameters with the least validation error.
func learn(j *job.Job, t *trainer, streams [testSet][]*stream) (epochs int, err error) {
	training, validation := streams[trainingSet], streams[validationSet]
	steps := mostTiles(j.World, training)
	if steps == 0 {
		return 0, errors.New("HaloFiles holds too few haloes to train on")
	}
	if mostTiles(j.World, validation) == 0 {
		validation = training
	}
	progress := j.Progress("epoch", j.TrainEpochs)
	defer progress.Close()
	var best []float64
	leastError, bestEpoch := math.Inf(1), 0
	for epochs < j.TrainEpochs && epochs-bestEpoch < j.TrainPatience {
		shuffle(training, steps, draw.NewKey(j.Seed, draw.TrainingOrder).With(int64(-1-epochs)))
		for step := range steps {
			rate := j.LearningRate
			if done := float64(epochs*steps+step+1) / float64(j.TrainEpochs*steps); j.TrainSchedule == "cosine" {
				rate *= min(done/0.02, (1+math.Cos(math.Pi*done))/2) // a short warm-up, then down to 0
			}
			t.step(training, step, rate)
		}
		epochs++
		if e := t.errorOfStreams(validation); e < leastError {
			leastError, bestEpoch, best = e, epochs, slices.Clone(t.model.Parameters)
		}
		progress.Done(epochs, fmt.Sprintf("validation error %.2f%%", 100*leastError))
	}
	if best == nil {
		return epochs, errors.New("training diverged: lower LearningRate")
	}
	copy(t.model.Parameters, best)
	return epochs, nil
}
