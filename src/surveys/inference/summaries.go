package inference

import (
	"errors"
	"math"

	"galaxynet/src/formats/table"
)

// roundingError is the relative spread up to which a column counts as constant.
const roundingError = 1e-14

// standardise scales the simulated and the observed summaries, and drops those that are constant.
// For each observation it names one of those that it differs in, if there is any.
func (t *tables) standardise(setup *Setup) (unmatched []string, err error) {
	s := t.summaries
	scalings := make([]scaling, s.Width())
	setup.Pool.Run(len(scalings), func(_, column int) { scalings[column] = newScaling(table.ColumnOf(s.Rows, column)) })
	unmatched = make([]string, len(t.observed.Rows))
	const sameValue, rowsPerTask = 1e-4, 1024
	var varied []int
	var constant []string
	for column, scaling := range scalings {
		if scaling.spread > roundingError*math.Abs(scaling.centre) {
			varied = append(varied, column)
			continue
		}
		constant = append(constant, s.Name(column))
		for i, row := range t.observed.Rows {
			if simulated := s.Rows[0][column]; math.Abs(row[column]-simulated) > sameValue*math.Abs(simulated) {
				unmatched[i] = s.Name(column)
			}
		}
	}
	if varied == nil {
		return nil, errors.New(s.Path + ": every summary is constant")
	} else if constant != nil {
		setup.Printf("Left out %d constant summaries: %.200s", len(constant), listed(constant))
	}
	for _, rows := range [][][]float64{s.Rows, t.observed.Rows} {
		setup.Pool.Ranges(len(rows), rowsPerTask, func(_, from, to int) {
			for i := from; i < to; i++ {
				for place, column := range varied {
					rows[i][place] = scalings[column].apply(rows[i][column])
				}
				rows[i] = rows[i][:len(varied)]
			}
		})
	}
	return unmatched, nil
}
