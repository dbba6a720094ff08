package inference

import (
	"fmt"
	"slices"

	"galaxynet/src/formats/table"
)

// matchObserved gives the observations the columns of the summaries, in their order.
func (t *tables) matchObserved() error {
	o, s := t.observed, t.summaries
	for _, labels := range s.Labels {
		if column := table.Index(o.Names, labels.Name); column >= 0 {
			o.SetApart(column)
		}
	}
	if o.Width() == 1 && s.Width() > 1 {
		standUpright(o)
	}
	switch {
	case s.Width() > mostSummaries:
		return fmt.Errorf("%s has %d columns, but there may be %d at most", s.Path, s.Width(), mostSummaries)
	case len(o.Rows) > mostObservations:
		return fmt.Errorf("%s has %d observations, but there may be %d at most", o.Path, len(o.Rows), mostObservations)
	case hasNames(o) && hasNames(s):
		return matchByName(o, s)
	case o.Width() != s.Width():
		return fmt.Errorf("the observation in %s has a length of %d, but the summaries in %s have %d", o.Path, o.Width(), s.Path, s.Width())
	}
	return nil
}

func hasNames(s *table.Sheet) bool {
	return slices.ContainsFunc(s.Names, func(name string) bool { return name != "" })
}

// standUpright turns one observation that is written as a column into a row. Text beside the values names them.
func standUpright(o *table.Sheet) {
	o.Rows = table.Transpose(o.Rows)
	o.Names = nil
	if i := slices.IndexFunc(o.Labels, func(l table.Labels) bool { return table.IsText(l.Cells[0]) }); i >= 0 {
		o.Names = o.Labels[i].Cells
	}
}

func matchByName(o, s *table.Sheet) error {
	var places []int
	var lacking, extra []string
	for column, name := range s.Names {
		place := table.Index(o.Names, name)
		if place < 0 || slices.Contains(places, place) {
			lacking = append(lacking, s.Name(column))
		}
		places = append(places, place)
	}
	for place := range o.Names {
		if !slices.Contains(places, place) {
			extra = append(extra, o.Name(place))
		}
	}
	if lacking != nil || extra != nil {
		return fmt.Errorf("the columns of %s do not match those of %s. Only in the observation: %s. Only in the simulations: %s. "+
			"Measure both with the same keys, or give the same summary the same name", o.Path, s.Path, listed(extra), listed(lacking))
	}
	for i, row := range o.Rows {
		o.Rows[i] = pick(row, places)
	}
	return nil
}

// checkMeasurements refuses an observation that summarise or simulate measured otherwise than the simulations.
func checkMeasurements(setup *Setup) error {
	if setup.MeasurementOf == nil {
		return nil
	}
	simulated := setup.MeasurementOf(setup.SummaryTable)
	observed := setup.MeasurementOf(setup.ObservedSummary)
	if simulated == nil || observed == nil || setup.AllowOtherMeasurement {
		return nil
	}
	if differences := simulated.Differences(observed); differences != nil {
		return fmt.Errorf("the columns of %s were not measured as those of %s: they differ in %s. Give summarise and simulate the same "+
			"parameter file, or insist with AllowOtherMeasurement=yes", setup.ObservedSummary, setup.SummaryTable, listed(differences))
	}
	return nil
}
