// Package suite lays out a set of simulations: their halo boxes, and their draws from the priors.
package suite

import (
	"errors"
	"math"
	"math/big"

	"galaxynet/src/formats/params"
	"galaxynet/src/numerics/distributions"
	"galaxynet/src/numerics/random"
)

// The tables that one command leaves in the folder for the next.
const (
	TableName      = "boxes.csv" // from mock
	ParametersName = "parameters.csv"
	SummariesName  = "summaries.csv"
	GroupsName     = "groups.csv"
	ObservedName   = "observed.csv" // from summarise
)

// Priors reads the key Priors, which may be empty. Each prior needs a name; those of keys are given their declared spelling.
func Priors(text string) (priors []distributions.Prior, err error) {
	if text == "" {
		return nil, nil
	}
	if priors, err = distributions.Parse(text); err == nil && priors[0].Name == "" {
		return nil, errors.New("the key Priors must name what each one varies, as in HOD_LogMmin:uniform(12.5,13.2)")
	}
	for i := range priors {
		if key := params.Variable(priors[i].Name, "Occupation", "Sample", "Suite", "Spectrum", "Simulation"); key != "" {
			priors[i].Name = key
		}
	}
	return priors, err
}

// Draw returns rows of values from Richtmyer's sequence, the multiples of the roots of the primes, with a
// random start. Any run of it covers the priors evenly.
func Draw(priors []distributions.Prior, rows int, key random.Key) [][]float64 {
	values := make([][]float64, rows)
	prime := int64(1)
	for i, p := range priors {
		for prime++; !big.NewInt(prime).ProbablyPrime(0); {
			prime++
		}
		for row := range values {
			_, u := math.Modf(key.Uniform(int64(i)) + float64(row)*math.Sqrt(float64(prime)))
			values[row] = append(values[row], p.Quantile(max(u, 1e-15)))
		}
	}
	return values
}
