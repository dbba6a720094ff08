package train

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"galaxynet/kernels"
	"galaxynet/src/commands/job"
	"galaxynet/src/commands/job/checkpoint"
	"galaxynet/src/formats/textfile"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/machine/device"
	"galaxynet/src/machine/threads"
	"galaxynet/src/numerics/adam"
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

type searchState struct {
	Epochs     int
	Candidates []adam.State
}

type candidate struct {
	layers string
	*adam.Trainer
}

// Search is the command search. Each network learns exactly as it would in train.
func Search(j *job.Job) (*Choice, error) {
	names := textfile.Fields(j.SearchLayers)
	if _, err := untrained(j, names); err != nil {
		return nil, err
	}
	needs, snapshots, err := load(j, searchName, searchHistoryName)
	if err != nil {
		return nil, err
	}
	models, err := untrained(j, names) // now that Features is settled
	if err != nil {
		return nil, err
	}
	run, err := resume[searchState](j, snapshots, "Training", "Architectures")
	if err != nil {
		return nil, err
	}
	defer j.Time("train")()
	examples, err := newSyllabus(j, snapshots, needs.Model)
	if err != nil {
		return nil, err
	}
	examples.replicate()
	if run.State.Epochs == 0 {
		run.State.Candidates = make([]adam.State, len(names))
	}

	// Threads that have a network each never wait for one another. A GPU takes them one by one.
	pool, ownDevice := j.Pool, func() device.Device { return device.CPU(threads.NewPool(1)) }
	if j.Device.Name() != kernels.Name() || 2*len(names) <= j.World.Size*j.Pool.Size() {
		pool, ownDevice = threads.NewPool(1), func() device.Device { return j.Device }
	}
	candidates := make([]candidate, len(names))
	for i, model := range models {
		candidates[i].layers = names[i]
		candidates[i].Trainer, _ = examples.trainer(ownDevice(), model, &run.State.Candidates[i])
	}
	j.Printf("Training %d networks on %s", len(names), j.Features)
	choice := &Choice{PublishedLabels: needs.Published, ResumedFromEpoch: run.State.Epochs}
	if err := race(j, pool, candidates, run); err != nil {
		return nil, err
	}
	return choice, choice.choose(j, candidates)
}

func untrained(j *job.Job, names []string) (models []*network.Model, err error) {
	if len(names) == 0 || len(names) > mostCandidates {
		return nil, fmt.Errorf("the key SearchLayers must list 1 to %d networks", mostCandidates)
	}
	if err := CheckKeys(j); err != nil {
		return nil, err
	}
	for _, name := range names {
		keys := j.Training
		keys.Layers = name
		model, err := network.New(keys, schema.HaloFields, j.Seed)
		if err != nil {
			return nil, fmt.Errorf("in SearchLayers: %w", err)
		}
		if slices.ContainsFunc(models, func(m *network.Model) bool { return m.Shape.Equal(model.Shape) }) {
			return nil, fmt.Errorf("the key SearchLayers lists the network %s twice", name)
		}
		models = append(models, model)
	}
	return models, nil
}

func bySize(a, b candidate) int { return cmp.Compare(len(a.Parameters), len(b.Parameters)) }

func byError(a, b candidate) int { return cmp.Compare(a.LeastError, b.LeastError) }

// race trains all candidates epoch by epoch. After each, every rank knows all their states.
func race(j *job.Job, pool *threads.Pool, candidates []candidate, run *job.Resumable[searchState]) error {
	progress := j.Progress("epoch", run.State.Epochs, j.TrainEpochs)
	defer progress.Close()
	running := slices.SortedStableFunc(slices.Values(candidates), func(a, b candidate) int { return bySize(b, a) })
	for {
		if running = slices.DeleteFunc(running, candidate.Finished); len(running) == 0 {
			return nil
		}
		for i, content := range j.World.Spread(pool, len(running), func(_, i int) []byte {
			running[i].Epoch()
			content, _ := checkpoint.File[adam.State]{State: running[i].State}.Encode()
			return content
		}) {
			file, err := checkpoint.Decode[adam.State]("the state of "+running[i].layers, content)
			if err != nil {
				return err
			}
			*running[i].State = *file.State
		}
		run.State.Epochs++
		best := slices.MinFunc(candidates, byError)
		progress.Done(run.State.Epochs, fmt.Sprintf("least validation error %.2f%% (%s)", 100*best.LeastError, best.layers))
		if err := run.Reached(); err != nil {
			return err
		}
	}
}

// choose takes, as the paper does, the smallest network whose error is comparable to the least.
func (c *Choice) choose(j *job.Job, candidates []candidate) error {
	least := slices.MinFunc(candidates, byError).LeastError
	if err := checkLearnt(least); err != nil {
		return err
	}
	adequate := slices.DeleteFunc(slices.Clone(candidates), func(c candidate) bool { return c.LeastError > least*(1+j.SearchTolerance) })
	chosen := slices.MinFunc(adequate, func(a, b candidate) int { return cmp.Or(bySize(a, b), byError(a, b)) })
	c.Layers, c.Parameters, c.ValidationError = chosen.layers, len(chosen.Parameters), chosen.LeastError

	table, history := []string{"layers,parameters,best_validation_error,epochs,chosen\n"}, []string{"layers," + historyHeader}
	j.Printf("  %-16s %10s %17s %7s", "Layers", "parameters", "validation error", "epochs")
	for _, c := range candidates {
		mark := 0
		if c == chosen {
			mark = 1
		}
		table = append(table, fmt.Sprintf("%s,%d,%.6g,%d,%d\n", c.layers, len(c.Parameters), c.LeastError, c.Epochs, mark))
		history = append(history, historyRows(c.History, c.layers+","))
		j.Printf("  %-16s %10d %16.3f%% %7d", c.layers, len(c.Parameters), 100*c.LeastError, c.Epochs)
	}
	j.Printf("The smallest network within %g%% of the least error is Layers=%s; give that to train or fit", 100*j.SearchTolerance, c.Layers)
	if err := j.Write(searchName, func() ([]byte, error) { return []byte(strings.Join(table, "")), nil }); err != nil {
		return err
	}
	return j.Write(searchHistoryName, func() ([]byte, error) { return []byte(strings.Join(history, "")), nil })
}
