package infer

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"galaxynet/src/job"
	"galaxynet/src/prior"
)

// parameter is one that is to be inferred.
type parameter struct {
	name   string
	column int
	prior  prior.Prior
	// simulated is the distribution that its values were drawn from: as a rule, the prior.
	simulated prior.Prior
	values    int // that differ
}

// chooseParameters matches InferParameters and Priors to the table's columns.
func chooseParameters(j *job.Job, s *sheet, priors []prior.Prior) (chosen []parameter, err error) {
	var names, wanted []string
	for column := range s.width() {
		names = append(names, s.name(column))
	}
	named := priors[0].Name != ""
	switch {
	case j.InferParameters != "":
		wanted = strings.Split(j.InferParameters, ",")
	case named:
		for _, p := range priors {
			wanted = append(wanted, p.Name)
		}
	default:
		for column := range names {
			wanted = append(wanted, strconv.Itoa(column+1))
		}
	}
	if len(wanted) > mostParameters {
		return nil, fmt.Errorf("at most %d parameters can be inferred at once: name some in InferParameters", mostParameters)
	}
	for i, name := range wanted {
		name = strings.TrimSpace(name)
		column := indexFold(names, name)
		if number, err := strconv.Atoi(name); err == nil {
			column = number - 1
		}
		if column < 0 || column >= len(names) {
			return nil, fmt.Errorf("%s has no parameter %q, only: %s", s.path, name, strings.Join(names, ", "))
		}
		if slices.ContainsFunc(chosen, func(p parameter) bool { return p.column == column }) {
			return nil, fmt.Errorf("the key InferParameters has %s twice", names[column])
		}
		switch {
		case named:
			if i = prior.Index(priors, names[column]); i < 0 {
				return nil, fmt.Errorf("the key Priors has none for %s", names[column])
			}
		case len(priors) == len(names):
			i = column
		case len(priors) != len(wanted):
			return nil, fmt.Errorf("the key Priors has %d priors, but %s has %d parameters (%s): give one for each, or for each of InferParameters",
				len(priors), s.path, len(names), strings.Join(names, ", "))
		}
		if name = names[column]; name == strconv.Itoa(column+1) {
			name = "parameter_" + name
		}
		chosen = append(chosen, parameter{name: name, column: column, prior: priors[i]})
		chosen[len(chosen)-1].prior.Name = ""
	}
	return chosen, nil
}

// checkDraws makes sure that the simulations can give a posterior under the priors.
func checkDraws(j *job.Job, parameters []parameter, t *tables) error {
	shares := make([][]float64, len(parameters))
	for i := range parameters {
		p := &parameters[i]
		if err := p.recognise(t.parameters.path, columnOf(t.drawn, p.column)); err != nil {
			return err
		} else if p.simulated != p.prior {
			j.Printf("The simulations drew %s from about %s(%.4g,%.4g), so its posterior is reweighted to the prior %v",
				p.name, p.simulated.Kind, p.simulated.A, p.simulated.B, p.prior)
		}
		for _, row := range t.drawn {
			shares[i] = append(shares[i], p.simulated.CDF(row[p.column]))
		}
		for k, q := range parameters[:i] {
			if r := stat.Correlation(shares[i], shares[k], nil); math.Abs(r) > 0.1+4/math.Sqrt(float64(min(p.values, q.values))) {
				return fmt.Errorf("%s: %s and %s have a correlation of %.2f, but priors are independent: name only one of them in InferParameters",
					t.parameters.path, q.name, p.name, r)
			}
		}
	}
	return nil
}

// distance is Kolmogorov's, between sorted values and a distribution. It is 1 if any lies beyond its ends.
func distance(sorted []float64, p prior.Prior) (greatest float64) {
	n := float64(len(sorted))
	if rounding := 1e-3 * (p.B - p.A); p.Kind != prior.Normal && (sorted[0] < p.A-rounding || sorted[len(sorted)-1] > p.B+rounding) {
		return 1
	}
	for i, x := range sorted {
		greatest = max(greatest, math.Abs(p.CDF(x)-(float64(i)+0.5)/n))
	}
	return greatest
}

// recognise finds the distribution that the simulations drew from, and makes sure that it covers the prior.
func (p *parameter) recognise(path string, values []float64) error {
	slices.Sort(values)
	low, high := values[0], values[len(values)-1]
	if p.values = len(distinct(values)); p.values == 1 {
		return fmt.Errorf("%s: the parameter %s is constant, so nothing can be learnt of it: name the others in InferParameters", path, p.name)
	}
	if missed := 1 - p.prior.CDF(high) + p.prior.CDF(low); missed > min(0.02+9/float64(p.values), 0.8) {
		return fmt.Errorf("%s: %s runs from %g to %g, which leaves %.0f%% of its prior %v without simulations", path, p.name, low, high, 100*missed, p.prior)
	}
	mean, spread := stat.MeanStdDev(values, nil)
	others := []prior.Prior{{Kind: prior.Uniform, A: low, B: high}, {Kind: prior.Normal, A: mean, B: spread}}
	if low > 0 {
		others = append(others, prior.Prior{Kind: prior.LogUniform, A: low, B: high})
	}
	other := slices.MinFunc(others, func(a, b prior.Prior) int { return int(math.Copysign(1, distance(values, a)-distance(values, b))) })
	// Chance exceeds the second term once in 1,500 times, and the first does a posterior no harm.
	switch tolerance := min(0.02+2/math.Sqrt(float64(p.values)), 0.9); {
	case distance(values, p.prior) < tolerance:
		p.simulated = p.prior
	case distance(values, other) < tolerance:
		p.simulated = other
	default:
		return fmt.Errorf("%s: the values of %s follow neither its prior %v, nor any uniform, normal or loguniform distribution", path, p.name, p.prior)
	}
	return nil
}

// toNormal maps a simulated value to the estimator's scale. Few values are spread over the gaps
// between them by a uniform draw, or else the posterior would be a comb.
func (p *parameter) toNormal(value, uniform float64) float32 {
	u := p.simulated.CDF(value) + (uniform-0.5)/float64(p.values-1)
	u = min(math.Abs(u), 2-u)
	return float32(distuv.UnitNormal.Quantile(min(max(u, 1e-7), 1-1e-7)))
}

func (p *parameter) fromNormal(z float32) float64 {
	return p.simulated.Quantile(min(max(distuv.UnitNormal.CDF(float64(z)), 1e-15), 1-1e-15))
}

// logReweighting turns a posterior under the simulated distribution into one under the prior.
func (p *parameter) logReweighting(z float32) float32 {
	if p.prior == p.simulated {
		return 0
	}
	value := p.fromNormal(z)
	return float32(math.Log(p.prior.Density(value) / p.simulated.Density(value)))
}
