package infer

import (
	"fmt"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/stat"

	"galaxynet/kernels"
	"galaxynet/src/commands/job"
	"galaxynet/src/formats/table"
	"galaxynet/src/numerics/ratio"
)

// Draws go on until they are worth this many times the samples, so that few are picked twice, or
// until there are this many for each sample.
const oversampling, mostDrawsPerSample = 2, 100

// leastSurprise is -log of a density of a thousandth of the usual one. With little noise nearly all summaries are equally
// likely, yet a truth at the end of its prior gives one a few sigma beyond them.
const leastSurprise = 7

// Posterior describes the samples for one observation.
type Posterior struct {
	File      string     `json:"file"`
	Outside   bool       `json:"outside_simulations"`
	Effective float64    `json:"effective_samples"`
	Intervals []Interval `json:"intervals"`

	samples [][]float64
}

// Interval is one parameter's marginal posterior. Its ranges are central.
type Interval struct {
	Name     string     `json:"name"`
	Mean     float64    `json:"mean"`
	Spread   float64    `json:"standard_deviation"`
	Median   float64    `json:"median"`
	Within68 [2]float64 `json:"within_68"`
	Within95 [2]float64 `json:"within_95"`
}

func samplesName(observation int) string {
	if observation == 0 {
		return "samples.csv"
	}
	return fmt.Sprintf("samples-observation%d.csv", observation+1)
}

// sample resamples draws from the proposals by their importance.
func sample(j *job.Job, p *problem, e *ratio.Estimator, c calibration, number int) (Posterior, error) {
	defer j.Time("sample")()
	o, key, wanted := p.observed[number], keyOf(j, sampleDraws).With(int64(number)), j.PosteriorSamples
	result, draws := Posterior{File: samplesName(number)}, ratio.Draws{Parameters: len(p.parameters)}
	var weights []float64
	perTask, most := e.Members*kernels.TileSize, max(mostDrawsPerSample*min(wanted, 40000), 1e5)
	for done := 0; result.Effective < float64(oversampling*wanted) && draws.Len() < most; {
		tasks := max(min(oversampling*wanted, most)/perTask+1, done/3)
		for _, values := range j.World.Spread(j.Pool, tasks, func(thread, i int) []float32 {
			own := ratio.Draws{Values: e.Draw(thread, nil, o.Simulation, key.Stream(int64(done+i))), Parameters: draws.Parameters}
			for point := range own.Len() {
				logs, z := own.Point(point)
				for k := range z {
					logs[ratio.LogWeight] += p.parameters[k].logReweighting(z[k])
				}
			}
			return own.Values
		}) {
			draws.Values = append(draws.Values, values...)
		}
		done += tasks
		weights, result.Effective = draws.Weights()
	}
	if result.Effective == 0 {
		return result, fmt.Errorf("%s: observation %d has no posterior: it lies far outside the simulations, or a prior is far narrower "+
			"than they are", j.ObservedSummary, number+1)
	}
	result.Outside = o.remote || p.unmatched[number] != "" || beyond(surprise(draws), c.usualSurprises, leastSurprise)
	for _, point := range ratio.Resample(weights, wanted, key.Stream(-1)) {
		_, z := draws.Point(point)
		row := make([]float64, len(z))
		for k := range z {
			row[k] = p.parameters[k].fromNormal(z[k])
		}
		result.samples = append(result.samples, row)
	}
	for k, values := range table.Transpose(result.samples) {
		slices.Sort(values)
		at := func(share float64) float64 { return stat.Quantile(share, stat.Empirical, values, nil) }
		mean, spread := stat.MeanStdDev(values, nil)
		result.Intervals = append(result.Intervals, Interval{
			p.parameters[k].name, mean, spread, at(0.5), [2]float64{at(0.16), at(0.84)}, [2]float64{at(0.025), at(0.975)},
		})
	}
	return result, nil
}

func (p *Posterior) csv() ([]byte, error) {
	rows := make([][]string, 1+len(p.samples))
	for _, interval := range p.Intervals {
		rows[0] = append(rows[0], table.Text(interval.Name))
	}
	for i, sample := range p.samples {
		rows[i+1] = table.Numbers(sample...)
	}
	return table.CSV(rows)
}

func intervalsCSV(posteriors []Posterior) ([]byte, error) {
	rows := [][]string{{"observation", "parameter", "mean", "standard_deviation", "median", "low_68", "high_68", "low_95", "high_95"}}
	for number, p := range posteriors {
		for _, i := range p.Intervals {
			row := []string{strconv.Itoa(number + 1), table.Text(i.Name)}
			rows = append(rows, append(row, table.Numbers(i.Mean, i.Spread, i.Median, i.Within68[0], i.Within68[1], i.Within95[0], i.Within95[1])...))
		}
	}
	return table.CSV(rows)
}
