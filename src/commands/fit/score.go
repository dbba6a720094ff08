package fit

import (
	"fmt"
	"strings"

	"galaxynet/src/commands/job"
	"galaxynet/src/fitting/loss"
	obs "galaxynet/src/fitting/observations"
	"galaxynet/src/fitting/overview"
	"galaxynet/src/fitting/shard"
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
	in, err := read(j, sources, shard.Needs{Model: model, Labels: model == nil}, "loss.csv", "loss.png")
	if err != nil {
		return nil, err
	}
	name, scored := "labels", loss.Model(loss.Labels{})
	if model != nil {
		name, scored = "model", loss.Network{Device: j.Device, Packed: model.Pack()}
	}
	stop := j.Time("prepare")
	evaluator := loss.NewEvaluator(j.World, j.Device, in.cells, in.snapshots, j.Scatter, j.Seed)
	stop()
	stop = j.Time("loss")
	values := evaluator.Values(scored)
	stop()
	results := &ScoreResults{in.cells.Score(values), len(in.cells.List)}
	printScores(j, in.cells, namedScore{name, results.Loss})
	return results, writeComparison(j, "loss", overview.Comparison{Cells: in.cells, Model: values})
}

type namedScore struct {
	name  string
	score loss.Score
}

// printScores prints a line of losses by statistic for each score.
func printScores(j *job.Job, cells *loss.Cells, scores ...namedScore) {
	lines := []string{fmt.Sprintf("%-8s%10s", "", "total"), fmt.Sprintf("%-8s%10d", "cells", len(cells.List))}
	for _, s := range scores {
		lines = append(lines, fmt.Sprintf("%-8s%10.1f", s.name, s.score.Total()))
	}
	for statistic, n := range cells.Count() {
		if n > 0 {
			lines[0] += fmt.Sprintf("%10v", obs.Statistic(statistic))
			lines[1] += fmt.Sprintf("%10d", n)
			for i, s := range scores {
				lines[2+i] += fmt.Sprintf("%10.1f", s.score[statistic])
			}
		}
	}
	j.Printf("%s", strings.Join(lines, "\n"))
}
