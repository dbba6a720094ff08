package inference

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"galaxynet/src/formats/table"
)

// checkEstimator refuses one that is wrong on the held-out simulations, or has learnt nothing.
func checkEstimator(setup *Setup, p *problem, c Calibration) error {
	if c.failed() && !setup.AllowUncalibrated {
		verdict, _ := c.verdict()
		return fmt.Errorf("%s. Give more simulations, or a narrower prior if the posterior is very sharp; or raise InferEpochs "+
			"or InferLayers; or insist with AllowUncalibrated=yes", verdict)
	}
	if !setup.AllowUninformative && !c.gainsInformation() && !p.anyCorrelation() {
		return fmt.Errorf("the summaries in %s tell nothing of the parameters in %s, so the posterior would be the prior. Are their rows "+
			"in the same order? If so, insist with AllowUninformative=yes", setup.SummaryTable, setup.ParameterTable)
	}
	return nil
}

// gainsInformation reports whether the held-out truths are likelier under their posteriors than under the prior.
func (c Calibration) gainsInformation() bool {
	const clearGain, sigmas = 0.2, 3
	mean, spread := stat.MeanStdDev(c.gains, nil)
	return mean > min(clearGain, sigmas*spread/math.Sqrt(float64(len(c.gains))))
}

// anyCorrelation reports whether a summary follows any parameter by more than chance. With all simulations, it finds
// a link that is too weak for the few that are held out.
func (in *Inputs) anyCorrelation() bool {
	parameters := table.Transpose(in.parameters.Rows)
	summaries := in.summaries
	pairs := float64(len(parameters) * summaries.Width())
	byChance := distuv.UnitNormal.Quantile(1-falseAlarms/(2*pairs)) / math.Sqrt(float64(len(summaries.Rows)))
	for column := range summaries.Width() {
		summary := table.ColumnOf(summaries.Rows, column)
		for _, parameter := range parameters {
			if math.Abs(stat.Correlation(parameter, summary, nil)) > byChance {
				return true
			}
		}
	}
	return false
}

// Judge refuses posteriors that cannot be trusted, unless the user insists, and sums up in one sentence.
func (e *Estimator) Judge(posteriors []Posterior) (verdict string, calibrated bool, err error) {
	const enoughSamples = 1000 // a posterior must be worth half of these, or of those asked for
	setup := e.setup
	verdict, calibrated = e.Calibration.verdict()
	if e.unsplit > 0 {
		calibrated = false
		verdict += fmt.Sprintf(", but with only %d in GroupTable no group was held out, and the variance between groups is untested",
			e.unsplit)
	}
	var outside, sparse []string
	for i, posterior := range posteriors {
		if name := e.unmatched[i]; name != "" {
			setup.Printf("Observation %d differs in the summary %s, which is the same in all simulations", i+1, name)
		}
		if posterior.Outside {
			outside = append(outside, strconv.Itoa(i+1))
		} else if posterior.Effective < float64(min(setup.PosteriorSamples, enoughSamples))/2 {
			sparse = append(sparse, fmt.Sprintf("%s is worth only %.0f independent samples", posterior.File, posterior.Effective))
		}
	}
	if outside != nil && !setup.AllowOutside {
		return "", false, fmt.Errorf("%s: observation %s lies outside the simulations, so no posterior holds for it. "+
			"Check its units and how it was measured, widen the priors of the simulations, or insist with AllowOutside=yes",
			setup.ObservedSummary, listed(outside))
	}
	if sparse != nil && !setup.AllowUncalibrated {
		return "", false, fmt.Errorf("%s: simulate a prior that is closer to the posterior, or insist with AllowUncalibrated=yes",
			listed(sparse))
	}
	clauses := []string{verdict, describeOutside(outside, len(posteriors))}
	if sparse != nil {
		clauses = append(clauses, listed(sparse))
	}
	return strings.Join(clauses, "; ") + ".", calibrated, nil
}

func describeOutside(outside []string, observations int) string {
	switch several := observations > 1; {
	case outside == nil && several:
		return "all observations lie within the simulations"
	case outside == nil:
		return "the observation lies within the simulations"
	case several:
		return "these observations lie OUTSIDE the simulations, so their posteriors cannot be trusted: " + listed(outside)
	}
	return "the observation lies OUTSIDE the simulations, so its posterior cannot be trusted"
}
