package fit

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"math"

	"galaxynet/src/checkpoint"
	"galaxynet/src/figure"
	"galaxynet/src/job"
	"galaxynet/src/loss"
	"galaxynet/src/network"
	"galaxynet/src/shard"
	"galaxynet/src/train"
)

// Results joins the summary of fit. Both losses are exact.
type Results struct {
	ScoreResults
	StartLoss       loss.Score     `json:"start_loss"`
	Evaluations     int            `json:"evaluations"`
	ResumedFromStep int            `json:"resumed_from_step"`
	Training        *train.Results `json:"training,omitempty"`
}

// state is what a checkpoint of fit holds.
type state struct {
	Training train.State
	Search   searchState
}

// settings describes a fit from a starting model, or from training if that is nil.
func settings(j *job.Job, p *problem, start *network.Model) checkpoint.Settings {
	all, cells := j.Changed("Scatter", "Loss", "Search"), p.exact.Cells
	all["the haloes"] = shard.Digest(j.World, p.snapshots)
	all["the observations"] = fmt.Sprintf("%x", sha256.Sum256(cells.Description()))
	if start == nil {
		maps.Copy(all, j.Changed("Training"))
	} else {
		all["ModelFile"] = fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, start.Features, start.Targets, start.Shape, start.Parameters)))
	}
	return all
}

// Run is the command fit.
func Run(j *job.Job) (*Results, error) {
	model, sources, err := open(j)
	if err != nil {
		return nil, err
	}
	needs, outputs := shard.Needs{Model: model, Sampling: true}, []string{network.FittedName, "fit.csv", "fit.png"}
	if model == nil {
		if needs, err = train.Start(j, sources); err != nil {
			return nil, err
		}
		outputs = append(outputs, train.ModelName)
	}
	p, err := setUp(j, sources, needs, outputs...)
	if err != nil {
		return nil, err
	}
	start := model // whose parameters stay until the search has ended
	run, err := job.Resume[state](j, func() checkpoint.Settings { return settings(j, p, start) })
	if err != nil {
		return nil, err
	}
	model, cells, results := needs.Model, p.exact.Cells, &Results{ResumedFromStep: len(run.State.Search.History)}
	if needs.Labels {
		if results.Training, err = train.Train(j, needs, p.snapshots, &run.State.Training, run.Reached); err != nil {
			return nil, err
		}
	}

	s := newSearch(j, p, model, &run.State.Search)
	if results.StartLoss = s.StartLoss; math.IsInf(s.StartLoss.Total(), 0) {
		return nil, fmt.Errorf("%s gives outputs that are not finite, so no fit can start from it", cmp.Or(j.ModelFile, "the trained network"))
	}
	if err := s.run(run.Reached); err != nil {
		return nil, err
	}
	if len(s.History) < j.SwarmSteps {
		j.Printf("The swarm settled after step %d: its mean loss changed by less than SwarmStop", len(s.History))
	}
	model.TrainedOn = shard.Domain(p.snapshots)
	results.ScoreResults, results.Evaluations = ScoreResults{cells.Score(s.values), len(cells.List)}, len(s.History)*j.SwarmParticles
	printScores(j, cells, []string{"before", "after"}, results.StartLoss, results.Loss)
	if err := j.WriteKeepingEarlier(network.FittedName, model.JSON); err != nil {
		return nil, err
	}
	return results, writeComparison(j, "fit", figure.Comparison{Cells: cells, Model: s.values, History: s.History})
}
