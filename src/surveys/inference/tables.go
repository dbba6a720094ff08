package inference

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"galaxynet/src/formats/table"
)

// Limits of a problem's size.
const (
	leastSimulations = 100
	leastGroups      = 5
	enoughGroups     = groupsPerHeldOut * testableGroups
	mostParameters   = 32 // to infer
	mostSummaries    = 2000
	mostObservations = 1000
)

// tables is what the user gives, with a row of each for every usable simulation.
type tables struct {
	parameters, summaries, observed *table.Sheet
	groups                          []string    // a label for each simulation, or nil if none are given
	drawn                           [][]float64 // the parameters as they were read, with those of the simulations that failed
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

func allFinite(row []float64) bool {
	return !slices.ContainsFunc(row, func(x float64) bool { return !finite(x) })
}

func readTables(setup *Setup) (t *tables, err error) {
	defer setup.Time("read")()
	paths := [...]string{setup.ParameterTable, setup.SummaryTable, setup.ObservedSummary}
	var sheets [len(paths)]*table.Sheet
	var failures [len(paths)]error
	setup.Pool.Run(len(sheets), func(_, i int) {
		sheets[i], failures[i] = table.ReadSheet(paths[i])
	})
	if err := errors.Join(failures[:]...); err != nil {
		return nil, err
	}
	t = &tables{parameters: sheets[0], summaries: sheets[1], observed: sheets[2]}
	for _, s := range sheets[:2] {
		for _, labels := range s.Labels {
			setup.Printf("%s: the column %q labels the rows, as in %.40q", s.Path, labels.Name, labels.Cells[0])
		}
	}
	if err := t.matchRows(); err != nil {
		return nil, err
	}
	if err := errors.Join(t.matchObserved(), checkMeasurements(setup)); err != nil {
		return nil, err
	}
	if setup.GroupTable != "" {
		if t.groups, err = readGroups(setup.GroupTable, t.parameters); err != nil {
			return nil, err
		}
	}
	return t, t.dropFailures(setup)
}

// dropFailures leaves out the summaries that most simulations lack, and then the simulations that lack any number.
func (t *tables) dropFailures(setup *Setup) error {
	for column := range t.parameters.Width() {
		if !slices.ContainsFunc(table.ColumnOf(t.parameters.Rows, column), finite) {
			return fmt.Errorf("%s: the column %s has no number: fill or remove it", t.parameters.Path, t.parameters.Name(column))
		}
	}
	s := t.summaries
	all := len(t.summaries.Rows)
	succeeded := slices.DeleteFunc(slices.Clone(s.Rows), func(row []float64) bool { return !slices.ContainsFunc(row, finite) })
	for column := range s.Width() {
		if 2*len(slices.DeleteFunc(table.ColumnOf(succeeded, column), finite)) > len(succeeded) {
			setup.Printf("Left out the summary %s, which is not finite in most simulations", s.Name(column))
			for _, row := range slices.Concat(succeeded, t.observed.Rows) {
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
		setup.Printf("Left out %d of %d simulations, which hold NaN, an infinity or an empty cell", all-len(usable), all)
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
