// Package train teaches a network the labels of a catalogue (section 3.2 of the paper).
package train

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"galaxynet/src/commands/job"
	"galaxynet/src/commands/job/checkpoint"
	"galaxynet/src/fitting/shard"
	"galaxynet/src/numerics/adam"
)

// ModelName is the file of the trained model.
const ModelName = "supervised.json"

const historyName, historyHeader = "training.csv", "epoch,training_error,validation_error\n"

// Outputs are the files that Train writes.
var Outputs = []string{ModelName, historyName}

// worstError is the most that a constant in the middle of the scaled targets' range can miss them by.
const worstError = 0.5

// checkLearnt refuses a network whose least validation error is worse than that.
func checkLearnt(leastError float64) error {
	if math.IsInf(leastError, 0) {
		return errors.New("training diverged: lower LearningRate")
	}
	if leastError > worstError {
		return fmt.Errorf("training learnt nothing: the validation error is %.0f%%, worse than a constant's; "+
			"bring LearningRate, BatchSize, TrainThinning and TrainEpochs nearer to their defaults", 100*leastError)
	}
	return nil
}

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
	needs, snapshots, err := load(j, Outputs...)
	if err != nil {
		return nil, err
	}
	run, err := resume[adam.State](j, snapshots, "Training")
	if err != nil {
		return nil, err
	}
	return Train(j, needs, snapshots, run.State, run.Reached)
}

// load reads the labelled haloes, once it is sure that the outputs can be written.
func load(j *job.Job, outputs ...string) (needs shard.Needs, snapshots []*shard.Snapshot, err error) {
	if err := CheckKeys(j); err != nil {
		return needs, nil, err
	}
	sources, err := j.OpenHaloes(j.FitRedshifts)
	if err != nil {
		return needs, nil, err
	}
	if needs, err = Start(j, sources); err != nil {
		return needs, nil, err
	}
	if err := j.Prepare(outputs...); err != nil {
		return needs, nil, err
	}
	snapshots, err = j.LoadHaloes(sources, needs)
	return needs, snapshots, err
}

func resume[State any](j *job.Job, snapshots []*shard.Snapshot, groups ...string) (*job.Resumable[State], error) {
	return job.Resume[State](j, func() checkpoint.Settings {
		settings := j.Used(groups...)
		settings["the haloes"] = shard.Digest(j.World, snapshots)
		return settings
	})
}

// Train changes the model that Start made to fit the labels, and writes it. It goes on from the
// state, and calls reached after each epoch.
func Train(j *job.Job, needs shard.Needs, snapshots []*shard.Snapshot, state *adam.State, reached func() error) (*Results, error) {
	defer j.Time("train")()
	model := needs.Model
	examples, err := newSyllabus(j, snapshots, model)
	if err != nil {
		return nil, err
	}
	t, lesson := examples.trainer(j.Device, model, state)
	j.Printf("Training %d parameters (%s) on %s", len(model.Parameters), j.Layers, j.Features)
	results := &Results{PublishedLabels: needs.Published, ResumedFromEpoch: state.Epochs}
	if err := learn(j, t, reached); err != nil {
		return nil, err
	}
	copy(model.Parameters, state.Best)
	examples.scaling.fold(model)
	model.TrainedOn = shard.Domain(snapshots)

	t.Network().Centres = model.Centres()
	t.Network().SetParameters(model.Parameters)
	results.Epochs = state.Epochs
	report := ""
	for _, set := range []struct {
		number int
		name   string
		result **float64
	}{{validationSet, "validation", &results.ValidationError}, {testSet, "test", &results.TestError}} {
		if e := lesson.errorOfSet(t.Network(), set.number); !math.IsNaN(e) {
			*set.result, report = &e, report+fmt.Sprintf(", %s error %.2f%%", set.name, 100*e)
		}
	}
	j.Printf("Trained for %d epochs%s", state.Epochs, report)
	if err := j.Write(historyName, func() ([]byte, error) { return []byte(historyHeader + historyRows(state.History, "")), nil }); err != nil {
		return nil, err
	}
	return results, j.WriteKeepingEarlier(ModelName, model.JSON)
}

// historyRows is a row of CSV for each epoch, after some leading columns.
func historyRows(history []adam.Record, leading string) string {
	var text strings.Builder
	for _, r := range history {
		fmt.Fprintf(&text, "%s%d,%.6g,%.6g\n", leading, r.Epoch, r.Training, r.Validation)
	}
	return text.String()
}

// learn runs the epochs.
func learn(j *job.Job, t *adam.Trainer, reached func() error) error {
	progress := j.Progress("epoch", t.Epochs, t.MostEpochs)
	defer progress.Close()
	for !t.Finished() {
		t.Epoch()
		progress.Done(t.Epochs, fmt.Sprintf("validation error %.2f%%", 100*t.LeastError))
		if err := reached(); err != nil {
			return err
		}
	}
	return checkLearnt(t.LeastError)
}
