// Package distributions reads the key Priors: independent distributions, one for each parameter.
package distributions

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/stat/distuv"
)

// Kind is a family of distributions.
type Kind string

// The families.
const (
	Uniform    Kind = "uniform"
	Normal     Kind = "normal"
	LogUniform Kind = "loguniform"
)

// Prior is one parameter's distribution.
type Prior struct {
	Name string // of the parameter, if the key gives one
	Kind Kind
	A, B float64 // the two ends, or a normal's mean and standard deviation
}

var term = regexp.MustCompile(`^(?:([^\s(),;:=~]+)\s*[:=~]\s*)?([A-Za-z_-]+)\s*\(\s*([^\s(),]+)\s*,\s*([^\s(),]+)\s*\)[\s,;]*`)

// Parse reads a list such as uniform(-1,1),normal(0,0.3). Either all priors or none have a name
// in front, as in Omega_m:uniform(0.1,0.5).
func Parse(text string) (priors []Prior, err error) {
	const example = "uniform(-1,1),normal(0,0.3),loguniform(0.25,4)"
	for rest := strings.TrimSpace(text); rest != ""; {
		match := term.FindStringSubmatch(rest)
		if match == nil {
			return nil, fmt.Errorf("the key Priors must look like %s, but has %.40q", example, rest)
		}
		rest = rest[len(match[0]):]
		p := Prior{Name: match[1], Kind: Kind(strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(match[2])))}
		var errA, errB error
		p.A, errA = strconv.ParseFloat(match[3], 64)
		p.B, errB = strconv.ParseFloat(match[4], 64)
		switch width := p.B - p.A; {
		case p.Kind != Uniform && p.Kind != Normal && p.Kind != LogUniform:
			err = errors.New("a prior is uniform, normal or loguniform")
		case errA != nil || errB != nil || math.IsNaN(width) || math.IsInf(width, 0):
			err = errors.New("it needs two finite numbers")
		case p.Kind == Normal && p.B <= 0:
			err = errors.New("the standard deviation must be above 0")
		case p.Kind != Normal && width <= 0:
			err = errors.New("the lower end must come first, and lie below the upper")
		case p.Kind == LogUniform && p.A <= 0:
			err = errors.New("the ends are values, not logs, and must be above 0")
		case len(priors) > 0 && (p.Name == "") != (priors[0].Name == ""):
			err = errors.New("either all priors have names or none")
		case p.Name != "" && Index(priors, p.Name) >= 0:
			err = errors.New("that parameter has a prior already")
		}
		if err != nil {
			return nil, fmt.Errorf("the key Priors has %s: %w", strings.TrimRight(match[0], " \t,;"), err)
		}
		priors = append(priors, p)
	}
	if priors == nil {
		return nil, errors.New("give Priors, one for each parameter, as in Priors='" + example + "'")
	}
	return priors, nil
}

// Index finds a parameter's prior by its name, in any letter case. It is -1 if there is none.
func Index(priors []Prior, name string) int {
	return slices.IndexFunc(priors, func(p Prior) bool { return strings.EqualFold(p.Name, name) })
}

// String is the prior as Parse reads it.
func (p Prior) String() string {
	return strings.TrimPrefix(fmt.Sprintf("%s:%s(%g,%g)", p.Name, p.Kind, p.A, p.B), ":")
}

// Density is the probability per unit of the parameter.
func (p Prior) Density(x float64) float64 {
	switch {
	case p.Kind == Normal:
		return distuv.Normal{Mu: p.A, Sigma: p.B}.Prob(x)
	case x < p.A || x > p.B:
		return 0
	case p.Kind == LogUniform:
		return 1 / (x * math.Log(p.B/p.A))
	}
	return 1 / (p.B - p.A)
}

// Quantile is the value below which a share u of the probability lies.
func (p Prior) Quantile(u float64) float64 {
	switch p.Kind {
	case Normal:
		return distuv.Normal{Mu: p.A, Sigma: p.B}.Quantile(u)
	case LogUniform:
		return min(p.A*math.Pow(p.B/p.A, u), p.B)
	}
	return min(p.A+u*(p.B-p.A), p.B)
}

// CDF is the share of the probability below x.
func (p Prior) CDF(x float64) float64 {
	switch p.Kind {
	case Normal:
		return distuv.Normal{Mu: p.A, Sigma: p.B}.CDF(x)
	case LogUniform:
		return math.Log(min(max(x, p.A), p.B)/p.A) / math.Log(p.B/p.A)
	}
	return (min(max(x, p.A), p.B) - p.A) / (p.B - p.A)
}
