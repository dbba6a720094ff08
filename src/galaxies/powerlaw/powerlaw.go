// Package powerlaw fits a double power law (equation 2 of the paper) to a ratio as a function of halo mass M,
//
//	ratio = 2 normalisation / ((M / M1)^-beta + (M / M1)^gamma),
//
// and follows its parameters over the redshifts.
package powerlaw

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"galaxynet/src/galaxies/published"
)

// The places of the parameters, and their number.
const (
	logMass = iota
	Normalisation
	beta
	gamma
	Parameters
)

// Names are those of the parameters.
var Names = [Parameters]string{"log_m1", "normalisation", "beta", "gamma"}

// significance is the fall in chi-squared, three sigma, that justifies a bend or a break.
const significance = 9

// FewestBins leaves a fit one degree of freedom.
const FewestBins = Parameters + 1

// Estimate is a fitted number. Where the data cannot constrain one there is none.
type Estimate struct {
	Value float64 `json:"value"`
	Error float64 `json:"error"`
	// Band is the mean minus and plus one standard deviation over the model's refits, if it has any.
	Band *[2]float64 `json:"ensemble_band,omitempty"`
}

// Measurement is a log ratio at a log peak mass, or a parameter at a redshift.
type Measurement struct{ X, Y, Sigma float64 }

// Law is a fit. Its values describe the data even where they are not constrained one by one.
type Law struct {
	Values, Errors [Parameters]float64
	Constrained    [Parameters]bool
	chiSquared     float64
	single         bool // one power law, with gamma = -beta
}

// The fit is in the log of the normalisation. A wide prior keeps finite what the data leave free.
var prior = [Parameters]float64{12, -1, 1, 1}

const priorWidth = 5

// linearise gives the residuals in units of their errors, the prior's last, and their derivatives.
func linearise(data []Measurement, p [Parameters]float64) (residuals *mat.VecDense, slopes *mat.Dense) {
	residuals = mat.NewVecDense(len(data)+Parameters, nil)
	slopes = mat.NewDense(len(data)+Parameters, Parameters, nil)
	for i, m := range data {
		x := m.X - p[logMass]
		low, high := math.Pow(10, -p[beta]*x), math.Pow(10, p[gamma]*x)
		share := low / (low + high)
		residuals.SetVec(i, (m.Y-p[Normalisation]-math.Log10(2/(low+high)))/m.Sigma)
		slopes.SetRow(i, []float64{
			logMass:       ((1-share)*p[gamma] - share*p[beta]) / m.Sigma,
			Normalisation: 1 / m.Sigma,
			beta:          share * x / m.Sigma,
			gamma:         (share - 1) * x / m.Sigma,
		})
	}
	for i := range Parameters {
		residuals.SetVec(len(data)+i, (prior[i]-p[i])/priorWidth)
		slopes.Set(len(data)+i, i, 1.0/priorWidth)
	}
	return residuals, slopes
}

// descend is Levenberg and Marquardt's method.
func descend(data []Measurement, p [Parameters]float64) (best [Parameters]float64, chiSquared float64) {
	residuals, slopes := linearise(data, p)
	chiSquared = mat.Dot(residuals, residuals)
	const mostSteps, mostDamping, leastStep = 200, 1e12, 1e-7
	const easing, stiffening = 5, 10 // of the damping, after a step that succeeds or fails
	damping := 1.0
	for steps := 0; damping < mostDamping && steps < mostSteps; steps++ {
		var curvature mat.Dense
		var gradient, step mat.VecDense
		curvature.Mul(slopes.T(), slopes)
		gradient.MulVec(slopes.T(), residuals)
		for i := range Parameters {
			curvature.Set(i, i, curvature.At(i, i)+damping)
		}
		if step.SolveVec(&curvature, &gradient) != nil || step.Norm(2) < leastStep {
			break
		}
		trial := p
		for i := range trial {
			trial[i] += step.AtVec(i)
		}
		if r, s := linearise(data, trial); mat.Dot(r, r) < chiSquared {
			p = trial
			residuals, slopes = r, s
			chiSquared = mat.Dot(r, r)
			damping /= easing
		} else {
			damping *= stiffening
		}
	}
	return p, chiSquared
}

// Fit needs FewestBins measurements, by rising mass. Where they do not bend by three sigma, it gives
// a single power law. Errors grow with the root of the reduced chi-squared, where that exceeds 1.
func Fit(data []Measurement) Law {
	double, single := fitDouble(data), fitSingle(data)
	if single.chiSquared-double.chiSquared > significance*max(1, double.chiSquared/float64(len(data)-Parameters)) {
		return double
	}
	// What bend there is makes the slope at the far end steeper than the mean one.
	const stepsPerDex = 10
	slope := beta
	end := data[0].X
	outwards := -1.0 / stepsPerDex
	if single.Values[beta] < 0 {
		slope = gamma
		end = data[len(data)-1].X
		outwards = -outwards
	}
	curve := LogOf(double.Values)
	atEnd := stepsPerDex * (curve(end) - curve(end+outwards))
	single.Errors[slope] = math.Hypot(single.Errors[slope], atEnd-single.Values[slope])
	single.Constrained[slope] = single.Values[slope] > math.Sqrt(significance)*single.Errors[slope]
	return single
}

// Refit gives other data the form of this law.
func (l Law) Refit(data []Measurement) Law {
	if l.single {
		return fitSingle(data)
	}
	return fitDouble(data)
}

func fitSingle(data []Measurement) Law {
	middle := data[len(data)/2].X
	atMiddle, slope, chiSquared := fitLine(data, func(x float64) float64 { return x - middle })
	return Law{
		Values: [Parameters]float64{middle, math.Pow(10, atMiddle.Value), slope.Value, -slope.Value},
		Errors: [Parameters]float64{beta: slope.Error, gamma: slope.Error}, chiSquared: chiSquared, single: true,
	}
}

// largestErrors are those up to which a parameter counts as constrained. The first two are in dex.
var largestErrors = [Parameters]float64{logMass: 0.5, Normalisation: 0.3, beta: 0.75, gamma: 0.75}

// fitDouble takes the best of four starts.
func fitDouble(data []Measurement) (l Law) {
	first, last := data[0], data[len(data)-1]
	least := math.Inf(1)
	misplaced := false
	for _, m := range []Measurement{first, data[len(data)/3], data[2*len(data)/3], last} {
		p, chiSquared := descend(data, [Parameters]float64{m.X, m.Y, 1, 1})
		if p[beta]+p[gamma] < 0 { // the same curve, with the two terms exchanged
			p[beta], p[gamma] = -p[gamma], -p[beta]
		}
		// Data that only rise are the low-mass side, and not a high-mass side with a negative slope.
		wrongSide := p[gamma] < 0 && p[logMass] < data[1].X || p[beta] < 0 && p[logMass] > data[len(data)-2].X
		if math.IsInf(least, 1) || misplaced && !wrongSide || misplaced == wrongSide && chiSquared < least {
			l.Values = p
			least = chiSquared
			misplaced = wrongSide
		}
	}
	_, slopes := linearise(data, l.Values)
	var covariance mat.Dense
	covariance.Mul(slopes.T(), slopes)
	singular := covariance.Inverse(&covariance) != nil
	for i, limit := range largestErrors {
		l.Errors[i] = math.Sqrt(covariance.At(i, i) * max(1, least/float64(len(data)-Parameters)))
		l.Constrained[i] = !singular && l.Errors[i] < limit
	}
	// A slope needs data on its side of the turn, and the turn needs both sides.
	peak, reach := l.Values[logMass], l.Errors[logMass]
	below, above := data[len(data)/2].X < peak, data[len(data)/2].X > peak
	turn := first.X < peak-reach && peak+reach < last.X && l.Constrained[logMass]
	for i, seen := range [Parameters]bool{turn, turn, turn || below && l.Values[beta] > 0, turn || above && l.Values[gamma] > 0} {
		l.Constrained[i] = l.Constrained[i] && seen
	}
	l.chiSquared = least
	l.Values[Normalisation] = math.Pow(10, l.Values[Normalisation])
	l.Errors[Normalisation] *= math.Ln10 * l.Values[Normalisation]
	return l
}

// LogOf is the log of a double power law, as a function of log mass.
func LogOf(p [Parameters]float64) func(float64) float64 {
	return func(x float64) float64 { return math.Log10(published.Law(p).At(x)) }
}
