package inference

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"galaxynet/src/formats/table"
	"galaxynet/src/numerics/distributions"
)

// parameter is one that is to be inferred.
type parameter struct {
	name   string
	column int
	prior  distributions.Prior
	// simulated is the distribution that its values were drawn from: as a rule, the prior.
	simulated distributions.Prior
	values    int // how many different ones the simulations have
}

func columnNames(s *table.Sheet) (names []string) {
	for column := range s.Width() {
		names = append(names, s.Name(column))
	}
	return names
}

// chooseParameters matches InferParameters and Priors to the table's columns.
func chooseParameters(setup *Setup, s *table.Sheet, priors []distributions.Prior) (chosen []parameter, err error) {
	var wanted []string
	names := columnNames(s)
	named := priors[0].Name != ""
	for _, p := range priors {
		if named && table.Index(names, p.Name) < 0 {
			return nil, fmt.Errorf("the key Priors names %s, but %s has only: %s", p.Name, s.Path, listed(names))
		}
	}
	switch {
	case setup.InferParameters != "":
		wanted = strings.Split(setup.InferParameters, ",")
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
		column := table.Index(names, name)
		if number, err := strconv.Atoi(name); err == nil {
			column = number - 1
		}
		if column < 0 || column >= len(names) {
			return nil, fmt.Errorf("%s has no parameter %q, only: %s", s.Path, name, strings.Join(names, ", "))
		}
		if slices.ContainsFunc(chosen, func(p parameter) bool { return p.column == column }) {
			return nil, fmt.Errorf("the key InferParameters has %s twice", names[column])
		}
		switch {
		case named:
			i = distributions.Index(priors, names[column])
			if i < 0 {
				return nil, fmt.Errorf("the key Priors has none for %s", names[column])
			}
		case len(priors) == len(names):
			if len(wanted) == len(names) && priors[i] != priors[column] {
				return nil, fmt.Errorf("InferParameters has another order than %s, so it is unclear which prior is that of %s: "+
					"name them, as in %[2]s:%v", s.Path, names[column], priors[i])
			}
			i = column
		case len(priors) != len(wanted):
			return nil, fmt.Errorf("the key Priors has %d priors, but %s has %d parameters (%s): give one for each, "+
				"or for each of InferParameters",
				len(priors), s.Path, len(names), strings.Join(names, ", "))
		}
		name = names[column]
		if name == strconv.Itoa(column+1) {
			name = "parameter_" + name
		}
		prior := priors[i]
		prior.Name = ""
		chosen = append(chosen, parameter{name: name, column: column, prior: prior})
	}
	return chosen, nil
}

// checkDraws makes sure that the simulations can give a posterior under the priors.
func checkDraws(setup *Setup, parameters []parameter, t *tables) error {
	drawn := slices.DeleteFunc(slices.Clone(t.drawn), func(row []float64) bool { return !allFinite(row) })
	shares := make([][]float64, len(parameters))
	for i := range parameters {
		p := &parameters[i]
		if err := p.checkStrays(t); err != nil {
			return err
		}
		if err := p.recognise(t.parameters.Path, table.ColumnOf(drawn, p.column)); err != nil {
			return err
		}
		if p.simulated != p.prior {
			setup.Printf("The simulations drew %s from about %s(%.4g,%.4g), so its posterior is reweighted to the prior %v",
				p.name, p.simulated.Kind, p.simulated.A, p.simulated.B, p.prior)
		}
		for _, row := range drawn {
			shares[i] = append(shares[i], p.simulated.CDF(row[p.column]))
		}
		for k, q := range parameters[:i] {
			const harmless, sigmas = 0.1, 4
			allowed := harmless + sigmas/math.Sqrt(float64(min(p.values, q.values)))
			if r := stat.Correlation(shares[i], shares[k], nil); math.Abs(r) > allowed {
				return fmt.Errorf("%s: %s and %s have a correlation of %.2f, but priors are independent: "+
					"name only one of them in InferParameters",
					t.parameters.Path, q.name, p.name, r)
			}
		}
	}
	return nil
}

func finiteSorted(values []float64) []float64 {
	return slices.DeleteFunc(slices.Sorted(slices.Values(values)), func(x float64) bool { return !finite(x) })
}

// checkStrays refuses a value far outside both the prior and the other simulations, such as a flag of -999.
func (p *parameter) checkStrays(t *tables) error {
	const greatest = 1e100 // greater values overflow when their squares are summed
	values := table.ColumnOf(t.drawn, p.column)
	sorted := finiteSorted(values)
	low := min(sorted[len(sorted)/20], p.prior.Quantile(1e-3))
	high := max(sorted[len(sorted)-1-len(sorted)/20], p.prior.Quantile(1-1e-3))
	reach := 3 * (high - low) // even a loguniform distribution over ten decades stays within this
	for row, value := range values {
		if finite(value) && (value < low-reach || value > high+reach || math.Abs(value) > greatest) {
			return fmt.Errorf("%s: %s is %g, far outside the other simulations or its prior %v; write nan for one that failed",
				t.parameters.Place(row), p.name, value, p.prior)
		}
	}
	return nil
}

// checkNuisances refuses a prior that would be ignored: a parameter that is not inferred keeps the distribution of its simulations.
func checkNuisances(t *tables, priors []distributions.Prior, inferred []parameter) error {
	s := t.parameters
	if priors[0].Name == "" && len(priors) != s.Width() {
		return nil
	}
	for column, p := range priors {
		if p.Name != "" {
			column = table.Index(columnNames(s), p.Name)
		}
		if slices.ContainsFunc(inferred, func(q parameter) bool { return q.column == column }) {
			continue
		}
		values := finiteSorted(table.ColumnOf(t.drawn, column))
		if count := len(distinct(values)); count > 1 && kolmogorov(values, p) > tolerance(count) {
			return fmt.Errorf("%s: the values of %s do not follow its prior %v, and only inferred parameters are reweighted: "+
				"add it to InferParameters, or leave out its prior", s.Path, s.Name(column), p)
		}
	}
	return nil
}

// tolerance is the Kolmogorov-Smirnov distance that so many values may have from their distribution.
func tolerance(values int) float64 {
	const harmless = 0.02 // to a posterior
	const most = 0.9
	byChance := 2 / math.Sqrt(float64(values)) // exceeded once in 1,500 times
	return min(harmless+byChance, most)
}

// kolmogorov is the Kolmogorov-Smirnov distance between sorted values and a distribution. It is 1 if any lies beyond its ends.
func kolmogorov(sorted []float64, p distributions.Prior) (greatest float64) {
	n := float64(len(sorted))
	rounding := 1e-3 * (p.B - p.A)
	if p.Kind != distributions.Normal && (sorted[0] < p.A-rounding || sorted[len(sorted)-1] > p.B+rounding) {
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
	p.values = len(distinct(values))
	if p.values == 1 {
		return fmt.Errorf("%s: the parameter %s is constant, so nothing can be learnt of it: name the others in InferParameters",
			path, p.name)
	}
	// Chance leaves about 2 / n of the prior beyond the ends of n values, and seldom 9 / n.
	const harmless, seldom, mostMissed = 0.02, 9, 0.8
	allowed := min(harmless+seldom/float64(p.values), mostMissed)
	if missed := 1 - p.prior.CDF(high) + p.prior.CDF(low); missed > allowed {
		return fmt.Errorf("%s: %s runs from %g to %g, which leaves %.0f%% of its prior %v without simulations",
			path, p.name, low, high, 100*missed, p.prior)
	}
	mean, spread := stat.MeanStdDev(values, nil)
	others := []distributions.Prior{{Kind: distributions.Uniform, A: low, B: high}, {Kind: distributions.Normal, A: mean, B: spread}}
	if low > 0 {
		others = append(others, distributions.Prior{Kind: distributions.LogUniform, A: low, B: high})
	}
	other := slices.MinFunc(others, func(a, b distributions.Prior) int {
		return int(math.Copysign(1, kolmogorov(values, a)-kolmogorov(values, b)))
	})
	switch {
	case kolmogorov(values, p.prior) < tolerance(p.values):
		p.simulated = p.prior
	case kolmogorov(values, other) < tolerance(p.values):
		p.simulated = other
	default:
		return fmt.Errorf("%s: the values of %s follow neither its prior %v, nor any uniform, normal or loguniform distribution",
			path, p.name, p.prior)
	}
	return nil
}

// toNormal maps a simulated value to the estimator's scale. Few values are spread over the gaps
// between them by a uniform draw, or else the posterior would be a comb.
func (p *parameter) toNormal(value, uniform float64) float32 {
	u := p.simulated.CDF(value) + (uniform-0.5)/float64(p.values-1)
	u = min(math.Abs(u), 2-u) // reflected at 0 and 1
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
