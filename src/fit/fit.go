package fit

import (
	"cmp"
	"fmt"
	"math"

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
	model, cells, results := needs.Model, p.exact.Cells, new(Results)
	if needs.Labels {
		if results.Training, err = train.Train(j, needs, p.snapshots); err != nil {
			return nil, err
		}
	}

	s := newSearch(j, p, model)
	if results.StartLoss = cells.Score(s.values); math.IsInf(results.StartLoss.Total(), 0) {
		return nil, fmt.Errorf("%s gives outputs that are not finite, so no fit can start from it", cmp.Or(j.ModelFile, "the trained network"))
	}
	s.run()
	model.TrainedOn = shard.Domain(p.snapshots)
	results.ScoreResults, results.Evaluations = ScoreResults{cells.Score(s.values), len(cells.List)}, len(s.history)*j.SwarmParticles
	printScores(j, cells, []string{"before", "after"}, results.StartLoss, results.Loss)
	if err := j.WriteKeepingEarlier(network.FittedName, model.JSON); err != nil {
		return nil, err
	}
	return results, writeComparison(j, "fit", figure.Comparison{Cells: cells, Model: s.values, History: s.history})
}
