package relations

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"galaxynet/src/galaxies/published"
)

// The parameters of a double power law (equation 2).
const (
	logMass = iota
	normalisation
	beta
	gamma
	parameters
)

// fewestBins leaves a fit one degree of freedom.
const fewestBins = parameters + 1

// Estimate is a fitted number. Where the data cannot constrain one there is none.
type Estimate struct {
	Value float64 `json:"value"`
	Error float64 `json:"error"`
	// Band is the mean minus and plus one standard deviation over the model's refits, if it has any.
	Band *[2]float64 `json:"ensemble_band,omitempty"`
}

// measurement is a log ratio at a log peak mass.
type measurement struct{ x, y, sigma float64 }

// law is a fit. Its values describe the data even where they are not constrained one by one.
type law struct {
	values, errors [parameters]float64
	constrained    [parameters]bool
	chiSquared     float64
	single         bool // one power law, with gamma = -beta
}

// The fit is in the log of the normalisation. A wide prior keeps finite what the data leave free.
var prior = [parameters]float64{12, -1, 1, 1}

const priorWidth = 5

// linearise gives the residuals in units of their errors, the prior's last, and their derivatives.
func linearise(data []measurement, p [parameters]float64) (residuals *mat.VecDense, slopes *mat.Dense) {
	residuals, slopes = mat.NewVecDense(len(data)+parameters, nil), mat.NewDense(len(data)+parameters, parameters, nil)
	for i, m := range data {
		x := m.x - p[logMass]
		low, high := math.Pow(10, -p[beta]*x), math.Pow(10, p[gamma]*x)
		share := low / (low + high)
		residuals.SetVec(i, (m.y-p[normalisation]-math.Log10(2/(low+high)))/m.sigma)
		slopes.SetRow(i, []float64{((1-share)*p[gamma] - share*p[beta]) / m.sigma, 1 / m.sigma, share * x / m.sigma, (share - 1) * x / m.sigma})
	}
	for i := range parameters {
		residuals.SetVec(len(data)+i, (prior[i]-p[i])/priorWidth)
		slopes.Set(len(data)+i, i, 1.0/priorWidth)
	}
	return residuals, slopes
}

// descend is Levenberg and Marquardt's method.
func descend(data []measurement, p [parameters]float64) (best [parameters]float64, chiSquared float64) {
	residuals, slopes := linearise(data, p)
	chiSquared = mat.Dot(residuals, residuals)
	for damping, steps := 1.0, 0; damping < 1e12 && steps < 200; steps++ {
		var curvature mat.Dense
		var gradient, step mat.VecDense
		curvature.Mul(slopes.T(), slopes)
		gradient.MulVec(slopes.T(), residuals)
		for i := range parameters {
			curvature.Set(i, i, curvature.At(i, i)+damping)
		}
		if step.SolveVec(&curvature, &gradient) != nil || step.Norm(2) < 1e-7 {
			break
		}
		trial := p
		for i := range trial {
			trial[i] += step.AtVec(i)
		}
		if r, s := linearise(data, trial); mat.Dot(r, r) < chiSquared {
			p, residuals, slopes, chiSquared, damping = trial, r, s, mat.Dot(r, r), damping/5
		} else {
			damping *= 10
		}
	}
	return p, chiSquared
}

// fitLaw needs fewestBins measurements, by rising mass. Where they do not bend by three sigma, it gives
// a single power law. Errors grow with the root of the reduced chi-squared, where that exceeds 1.
func fitLaw(data []measurement) law {
	double, single := fitDouble(data), fitSingle(data)
	if single.chiSquared-double.chiSquared > 9*max(1, double.chiSquared/float64(len(data)-parameters)) {
		return double
	}
	// What bend there is makes the slope at the far end steeper than the mean one.
	slope, end, outwards := beta, data[0].x, -0.1
	if single.values[beta] < 0 {
		slope, end, outwards = gamma, data[len(data)-1].x, 0.1
	}
	curve := logOf(double.values)
	single.errors[slope] = math.Hypot(single.errors[slope], 10*(curve(end)-curve(end+outwards))-single.values[slope])
	single.constrained[slope] = single.values[slope] > 3*single.errors[slope]
	return single
}

// refit gives other data the form of this law.
func (l law) refit(data []measurement) law {
	if l.single {
		return fitSingle(data)
	}
	return fitDouble(data)
}

func fitSingle(data []measurement) law {
	middle := data[len(data)/2].x
	atMiddle, slope, chiSquared := fitLine(data, func(x float64) float64 { return x - middle })
	return law{
		values: [parameters]float64{middle, math.Pow(10, atMiddle.Value), slope.Value, -slope.Value},
		errors: [parameters]float64{beta: slope.Error, gamma: slope.Error}, chiSquared: chiSquared, single: true,
	}
}

func fitDouble(data []measurement) (l law) {
	least, misplaced, first, last := math.Inf(1), false, data[0], data[len(data)-1]
	for _, m := range []measurement{first, data[len(data)/3], data[2*len(data)/3], last} {
		p, chiSquared := descend(data, [parameters]float64{m.x, m.y, 1, 1})
		if p[beta]+p[gamma] < 0 { // the same curve, with the two terms exchanged
			p[beta], p[gamma] = -p[gamma], -p[beta]
		}
		// Data that only rise are the low-mass side, and not a high-mass side with a negative slope.
		wrongSide := p[gamma] < 0 && p[logMass] < data[1].x || p[beta] < 0 && p[logMass] > data[len(data)-2].x
		if math.IsInf(least, 1) || misplaced && !wrongSide || misplaced == wrongSide && chiSquared < least {
			l.values, least, misplaced = p, chiSquared, wrongSide
		}
	}
	_, slopes := linearise(data, l.values)
	var covariance mat.Dense
	covariance.Mul(slopes.T(), slopes)
	singular := covariance.Inverse(&covariance) != nil
	for i, limit := range [parameters]float64{0.5, 0.3, 0.75, 0.75} {
		l.errors[i] = math.Sqrt(covariance.At(i, i) * max(1, least/float64(len(data)-parameters)))
		l.constrained[i] = !singular && l.errors[i] < limit
	}
	// A slope needs data on its side of the turn, and the turn needs both sides.
	peak, reach := l.values[logMass], l.errors[logMass]
	below, above := data[len(data)/2].x < peak, data[len(data)/2].x > peak
	turn := first.x < peak-reach && peak+reach < last.x && l.constrained[logMass]
	for i, seen := range [parameters]bool{turn, turn, turn || below && l.values[beta] > 0, turn || above && l.values[gamma] > 0} {
		l.constrained[i] = l.constrained[i] && seen
	}
	l.values[normalisation], l.chiSquared = math.Pow(10, l.values[normalisation]), least
	l.errors[normalisation] *= math.Ln10 * l.values[normalisation]
	return l
}

// logOf is the log of a double power law, as a function of log mass.
func logOf(p [parameters]float64) func(float64) float64 {
	return func(x float64) float64 { return math.Log10(published.Law(p).At(x)) }
}
