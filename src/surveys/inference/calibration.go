package inference

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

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

	Ranks  []float64 `json:"-"` // by simulation: the share of its posterior that lies below the truth
	levels []float64 // by simulation: the credibility of the least interval or region that holds the truth
}

// Calibration is how the estimator does on simulations that it has never seen.
type Calibration struct {
	Checks  []Check // by parameter, and then jointly
	HeldOut int     // the number of those simulations

	gains []float64 // by simulation: log(posterior / prior) at the truth
	// usualSurprises are those of held-out and of training simulations, as a few held-out ones do not show the tail.
	usualSurprises []float64
	groups         int // that were held out
}

// surprise is -log p(x), with p(x) the evidence: the density of the summaries under the prior.
func surprise(d ratio.Draws) float64 {
	return math.Log(float64(d.Len())) - floats.LogSumExp(d.Logs(ratio.LogEvidence))
}

// testOne compares a simulation's posterior with its truth. For n parameters it returns one list, which ranks can exchange:
// the truth's n ranks, the rank of its posterior density, its surprise, and its gain.
func testOne(e *ratio.Estimator, thread int, truth ratio.Simulation, random *rand.Rand) []float64 {
	n := len(truth.Z)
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
	ranks := make([]float64, n+1)
	atTruth := logDensity(all.Point(0))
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

func calibrate(setup *Setup, p *problem, e *ratio.Estimator) Calibration {
	defer setup.Time("calibrate")()
	n := len(p.inferred)
	const testsPerObservation = 10
	simulations := slices.Concat(p.tests, p.training)
	simulations = simulations[:min(len(simulations), max(mostTests, testsPerObservation*len(p.observations)))]
	rows := setup.World.Spread(setup.Pool, len(simulations), func(thread, i int) []float64 {
		return testOne(e, thread, simulations[i], keyOf(setup, testDraws).Stream(int64(i)))
	})
	densityColumn := n
	surpriseColumn := n + 1
	gainColumn := n + 2
	heldOut := table.Transpose(rows[:len(p.tests)])
	c := Calibration{
		HeldOut: len(p.tests), gains: heldOut[gainColumn],
		usualSurprises: table.ColumnOf(rows, surpriseColumn), groups: len(distinct(p.testGroups)),
	}
	checks := n + 1
	for i, q := range p.inferred {
		check := Check{Name: q.name, Ranks: heldOut[i]}
		for _, rank := range check.Ranks {
			check.levels = append(check.levels, math.Abs(2*rank-1))
		}
		check.judge(p.testGroups, p.sharedInGroups(q), true, checks)
		c.Checks = append(c.Checks, check)
	}
	joint := Check{Name: "all together", Ranks: heldOut[densityColumn]}
	for _, rank := range joint.Ranks {
		joint.levels = append(joint.levels, 1-rank)
	}
	joint.judge(p.testGroups, slices.ContainsFunc(p.inferred, p.sharedInGroups), false, checks)
	c.Checks = append(c.Checks, joint)
	return c
}

// sharedInGroups takes a parameter with few values to be the same within each group. Its ranks there rise and fall together.
func (p *problem) sharedInGroups(q parameter) bool {
	return q.values <= p.groupCount && 2*p.groupCount <= len(p.training)
}

// Coverage is the share of truths within the interval or region of some credibility.
func (c *Check) Coverage(level float64) float64 {
	return float64(floats.Count(func(x float64) bool { return x <= level }, c.levels)) / float64(len(c.levels))
}

// judge looks for a shift, a wrong width, and too many truths in the tails.
func (c *Check) judge(groups []string, shared, marginal bool, checks int) {
	c.Coverage68, c.Coverage95 = c.Coverage(0.68), c.Coverage(0.95)
	count := float64(len(distinct(groups)))
	independent := float64(len(groups))
	if count == 1 {
		return
	} else if shared || count < testableGroups {
		independent = count
	}
	const oneSidedTests = 5       // in each check
	const perUniformVariance = 12 // a uniform value in [0, 1] has a variance of 1/12
	chance := falseAlarms / float64(oneSidedTests*checks)
	// deviation is that of the mean of uniform values from 1/2, in units of what chance allows.
	deviation := func(values []float64) float64 {
		ifIndependent := distuv.UnitNormal.Quantile(1-chance) / math.Sqrt(perUniformVariance*independent)
		byGroups := distuv.StudentsT{Sigma: math.Sqrt(varianceOfMean(values, groups) * count / (count - 1)), Nu: count - 1}
		return (stat.Mean(values, nil) - 0.5) / max(ifIndependent, byGroups.Quantile(1-chance))
	}
	effective := min(independent, 1/(perUniformVariance*varianceOfMean(c.levels, groups)))
	misses := distuv.Binomial{N: math.Ceil(effective), P: 0.05 + 1.0/testSamples} // truths outside the 95% interval
	switch {
	case marginal && !(math.Abs(deviation(c.Ranks)) <= 1):
		c.Fault = "biased"
	case deviation(c.levels) > 1 || misses.Survival(math.Round(misses.N*(1-c.Coverage95))-1) < chance:
		c.Fault = "too narrow"
	case deviation(c.levels) < -1:
		c.Fault = "too wide"
	}
}

// varianceOfMean allows for values of one group being alike.
func varianceOfMean(values []float64, groups []string) (variance float64) {
	mean := stat.Mean(values, nil)
	sums := make([]float64, len(values))
	for i, value := range values {
		sums[slices.Index(groups, groups[i])] += (value - mean) / float64(len(values))
	}
	return floats.Dot(sums, sums)
}

// failed reports whether any check found a fault.
func (c Calibration) failed() bool {
	return slices.ContainsFunc(c.Checks, func(check Check) bool { return check.Fault != "" })
}

// verdict is the first clause of the sentence that Judge writes.
func (c Calibration) verdict() (text string, passed bool) {
	var faults []string
	for _, check := range c.Checks {
		if check.Fault != "" {
			faults = append(faults, fmt.Sprintf("%s for %s (%.0f%% of truths within 68%%, %.0f%% within 95%%)",
				check.Fault, check.Name, 100*check.Coverage68, 100*check.Coverage95))
		}
	}
	tests := fmt.Sprintf("%d held-out simulations", c.HeldOut)
	if 3*c.groups < 2*c.HeldOut {
		tests += fmt.Sprintf(" from %d of the groups", c.groups)
	}
	switch {
	case faults != nil:
		return fmt.Sprintf("Calibration FAILED on %s, where the posterior is %s", tests, listed(faults)), false
	case c.groups < testableGroups:
		return fmt.Sprintf("Calibration is UNPROVEN: %s show no fault, but a test takes %d groups in all", tests, enoughGroups), false
	}
	return "Calibration passed on " + tests, true
}
