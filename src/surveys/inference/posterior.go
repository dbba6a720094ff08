package inference

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat"

	"galaxynet/kernels"
	"galaxynet/src/formats/table"
	"galaxynet/src/numerics/random"
	"galaxynet/src/numerics/ratio"
)

// Draws go on until they are worth this many times the samples, so that few are picked twice, or
// until there are this many for each sample.
const oversampling, mostDrawsPerSample = 2, 100

// That limit on the number of draws is kept between these.
const leastDrawLimit, mostDraws = 100_000, 4_000_000

// leastSurprise is -log of a density of a thousandth of the usual one. With little noise nearly all summaries are equally
// likely, yet a truth at the end of its prior gives one a few sigma beyond them.
const leastSurprise = 7

// Posterior describes the samples for one observation.
type Posterior struct {
	File      string     `json:"file"` // in which the caller keeps the samples
	Outside   bool       `json:"outside_simulations"`
	Effective float64    `json:"effective_samples"`
	Intervals []Interval `json:"intervals"`

	Samples [][]float64 `json:"-"` // each a row of the parameters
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

// Sample draws the posterior of an observation, from 0, by importance resampling. Every rank calls it.
func (e *Estimator) Sample(observation int) (Posterior, error) {
	const resampleDraws = -1 // the tasks of drawWeighted take the sequences from 0 up
	setup := e.setup
	p := e.problem
	defer setup.Time("sample")()
	o := p.observations[observation]
	key := keyOf(setup, sampleDraws).With(int64(observation))
	draws, weights, effective := e.drawWeighted(o.Simulation, key)
	if effective == 0 {
		return Posterior{}, fmt.Errorf("%s: observation %d has no posterior: it lies far outside the simulations, "+
			"or a prior is far narrower than they are", setup.ObservedSummary, observation+1)
	}
	result := Posterior{Effective: effective}
	result.Outside = o.remote || p.unmatched[observation] != "" || beyond(surprise(draws), e.Calibration.usualSurprises, leastSurprise)
	for _, point := range ratio.Resample(weights, setup.PosteriorSamples, key.Stream(resampleDraws)) {
		_, z := draws.Point(point)
		row := make([]float64, len(z))
		for k := range z {
			row[k] = p.inferred[k].fromNormal(z[k])
		}
		result.Samples = append(result.Samples, row)
	}
	for k, values := range table.Transpose(result.Samples) {
		result.Intervals = append(result.Intervals, newInterval(p.inferred[k].name, values))
	}
	return result, nil
}

// drawWeighted draws from the proposals in growing rounds. effective is the number of independent samples that the draws are worth.
func (e *Estimator) drawWeighted(observed ratio.Simulation, key random.Key) (draws ratio.Draws, weights []float64, effective float64) {
	draws.Parameters = len(e.inferred)
	enough := oversampling * e.setup.PosteriorSamples
	most := min(max(mostDrawsPerSample*e.setup.PosteriorSamples, leastDrawLimit), mostDraws)
	perTask := e.ratio.Members * kernels.TileSize
	for done := 0; effective < float64(enough) && draws.Len() < most; {
		tasks := max(min(enough, most)/perTask+1, done/3)
		parts := e.setup.World.Spread(e.setup.Pool, tasks, func(thread, i int) []float32 {
			values := e.ratio.Draw(thread, nil, observed, key.Stream(int64(done+i)))
			e.reweight(ratio.Draws{Values: values, Parameters: draws.Parameters})
			return values
		})
		for _, values := range parts {
			draws.Values = append(draws.Values, values...)
		}
		done += tasks
		weights, effective = draws.Weights()
	}
	return draws, weights, effective
}

// reweight takes draws from the distributions of the simulations to the priors.
func (p *problem) reweight(draws ratio.Draws) {
	for point := range draws.Len() {
		logs, z := draws.Point(point)
		for k := range z {
			logs[ratio.LogWeight] += p.inferred[k].logReweighting(z[k])
		}
	}
}

// newInterval sorts the samples.
func newInterval(name string, samples []float64) Interval {
	slices.Sort(samples)
	at := func(share float64) float64 { return stat.Quantile(share, stat.Empirical, samples, nil) }
	mean, spread := stat.MeanStdDev(samples, nil)
	return Interval{
		Name: name, Mean: mean, Spread: spread, Median: at(0.5),
		Within68: [2]float64{at(0.16), at(0.84)}, Within95: [2]float64{at(0.025), at(0.975)},
	}
}
