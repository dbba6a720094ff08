// Package fit holds the commands that meet the observations: loss, which scores a model, and fit,
// which improves it.
package fit

import (
	"cmp"
	"fmt"
	"strings"

	"galaxynet/src/commands/job"
	"galaxynet/src/commands/train"
	"galaxynet/src/fitting/loss"
	obs "galaxynet/src/fitting/observations"
	"galaxynet/src/fitting/shard"
	"galaxynet/src/fitting/verdict"
	"galaxynet/src/formats/figure"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/haloes/cosmology"
)

// problem is the haloes and the observations, ready to be compared.
type problem struct {
	snapshots []*shard.Snapshot
	exact     *loss.Evaluator
}

// open returns ModelFile, or nil, and the snapshots. Trees may take long, so all that can be checked
// without them is checked first.
func open(j *job.Job) (model *network.Model, sources []*catalogue.Snapshot, err error) {
	if j.ModelFile != "" {
		model, err = j.ReadModel()
	}
	if err == nil {
		_, err = readObservations(j, cosmology.Paper.H)
		err = j.World.Agree(cmp.Or(err, train.CheckKeys(j)))
	}
	if err == nil {
		sources, err = j.OpenHaloes(j.FitRedshifts)
	}
	if err == nil && model != nil {
		err = j.CheckModel(model, sources)
	}
	return model, sources, err
}

func readObservations(j *job.Job, h float64) (obs.Set, error) {
	set, err := obs.Read(j.Observations, h)
	if err != nil {
		return set, err
	}
	return set, set.CheckAgreement(j.Observations, j.Loss)
}

// setUp reads the inputs, once it is clear that the outputs can be written.
func setUp(j *job.Job, sources []*catalogue.Snapshot, needs shard.Needs, withTrends bool, outputs ...string) (*problem, error) {
	set, err := readObservations(j, sources[0].Cosmology.H)
	if err = j.World.Agree(err); err != nil {
		return nil, err
	}
	if keys := set.Outweighing(j.Loss); keys != nil {
		j.Printf("These keys outweigh the errors in the files; set them to 0 if those include systematics: %s", strings.Join(keys, ", "))
	}
	set.AddGlobalErrors(j.Loss)
	for _, path := range obs.Paths(&j.Observations) {
		j.NoteInputs(*path)
	}
	if err := j.Prepare(outputs...); err != nil {
		return nil, err
	}
	needs.WholeBox, needs.Clustering = true, loss.ClusteringSnapshot(set, sources)
	snapshots, err := j.LoadHaloes(sources, needs)
	if err != nil {
		return nil, err
	}

	defer j.Time("prepare")()
	cells, err := loss.NewCells(set, j.Loss, snapshots)
	if err != nil {
		return nil, err
	}
	if withTrends {
		cells.Watch(snapshots)
	}
	j.Printf("%d cells; %s", len(cells.List), cells.Omissions())
	for statistic, n := range cells.Count() {
		if n == 0 && set[statistic] != nil {
			j.Printf("No cell of %v is left, so it does not count. A snapshot takes only the points within half the way to its neighbour", obs.Statistic(statistic))
		}
	}
	return &problem{snapshots, loss.NewEvaluator(j.World, j.Device, cells, snapshots, j.Scatter, j.Seed)}, nil
}

// judge compares model values with the cells.
func judge(j *job.Job, cells *loss.Cells, model []float64, heldOut *loss.Score) verdict.Verdict {
	var judged []verdict.Cell
	for i, c := range cells.List {
		judged = append(judged, verdict.Cell{
			Statistic: c.Statistic, Redshift: c.Redshift, LogMass: c.LogMass, Observed: c.Observed, Sigma: c.Sigma, Model: model[i],
		})
	}
	return verdict.Judge(judged, heldOut, obs.Given(j.Observations))
}

// printScores prints a line of losses by statistic under each name.
func printScores(j *job.Job, cells *loss.Cells, names []string, scores ...loss.Score) {
	lines := []string{fmt.Sprintf("%-8s%10s", "", "total"), fmt.Sprintf("%-8s%10d", "cells", len(cells.List))}
	for i, score := range scores {
		lines = append(lines, fmt.Sprintf("%-8s%10.1f", names[i], score.Total()))
	}
	for statistic, n := range cells.Count() {
		if n > 0 {
			lines[0] += fmt.Sprintf("%10v", obs.Statistic(statistic))
			lines[1] += fmt.Sprintf("%10d", n)
			for i, score := range scores {
				lines[2+i] += fmt.Sprintf("%10.1f", score[statistic])
			}
		}
	}
	j.Printf("%s", strings.Join(lines, "\n"))
}

// writeComparison writes the table and the figure of model against observations.
func writeComparison(j *job.Job, stem string, comparison figure.Comparison) error {
	defer j.Time("figure")()
	comparison.Synthetic = j.Synthetic()
	if err := j.Write(stem+".csv", func() ([]byte, error) { return comparison.Cells.CSV(comparison.Model), nil }); err != nil {
		return err
	}
	return j.Write(stem+".png", comparison.PNG)
}
