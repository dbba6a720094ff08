package powerlaw

import (
	"math"

	"gonum.org/v1/gonum/stat"
)

// fewestRedshifts leaves a line one degree of freedom.
const fewestRedshifts = 3

// Trend is a parameter as Today + Slope z / (1 + z), which is constant above Break if there is one.
type Trend struct {
	Today *Estimate `json:"today"`
	Slope *Estimate `json:"slope"`
	Break *Estimate `json:"break_z,omitempty"`
}

// PastShare is z / (1 + z) = 1 - a, in which trends are linear.
func PastShare(z float64) float64 { return z / (1 + z) }

// At is the trend's value at a redshift.
func (t *Trend) At(z float64) float64 {
	if t.Break != nil {
		z = min(z, t.Break.Value)
	}
	return t.Today.Value + t.Slope.Value*PastShare(z)
}

// fitLine is linear in a function of x. Its errors grow as Fit's do.
func fitLine(data []Measurement, of func(x float64) float64) (intercept, slope *Estimate, chiSquared float64) {
	var x, y, weights []float64
	for _, m := range data {
		x = append(x, of(m.X))
		y = append(y, m.Y)
		weights = append(weights, 1/(m.Sigma*m.Sigma))
	}
	a, b := stat.LinearRegression(x, y, weights, false)
	var total, spread float64
	centre := stat.Mean(x, weights)
	for i, weight := range weights {
		total += weight
		spread += weight * math.Pow(x[i]-centre, 2)
		chiSquared += weight * math.Pow(y[i]-a-b*x[i], 2)
	}
	excess := max(1, chiSquared/float64(len(data)-2))
	intercept = &Estimate{Value: a, Error: math.Sqrt(excess * (1/total + centre*centre/spread))}
	slope = &Estimate{Value: b, Error: math.Sqrt(excess / spread)}
	return intercept, slope, chiSquared
}

// fitUpTo takes measurements at redshifts, and holds the trend constant above one.
func fitUpTo(data []Measurement, constantAbove float64) (t *Trend, chiSquared float64) {
	t = new(Trend)
	t.Today, t.Slope, chiSquared = fitLine(data, func(z float64) float64 { return PastShare(min(z, constantAbove)) })
	return t, chiSquared
}

// fitTrend is nil for too few redshifts, which rise. If it may break, it does so where that is better
// than a straight line by three sigma.
func fitTrend(data []Measurement, mayBreak bool) *Trend {
	if len(data) < fewestRedshifts {
		return nil
	}
	last := data[len(data)-1].X
	line, straight := fitUpTo(data, last)
	if !mayBreak || len(data) < fewestRedshifts+2 {
		return line
	}
	const steps = 400
	var breaks, chiSquared [steps + 1]float64
	best := 0
	for i := range breaks {
		share := PastShare(data[1].X) + (PastShare(last)-PastShare(data[1].X))*float64(i)/steps
		breaks[i] = share / (1 - share)
		_, chiSquared[i] = fitUpTo(data, breaks[i])
		if chiSquared[i] < chiSquared[best] {
			best = i
		}
	}
	const fitted = 3 // today, the slope and the break
	excess := max(1, chiSquared[best]/float64(len(data)-fitted))
	if straight-chiSquared[best] < significance*excess || best == 0 {
		return line
	}
	broken, _ := fitUpTo(data, breaks[best])
	broken.Break = &Estimate{Value: breaks[best], Error: breaks[best] - breaks[best-1]}
	for i, z := range breaks { // the errors cover all breaks within one sigma
		if chiSquared[i] < chiSquared[best]+excess {
			other, _ := fitUpTo(data, z)
			room := math.Sqrt(1 - (chiSquared[i]-chiSquared[best])/excess)
			broken.Break.Error = max(broken.Break.Error, math.Abs(z-breaks[best]))
			broken.Today.Error = max(broken.Today.Error, math.Abs(other.Today.Value-broken.Today.Value)+room*other.Today.Error)
			broken.Slope.Error = max(broken.Slope.Error, math.Abs(other.Slope.Value-broken.Slope.Value)+room*other.Slope.Error)
		}
	}
	return broken
}

// FitTrend takes a model's measurements and then those of each refit, by rising redshift. The refits keep the model's
// form of trend, and give the bands. It is nil for too few redshifts.
func FitTrend(data [][]Measurement, mayBreak bool) *Trend {
	if data == nil {
		return nil
	}
	t := fitTrend(data[0], mayBreak)
	if t == nil {
		return nil
	}
	var todays, slopes, breaks []float64
	for _, refit := range data[1:] {
		own := fitTrend(refit, t.Break != nil)
		if t.Break != nil && own.Break == nil {
			own, _ = fitUpTo(refit, t.Break.Value)
		} else if t.Break != nil {
			breaks = append(breaks, own.Break.Value)
		}
		todays = append(todays, own.Today.Value)
		slopes = append(slopes, own.Slope.Value)
	}
	t.Today.Band = Band(todays)
	t.Slope.Band = Band(slopes)
	if t.Break != nil {
		t.Break.Band = Band(breaks)
	}
	return t
}

// Band is the mean minus and plus one standard deviation, or nil for fewer than two values.
func Band(values []float64) *[2]float64 {
	if len(values) < 2 {
		return nil
	}
	mean, deviation := stat.MeanStdDev(values, nil)
	return &[2]float64{mean - deviation, mean + deviation}
}
