package train

import (
	"fmt"
	"slices"
	"strconv"

	"galaxynet/src/fitting/trainer"

	"galaxynet/src/commands/job"
	"galaxynet/src/formats/textfile"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/haloes/schema"
)

const (
	searchName, searchHistoryName = "search.csv", "search-history.csv"
	mostCandidates                = 1000
)

// Choice joins the summary of search.
type Choice struct {
	Layers           string  `json:"chosen"`
	Parameters       int     `json:"parameters"`
	ValidationError  float64 `json:"validation_error"`
	PublishedLabels  bool    `json:"labels_from_published_relations"`
	ResumedFromEpoch int     `json:"resumed_from_epoch"`
}

// Search is the command search.
func Search(j *job.Job) (*Choice, error) {
	if _, err := architectures(j, j.Features); err != nil { // to find mistakes before any halo is read
		return nil, err
	}
	needs, snapshots, err := load(j, searchName, searchHistoryName)
	if err != nil {
		return nil, err
	}
	features := network.Names(needs.Model.Features)
	untrained, err := architectures(j, features)
	if err != nil {
		return nil, err
	}
	run, err := resume[trainer.SearchState](j, snapshots, "Training", "Architectures")
	if err != nil {
		return nil, err
	}
	defer j.Time("train")()
	search, err := trainer.NewSearch(setup(j, snapshots), untrained, run.State)
	if err != nil {
		return nil, err
	}
	j.Printf("Training %d networks on %s", len(untrained), features)
	resumedFrom := run.State.Epochs
	if err := runSearch(j, search, run); err != nil {
		return nil, err
	}
	chosen, err := search.Choose(j.SearchTolerance)
	if err != nil {
		return nil, err
	}
	choice := &Choice{
		Layers: chosen.Layers, Parameters: len(chosen.Parameters), ValidationError: chosen.LeastError,
		PublishedLabels: needs.Published, ResumedFromEpoch: resumedFrom,
	}
	return choice, writeCandidates(j, search.Candidates, chosen)
}

// architectures makes the networks of SearchLayers.
func architectures(j *job.Job, features string) (all []trainer.Architecture, err error) {
	names := textfile.Fields(j.SearchLayers)
	if len(names) == 0 || len(names) > mostCandidates {
		return nil, fmt.Errorf("the key SearchLayers must list 1 to %d networks", mostCandidates)
	}
	if err := CheckKeys(j); err != nil {
		return nil, err
	}
	for _, name := range names {
		keys := j.Training
		keys.Layers = name
		keys.Features = features
		model, err := network.New(keys, schema.HaloFields, j.Seed)
		if err != nil {
			return nil, fmt.Errorf("in SearchLayers: %w", err)
		}
		if slices.ContainsFunc(all, func(a trainer.Architecture) bool { return a.Model.Shape.Equal(model.Shape) }) {
			return nil, fmt.Errorf("the key SearchLayers lists the network %s twice", name)
		}
		all = append(all, trainer.Architecture{Layers: name, Model: model})
	}
	return all, nil
}

func runSearch(j *job.Job, search *trainer.Search, run *job.Resumable[trainer.SearchState]) error {
	progress := j.Progress("epoch", run.State.Epochs, j.TrainEpochs)
	defer progress.Close()
	for !search.Finished() {
		if err := search.Epoch(); err != nil {
			return err
		}
		best := search.Best()
		progress.Done(run.State.Epochs, fmt.Sprintf("least validation error %.2f%% (%s)", 100*best.LeastError, best.Layers))
		if err := run.Reached(); err != nil {
			return err
		}
	}
	return nil
}

func writeCandidates(j *job.Job, candidates []trainer.Candidate, chosen trainer.Candidate) error {
	rows := [][]string{{"layers", "parameters", "best_validation_error", "epochs", "chosen"}}
	history := [][]string{append([]string{"layers"}, historyColumns...)}
	j.Printf("  %-16s %10s %17s %7s", "Layers", "parameters", "validation error", "epochs")
	for _, c := range candidates {
		mark := "0"
		if c == chosen {
			mark = "1"
		}
		rows = append(rows, []string{c.Layers, strconv.Itoa(len(c.Parameters)), errorText(c.LeastError), strconv.Itoa(c.Epochs), mark})
		for _, record := range c.History {
			history = append(history, append([]string{c.Layers}, historyRow(record)...))
		}
		j.Printf("  %-16s %10d %16.3f%% %7d", c.Layers, len(c.Parameters), 100*c.LeastError, c.Epochs)
	}
	j.Printf("The smallest network within %g%% of the least error is Layers=%s; give that to train or fit",
		100*j.SearchTolerance, chosen.Layers)
	if err := j.WriteTable(searchName, rows); err != nil {
		return err
	}
	return j.WriteTable(searchHistoryName, history)
}
