// Package train teaches a network the labels of a catalogue (section 3.2 of the paper).
package train

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"galaxynet/kernels"
	"galaxynet/src/checkpoint"
	"galaxynet/src/draw"
	"galaxynet/src/job"
	"galaxynet/src/mpi"
	"galaxynet/src/shard"
)

// ModelName is the file of the trained model.
const ModelName = "supervised.json"

// Results joins the summary. Errors are weighted mean absolute errors of the scaled targets, over
// all haloes of a set; they are absent if the set is empty.
type Results struct {
	PublishedLabels  bool     `json:"labels_from_published_relations"`
	Epochs           int      `json:"epochs"`
	ResumedFromEpoch int      `json:"resumed_from_epoch"`
	ValidationError  *float64 `json:"validation_error,omitempty"`
	TestError        *float64 `json:"test_error,omitempty"`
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
	run, err := job.Resume[State](j, func() checkpoint.Settings {
		settings := j.Changed("Training")
		settings["the haloes"] = shard.Digest(j.World, snapshots)
		return settings
	})
	if err != nil {
		return nil, err
	}
	return Train(j, needs, snapshots, run.State, run.Reached)
}

// Train changes the model that Start made to fit the labels, and writes it. It goes on from the
// state, and calls reached after each epoch.
func Train(j *job.Job, needs shard.Needs, snapshots []*shard.Snapshot, state *State, reached func() error) (*Results, error) {
	defer j.Time("train")()
	model := needs.Model
	data := newLabelled(j.World, snapshots, model, j.Seed)
	count := max(1, (j.BatchSize+kernels.TileSize/2)/kernels.TileSize)
	streams := data.deal(count, j.TrainThinning)
	var scaling standardisation
	centres := model.Centres()
	if j.TrainSchedule == "cosine" {
		scaling, centres = standardise(j.World, streams, model.Shape.Features), nil
	}
	t := newTrainer(j.World, j.Device, model, state, centres, count*kernels.TileSize)
	j.Printf("Training %d parameters (%s) on %s", len(model.Parameters), j.Layers, j.Features)
	results := &Results{PublishedLabels: needs.Published, ResumedFromEpoch: state.Epochs}
	if err := learn(j, t, streams, reached); err != nil {
		return nil, err
	}
	scaling.fold(model)
	model.TrainedOn = shard.Domain(snapshots)

	t.network.Centres = model.Centres()
	t.network.SetParameters(model.Parameters)
	results.Epochs = state.Epochs
	report := ""
	for _, set := range []struct {
		number int
		name   string
		result **float64
	}{{validationSet, "validation", &results.ValidationError}, {testSet, "test", &results.TestError}} {
		if e := t.errorOfSet(data, set.number); !math.IsNaN(e) {
			*set.result, report = &e, report+fmt.Sprintf(", %s error %.2f%%", set.name, 100*e)
		}
	}
	j.Printf("Trained for %d epochs%s", state.Epochs, report)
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

// learn runs the epochs, and gives the model the parameters with the least validation error.
func learn(j *job.Job, t *trainer, streams [testSet][]*stream, reached func() error) error {
	training, validation := streams[trainingSet], streams[validationSet]
	steps := mostTiles(j.World, training)
	if steps == 0 {
		return errors.New("there are too few haloes to train on")
	}
	if mostTiles(j.World, validation) == 0 {
		validation = training
	}
	progress := j.Progress("epoch", t.Epochs, j.TrainEpochs)
	defer progress.Close()
	for t.Epochs < j.TrainEpochs && t.Epochs-t.BestEpoch < j.TrainPatience {
		shuffle(training, steps, draw.NewKey(j.Seed, draw.TrainingOrder).With(int64(-1-t.Epochs)))
		for step := range steps {
			rate := j.LearningRate
			if done := float64(t.Epochs*steps+step+1) / float64(j.TrainEpochs*steps); j.TrainSchedule == "cosine" {
				rate *= min(done/0.02, (1+math.Cos(math.Pi*done))/2) // a short warm-up, then down to 0
			}
			t.step(training, step, rate)
		}
		t.Epochs++
		if e := t.errorOfStreams(validation); e < t.LeastError {
			t.LeastError, t.BestEpoch, t.Best = e, t.Epochs, slices.Clone(t.Parameters)
		}
		progress.Done(t.Epochs, fmt.Sprintf("validation error %.2f%%", 100*t.LeastError))
		if err := reached(); err != nil {
			return err
		}
	}
	if t.Best == nil {
		return errors.New("training diverged: lower LearningRate")
	}
	copy(t.model.Parameters, t.Best)
	return nil
}
