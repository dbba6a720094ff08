package importance

import (
	"bytes"
	"strconv"

	"github.com/sbinet/npyio"
	"gonum.org/v1/gonum/mat"

	"galaxynet/src/commands/job"
	"galaxynet/src/fitting/ranking"
	"galaxynet/src/formats/table"
	"galaxynet/src/numerics/forest"
)

func (r *Results) writeTables(j *job.Job) error {
	shares := [][]string{{"feature", "impurity", "permutation"}}
	for _, name := range r.Ranked() {
		shares = append(shares, []string{name, table.Number(r.Importance[name]), table.Number(r.Permutation[name])})
	}
	if err := j.WriteTable(tableName, shares); err != nil || r.Removal == nil {
		return err
	}
	steps := [][]string{{"features", "validation_error", "least_important"}}
	for _, step := range r.Removal {
		steps = append(steps, []string{strconv.Itoa(step.Features), table.Number(step.Error), step.Least})
	}
	return j.WriteTable(removalName, steps)
}

func gridTable(trials []ranking.Trial) [][]string {
	rows := [][]string{{"trees", "features_per_split", "min_split", "bootstrap", "validation_error"}}
	for _, t := range trials {
		rows = append(rows, []string{
			strconv.Itoa(t.Trees), strconv.Itoa(t.SplitFeatures), strconv.Itoa(t.MinSplit),
			strconv.FormatBool(t.Bootstrap), table.Number(t.Error),
		})
	}
	return rows
}

func writeExamples(j *job.Job, e *ranking.Examples) error {
	if err := j.Write(trainingName, func() ([]byte, error) { return npy(e.Training, len(e.Names)) }); err != nil {
		return err
	}
	return j.Write(validationName, func() ([]byte, error) { return npy(e.Validation, len(e.Names)) })
}

// npy is a table of the features and then the labels.
func npy(rows []forest.Row, features int) ([]byte, error) {
	values := mat.NewDense(len(rows), features+forest.Targets, nil)
	for i, row := range rows {
		for k, value := range row.Features[:features] {
			values.Set(i, k, float64(value))
		}
		for k, value := range row.Labels {
			values.Set(i, features+k, float64(value))
		}
	}
	var file bytes.Buffer
	err := npyio.Write(&file, values)
	return file.Bytes(), err
}
