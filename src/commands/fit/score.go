package fit

import (
	"galaxynet/kernels"
	"galaxynet/src/commands/job"
	"galaxynet/src/fitting/loss"
	"galaxynet/src/fitting/shard"
	"galaxynet/src/formats/figure"
)

// ScoreResults joins the summary of loss.
type ScoreResults struct {
	Loss  loss.Score `json:"loss"`
	Cells int        `json:"cells"`
}

// Score is the command loss.
func Score(j *job.Job) (*ScoreResults, error) {
	model, sources, err := open(j)
	if err != nil {
		return nil, err
	}
	var packed *kernels.Network
	if model != nil {
		packed = model.Pack()
	}
	p, err := setUp(j, sources, shard.Needs{Model: model, Labels: model == nil}, false, "loss.csv", "loss.png")
	if err != nil {
		return nil, err
	}
	stop := j.Time("loss")
	values := p.exact.Model(packed)
	stop()
	cells, name := p.exact.Cells, "model"
	if packed == nil {
		name = "labels"
	}
	results := &ScoreResults{cells.Score(values), len(cells.List)}
	printScores(j, cells, []string{name}, results.Loss)
	return results, writeComparison(j, "loss", figure.Comparison{Cells: cells, Model: values})
}
