package infer

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	"galaxynet/src/job"
	"galaxynet/src/suite"
)

// Limits of a problem's size.
const (
	leastSimulations = 100
	leastGroups      = 5
	mostParameters   = 32 // to infer
	mostSummaries    = 2000
	mostObservations = 1000
)

// tables is what the user gives, with a row of each for every usable simulation.
type tables struct {
	parameters, summaries, observed *sheet
	groups                          []string    // nil if none are given
	drawn                           [][]float64 // the parameters, with those of the simulations that failed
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
	var sheets [3]*sheet
	var failures [3]error
	j.Pool.Run(len(sheets), func(_, i int) {
		sheets[i], failures[i] = readSheet([]string{j.ParameterTable, j.SummaryTable, j.ObservedSummary}[i])
	})
	if err := errors.Join(failures[:]...); err != nil {
		return nil, err
	}
	t = &tables{parameters: sheets[0], summaries: sheets[1], observed: sheets[2]}
	if a, b := t.parameters, t.summaries; len(a.rows)+len(a.blanks) == len(b.rows)+len(b.blanks) {
		a.rows, b.rows = a.withBlanks(), b.withBlanks()
	} else if len(a.rows) != len(b.rows) {
		return nil, fmt.Errorf("%s has %d rows and %s has %d, but each needs one for every simulation (write nan in a row that failed)",
			a.path, len(a.rows), b.path, len(b.rows))
	}
	if j.GroupTable != "" {
		if t.groups, err = readGroups(j.GroupTable, len(t.parameters.rows)); err != nil {
			return nil, err
		}
	}
	if err := t.matchObserved(); err != nil {
		return nil, err
	}
	return t, t.dropFailures(j)
}

// matchObserved gives the observations the columns of the summaries, in their order.
func (t *tables) matchObserved() error {
	o, s := t.observed, t.summaries
	if o.width() == 1 && len(o.rows) == s.width() {
		o.rows, o.names = transpose(o.rows), nil
	}
	switch {
	case o.width() != s.width():
		length := o.width()
		if length == 1 {
			length = len(o.rows)
		}
		return fmt.Errorf("the observation in %s has a length of %d, but the summaries in %s have %d", o.path, length, s.path, s.width())
	case s.width() > mostSummaries:
		return fmt.Errorf("%s has %d columns, but there may be %d at most", s.path, s.width(), mostSummaries)
	case len(o.rows) > mostObservations:
		return fmt.Errorf("%s has %d observations, but there may be %d at most", o.path, len(o.rows), mostObservations)
	}
	var places []int
	for _, name := range s.names {
		if place := indexFold(o.names, name); place >= 0 && !slices.Contains(places, place) {
			places = append(places, place)
		}
	}
	for i, row := range o.rows {
		if len(places) == s.width() {
			o.rows[i] = pick(row, places)
		}
	}
	return nil
}

func indexFold(names []string, name string) int {
	return slices.IndexFunc(names, func(own string) bool { return strings.EqualFold(own, name) })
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
	s, all := t.summaries, len(t.summaries.rows)
	ran := slices.DeleteFunc(slices.Clone(s.rows), func(row []float64) bool { return !slices.ContainsFunc(row, finite) })
	for column := range s.width() {
		if 2*len(slices.DeleteFunc(columnOf(ran, column), finite)) > len(ran) {
			j.Printf("Left out the summary %s, which is not finite in most simulations", s.name(column))
			for _, row := range slices.Concat(ran, t.observed.rows) {
				row[column] = 0
			}
		}
	}
	for i, row := range t.observed.rows {
		if column := slices.IndexFunc(row, func(x float64) bool { return !finite(x) }); column >= 0 {
			return fmt.Errorf("%s, observation %d: the summary %s is %v", t.observed.path, i+1, s.name(column), row[column])
		}
	}
	var usable []int
	for i, row := range t.parameters.rows {
		if allFinite(row) {
			if t.drawn = append(t.drawn, row); allFinite(s.rows[i]) {
				usable = append(usable, i)
			}
		}
	}
	if len(usable) < all {
		j.Printf("Left out %d of %d simulations, which hold NaN, an infinity or an empty cell", all-len(usable), all)
	}
	if len(usable) < leastSimulations {
		return fmt.Errorf("too few simulations: %s has %d that are usable, and at least %d are needed", s.path, len(usable), leastSimulations)
	}
	t.parameters.rows, s.rows = pick(t.parameters.rows, usable), pick(s.rows, usable)
	if t.groups != nil {
		t.groups = pick(t.groups, usable)
	}
	return nil
}
