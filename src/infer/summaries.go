package infer

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"galaxynet/src/job"
)

// scaling gives one summary a centre of 0 and a spread near 1.
type scaling struct {
	log            bool
	centre, spread float64 // the latter is 0 for a constant
}

// newScaling takes logs if they remove most of a skew, as of a power spectrum.
func newScaling(values []float64) (s scaling) {
	slices.Sort(values)
	if values[0] > 0 {
		logs := make([]float64, len(values))
		for i, x := range values {
			logs[i] = math.Log(x)
		}
		bulk := func(sorted []float64) []float64 { return sorted[len(sorted)/200 : len(sorted)-len(sorted)/200] }
		if skew := stat.Skew(bulk(values), nil); skew > 0.4 && math.Abs(stat.Skew(bulk(logs), nil)) < 0.75*skew {
			s.log, values = true, logs
		}
	}
	n := len(values) - 1
	if s.centre, s.spread = values[n/2], (values[n-n/40]-values[n/40])/4; s.spread == 0 {
		s.spread = (values[n] - values[0]) / 8
	}
	return s
}

// apply draws outliers in, so that they do not rule the regressions.
func (s scaling) apply(x float64) float64 {
	const linear = 4
	if s.log {
		x = math.Log(max(x, math.SmallestNonzeroFloat64))
	}
	if x = (x - s.centre) / s.spread; math.Abs(x) > linear {
		return math.Copysign(linear+math.Log1p(min(math.Abs(x), 1e30)-linear), x)
	}
	return x
}

// standardise scales the simulated and the observed summaries, and drops those that are constant.
// For each observation it names one of those that it differs in, if there is any.
func (t *tables) standardise(j *job.Job) (unmatched []string, err error) {
	s := t.summaries
	scalings := make([]scaling, s.width())
	j.Pool.Run(len(scalings), func(_, column int) { scalings[column] = newScaling(columnOf(s.rows, column)) })
	unmatched = make([]string, len(t.observed.rows))
	var varied []int
	var constant []string
	for column, scaling := range scalings {
		if scaling.spread > 1e-14*math.Abs(scaling.centre) {
			varied = append(varied, column)
			continue
		}
		constant = append(constant, s.name(column))
		for i, row := range t.observed.rows {
			if simulated := s.rows[0][column]; math.Abs(row[column]-simulated) > 1e-4*math.Abs(simulated) {
				unmatched[i] = s.name(column)
			}
		}
	}
	if varied == nil {
		return nil, errors.New(s.path + ": every summary is constant")
	} else if constant != nil {
		j.Printf("Left out %d constant summaries: %.200s", len(constant), listed(constant))
	}
	for _, rows := range [][][]float64{s.rows, t.observed.rows} {
		j.Pool.Ranges(len(rows), 1024, func(_, from, to int) {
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
