// Package train holds the commands train and search, which teach networks the labels of a catalogue.
package train

import (
	"fmt"
	"math"
	"strconv"

	"galaxynet/src/fitting/trainer"
	"galaxynet/src/galaxies/network"

	"galaxynet/src/commands/job"
	"galaxynet/src/commands/job/checkpoint"
	"galaxynet/src/fitting/shard"
	"galaxynet/src/numerics/adam"
)

// ModelName is the file of the trained model.
const ModelName = "supervised.json"

const historyName = "training.csv"

// Outputs are the files that Train writes.
var Outputs = []string{ModelName, historyName}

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

func setup(j *job.Job, snapshots []*shard.Snapshot) trainer.Setup {
	return trainer.Setup{World: j.World, Device: j.Device, Keys: j.Training, Seed: j.Seed, Snapshots: snapshots}
}

// Train changes the model that Start made to fit the labels, and writes it. It goes on from the
// state, and calls reached after each epoch.
func Train(j *job.Job, needs shard.Needs, snapshots []*shard.Snapshot, state *adam.State, reached func() error) (*Results, error) {
	defer j.Time("train")()
	model := needs.Model
	t, err := trainer.New(setup(j, snapshots), model, state)
	if err != nil {
		return nil, err
	}
	j.Printf("Training %d parameters (%s) on %s", len(model.Parameters), j.Layers, network.Names(model.Features))
	results := &Results{PublishedLabels: needs.Published, ResumedFromEpoch: state.Epochs}
	if err := runEpochs(j, t, reached); err != nil {
		return nil, err
	}
	errors, err := t.Finish()
	if err != nil {
		return nil, err
	}
	results.Epochs = state.Epochs
	report := fmt.Sprintf("Trained for %d epochs", state.Epochs)
	if !math.IsNaN(errors.Validation) {
		results.ValidationError = &errors.Validation
		report += fmt.Sprintf(", validation error %.2f%%", 100*errors.Validation)
	}
	if !math.IsNaN(errors.Test) {
		results.TestError = &errors.Test
		report += fmt.Sprintf(", test error %.2f%%", 100*errors.Test)
	}
	j.Printf("%s", report)

	history := [][]string{historyColumns}
	for _, record := range state.History {
		history = append(history, historyRow(record))
	}
	if err := j.WriteTable(historyName, history); err != nil {
		return nil, err
	}
	return results, j.WriteKeepingEarlier(ModelName, model.JSON)
}

func runEpochs(j *job.Job, t *trainer.Trainer, reached func() error) error {
	progress := j.Progress("epoch", t.Epochs, t.MostEpochs)
	defer progress.Close()
	for !t.Finished() {
		t.Epoch()
		progress.Done(t.Epochs, fmt.Sprintf("validation error %.2f%%", 100*t.LeastError))
		if err := reached(); err != nil {
			return err
		}
	}
	return nil
}

var historyColumns = []string{"epoch", "training_error", "validation_error"}

func historyRow(r adam.Record) []string {
	return []string{strconv.Itoa(r.Epoch), errorText(r.Training), errorText(r.Validation)}
}

func errorText(meanError float64) string { return fmt.Sprintf("%.6g", meanError) }
