package infer

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"

	"galaxynet/src/commands/job"
	"galaxynet/src/formats/table"
	"galaxynet/src/surveys/suite"
)

// Limits of a problem's size.
const (
	leastSimulations = 100
	leastGroups      = 5
	enoughGroups     = 5 * testableGroups // a fifth are held out at most
	mostParameters   = 32                 // to infer
	mostSummaries    = 2000
	mostObservations = 1000
)

// tables is what the user gives, with a row of each for every usable simulation.
type tables struct {
	parameters, summaries, observed *table.Sheet
	groups                          []string    // nil if none are given
	drawn                           [][]float64 // the parameters as they were read, with those of the simulations that failed
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

func allFinite(row []float64) bool {
	return !slices.ContainsFunc(row, func(x float64) bool { return !finite(x) })
}

// findTables fills in the files that simulate writes.
func findTables(j *job.Job) error {
	if j.ParameterTable == "" && j.SummaryTable == "" {
		if _, err := os.Stat(j.Path(suite.ParametersName)); err != nil {
			return fmt.Errorf("there is no %s: run `galaxynet simulate` first, or give ParameterTable and SummaryTable", j.Path(suite.ParametersName))
		}
		if _, err := os.Stat(j.Path(suite.GroupsName)); err == nil {
			j.GroupTable = cmp.Or(j.GroupTable, j.Path(suite.GroupsName))
		}
		var simulated struct{ Synthetic bool }
		if summary, err := os.ReadFile(j.Path("simulate.json")); err == nil && json.Unmarshal(summary, &simulated) == nil && simulated.Synthetic {
			j.MarkSynthetic()
		}
	}
	j.ParameterTable, j.SummaryTable = cmp.Or(j.ParameterTable, j.Path(suite.ParametersName)), cmp.Or(j.SummaryTable, j.Path(suite.SummariesName))
	if j.ObservedSummary == "" {
		j.ObservedSummary = j.Path(suite.ObservedName)
		if _, err := os.Stat(j.ObservedSummary); err != nil {
			return fmt.Errorf("give ObservedSummary, a file with a row like those of %s, or run `galaxynet summarise` first", j.SummaryTable)
		}
	}
	j.NoteInputs(j.ParameterTable, j.SummaryTable, j.GroupTable, j.ObservedSummary)
	return nil
}

func readTables(j *job.Job) (t *tables, err error) {
	defer j.Time("read")()
	if err := findTables(j); err != nil {
		return nil, err
	}
	var sheets [3]*table.Sheet
	var failures [3]error
	j.Pool.Run(len(sheets), func(_, i int) {
		sheets[i], failures[i] = table.ReadSheet([]string{j.ParameterTable, j.SummaryTable, j.ObservedSummary}[i])
	})
	if err := errors.Join(failures[:]...); err != nil {
		return nil, err
	}
	t = &tables{parameters: sheets[0], summaries: sheets[1], observed: sheets[2]}
	for _, s := range sheets[:2] {
		for _, labels := range s.Labels {
			j.Printf("%s: the column %q labels the rows, as in %.40q", s.Path, labels.Name, labels.Cells[0])
		}
	}
	if err := t.matchRows(); err != nil {
		return nil, err
	}
	if err := errors.Join(t.matchObserved(), checkMeasurements(j)); err != nil {
		return nil, err
	}
	if j.GroupTable != "" {
		if t.groups, err = readGroups(j.GroupTable, t.parameters); err != nil {
			return nil, err
		}
	}
	return t, t.dropFailures(j)
}

func pick[T any](values []T, places []int) []T {
	picked := make([]T, len(places))
	for i, place := range places {
		picked[i] = values[place]
	}
	return picked
}

// dropFailures leaves out the summaries that most simulations lack, and then the simulations that lack any number.
func (t *tables) dropFailures(j *job.Job) error {
	for column := range t.parameters.Width() {
		if !slices.ContainsFunc(table.ColumnOf(t.parameters.Rows, column), finite) {
			return fmt.Errorf("%s: the column %s has no number: fill or remove it", t.parameters.Path, t.parameters.Name(column))
		}
	}
	s, all := t.summaries, len(t.summaries.Rows)
	ran := slices.DeleteFunc(slices.Clone(s.Rows), func(row []float64) bool { return !slices.ContainsFunc(row, finite) })
	for column := range s.Width() {
		if 2*len(slices.DeleteFunc(table.ColumnOf(ran, column), finite)) > len(ran) {
			j.Printf("Left out the summary %s, which is not finite in most simulations", s.Name(column))
			for _, row := range slices.Concat(ran, t.observed.Rows) {
				row[column] = 0
			}
		}
	}
	for i, row := range t.observed.Rows {
		if column := slices.IndexFunc(row, func(x float64) bool { return !finite(x) }); column >= 0 {
			return fmt.Errorf("%s, observation %d: the summary %s is %v", t.observed.Path, i+1, s.Name(column), row[column])
		}
	}
	var usable []int
	for i, row := range t.parameters.Rows {
		if allFinite(row) && allFinite(s.Rows[i]) {
			usable = append(usable, i)
		}
	}
	if err := t.checkRepeats(usable); err != nil {
		return err
	}
	if len(usable) < all {
		j.Printf("Left out %d of %d simulations, which hold NaN, an infinity or an empty cell", all-len(usable), all)
	}
	if len(usable) < leastSimulations {
		return fmt.Errorf("too few simulations: %s has %d that are usable, and at least %d are needed",
			s.Path, len(usable), leastSimulations)
	}
	t.drawn = t.parameters.Rows
	t.parameters.Rows = pick(t.drawn, usable)
	s.Rows = pick(s.Rows, usable)
	if t.groups != nil {
		t.groups = pick(t.groups, usable)
	}
	return nil
}
