package infer

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"galaxynet/src/commands/job"
	"galaxynet/src/formats/table"
	"galaxynet/src/numerics/ratio"
)

const (
	testableGroups = 10   // fewer held-out groups can show only a gross fault
	falseAlarms    = 0.01 // the chance that a right posterior fails any of the checks
	// A held-out simulation's posterior takes draws until they are worth this many samples, or for this many rounds.
	testSamples, testRounds = 50, 16
)

// Check is the test of one parameter, or of all together, on the held-out simulations.
type Check struct {
	Name string `json:"name"`
	// The shares of truths in the central intervals; for all together, in the regions of highest density.
	Coverage68 float64 `json:"coverage_68"`
	Coverage95 float64 `json:"coverage_95"`
	Fault      string  `json:"fault,omitempty"`

	ranks  []float64 // the share of each posterior that lies below the truth
	levels []float64 // of the least interval or region that holds it
}

// calibration is how the estimator does on simulations that it has never seen.
type calibration struct {
	checks    []Check   // by parameter, and then jointly
	surprises []float64 // by simulation
	gains     []float64 // by simulation: the log of the posterior over the prior, at the truth
	// usualSurprises adds those of training simulations, as a few held-out ones do not show the tail.
	usualSurprises []float64
	groups         int
}

// surprise is -log of the density of a summary.
func surprise(d ratio.Draws) float64 {
	return math.Log(float64(d.Len())) - floats.LogSumExp(d.Logs(ratio.LogEvidence))
}

// rank gives a simulation's rank in each parameter, that of its density, its surprise, and its gain.
func rank(e *ratio.Estimator, thread int, truth ratio.Simulation, j *job.Job, number int) []float64 {
	n, random := len(truth.Z), keyOf(j, testDraws).Stream(int64(number))
	all, draws := ratio.Draws{Parameters: n}, ratio.Draws{Parameters: n}
	var weights []float64
	for round, effective := 0, 0.0; round < testRounds && effective < testSamples; round++ {
		all.Values = e.Draw(thread, all.Values, truth, random)
		draws.Values = all.Values[len(all.Values)/all.Len():]
		weights, effective = draws.Weights()
	}
	logDensity := func(logs, z []float32) float32 { // with bounded parameters on their flat scale
		sum := logs[ratio.LogRatio]
		for i, bounded := range e.Bounded {
			if !bounded {
				sum -= z[i] * z[i] / 2
			}
		}
		return sum
	}
	ranks, atTruth := make([]float64, n+1), logDensity(all.Point(0))
	for i, weight := range weights {
		logs, z := draws.Point(i)
		for k := range z {
			if z[k] < truth.Z[k] {
				ranks[k] += weight
			}
		}
		if logDensity(logs, z) < atTruth {
			ranks[n] += weight
		}
	}
	logNormaliser := floats.LogSumExp(draws.Logs(ratio.LogWeight)) - math.Log(float64(draws.Len()))
	logsAtTruth, _ := all.Point(0)
	return append(ranks, surprise(draws), float64(logsAtTruth[ratio.LogRatio])-logNormaliser)
}

func calibrate(j *job.Job, p *problem, e *ratio.Estimator) calibration {
	defer j.Time("calibrate")()
	n := len(p.parameters)
	held := len(p.tests)
	simulations := slices.Concat(p.tests, p.training)
	simulations = simulations[:min(len(simulations), max(mostTests, 10*len(p.observed)))]
	rows := j.World.Spread(j.Pool, len(simulations), func(thread, i int) []float64 { return rank(e, thread, simulations[i], j, i) })
	columns := table.Transpose(rows[:held])
	c := calibration{surprises: columns[n+1], gains: columns[n+2], groups: len(distinct(p.testGroups))}
	c.usualSurprises = table.ColumnOf(rows, n+1)
	for i, ranks := range columns[:n+1] {
		check := Check{Name: "all together", ranks: ranks}
		for _, r := range ranks {
			check.levels = append(check.levels, 1-r)
			if i < n {
				check.levels[len(check.levels)-1] = math.Abs(2*r - 1)
			}
		}
		// A parameter with few values is taken to be one of the groups', whose ranks all rise and fall together.
		shared := slices.ContainsFunc(p.parameters[i%n:min(i+1, n)], func(q parameter) bool { return q.values <= p.groups && 2*p.groups <= len(p.training) })
		if i < n {
			check.Name = p.parameters[i].name
		}
		check.judge(p.testGroups, shared, i < n, n+1)
		c.checks = append(c.checks, check)
	}
	return c
}

// coverage is the share of truths within the interval or region of some credibility.
func (c *Check) coverage(level float64) float64 {
	return float64(floats.Count(func(x float64) bool { return x <= level }, c.levels)) / float64(len(c.levels))
}

// judge looks for a shift, a wrong width, and too many truths in the tails.
func (c *Check) judge(groups []string, shared, marginal bool, checks int) {
	c.Coverage68, c.Coverage95 = c.coverage(0.68), c.coverage(0.95)
	count := float64(len(distinct(groups)))
	independent := float64(len(groups))
	if count == 1 {
		return
	} else if shared || count < testableGroups {
		independent = count
	}
	chance := falseAlarms / float64(5*checks) // for each of five one-sided tests
	// deviation is that of the mean of uniform values from 1/2, in units of what chance allows.
	deviation := func(values []float64) float64 {
		return (stat.Mean(values, nil) - 0.5) / max(distuv.UnitNormal.Quantile(1-chance)/math.Sqrt(12*independent),
			distuv.StudentsT{Sigma: math.Sqrt(varianceOfMean(values, groups) * count / (count - 1)), Nu: count - 1}.Quantile(1-chance))
	}
	misses := distuv.Binomial{N: math.Ceil(min(independent, 1/(12*varianceOfMean(c.levels, groups)))), P: 0.05 + 1.0/testSamples}
	switch {
	case marginal && !(math.Abs(deviation(c.ranks)) <= 1):
		c.Fault = "biased"
	case deviation(c.levels) > 1 || misses.Survival(math.Round(misses.N*(1-c.Coverage95))-1) < chance:
		c.Fault = "too narrow"
	case deviation(c.levels) < -1:
		c.Fault = "too wide"
	}
}

// varianceOfMean allows for values of one group being alike.
func varianceOfMean(values []float64, groups []string) (variance float64) {
	mean, sums := stat.Mean(values, nil), make([]float64, len(values))
	for i, value := range values {
		sums[slices.Index(groups, groups[i])] += (value - mean) / float64(len(values))
	}
	return floats.Dot(sums, sums)
}

// failed reports whether any check found a fault.
func (c calibration) failed() bool {
	return slices.ContainsFunc(c.checks, func(check Check) bool { return check.Fault != "" })
}

// verdict is half a sentence.
func (c calibration) verdict() (text string, passed bool) {
	var faults []string
	for _, check := range c.checks {
		if check.Fault != "" {
			faults = append(faults, fmt.Sprintf("%s for %s (%.0f%% of truths within 68%%, %.0f%% within 95%%)", check.Fault, check.Name, 100*check.Coverage68, 100*check.Coverage95))
		}
	}
	tests := fmt.Sprintf("%d held-out simulations", len(c.surprises))
	if 3*c.groups < 2*len(c.surprises) {
		tests += fmt.Sprintf(" from %d of the groups", c.groups)
	}
	switch {
	case faults != nil:
		return fmt.Sprintf("Calibration FAILED on %s, where the posterior is %s", tests, listed(faults)), false
	case c.groups < testableGroups:
		return fmt.Sprintf("Calibration is UNPROVEN: %s show no fault, but a test takes %d groups in all", tests, 5*testableGroups), false
	}
	return "Calibration passed on " + tests, true
}
