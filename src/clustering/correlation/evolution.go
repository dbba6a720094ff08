package correlation

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"galaxynet/src/haloes/cosmology"
)

// Evolution fits each mass bin's bias over the redshifts, and finds its cosmic variance in the survey, if there is one.
// It takes the rows of all samples, by rising redshift.
func (m *Measurer) Evolution(rows []Row) []Row {
	biases := map[MassBin][]Row{}
	for _, r := range rows {
		if r.Statistic == Bias && r.Error > 0 {
			bin := MassBin{r.MassLow, r.MassHigh}
			biases[bin] = append(biases[bin], r)
		}
	}
	survey := m.keys.SurveyRedshifts
	var matterSigma float64
	if survey != nil {
		matterSigma = surveySigma(m.cosmology, m.power, m.keys.SurveyArea, survey[0], survey[1])
	}
	var t table
	for _, bin := range slices.SortedFunc(maps.Keys(biases), func(a, b MassBin) int { return cmp.Compare(a.Low, b.Low) }) {
		measured := biases[bin]
		t.shared = Row{Redshift: math.NaN(), MassLow: bin.Low, MassHigh: bin.High}
		if len(measured) >= biasParameters {
			fit := fitBias(measured)
			for i := range fit.values {
				t.add(fmt.Sprint("bias_b", i), biasLow, biasHigh, fit.values[i], fit.errors[i])
			}
		}
		if survey != nil {
			low, high := survey[0], survey[1]
			t.shared.Redshift = (low + high) / 2
			bias, sigma := biasInSlice(measured, low, high)
			t.add(CosmicVariance, low, high, bias*matterSigma, sigma*matterSigma)
		}
	}
	return t.rows
}

const biasParameters = 3

// biasFit is b(z) = b0 (1 + z)^b1 + b2 (equation 13).
type biasFit struct{ values, errors [biasParameters]float64 }

// fitBias needs three redshifts or more. For each exponent the other two parameters are linear, so
// a scan finds the best of all. It is NaN if that lies at an end of the scan.
func fitBias(biases []Row) biasFit {
	const leastExponent, mostExponent, steps = 0.05, 8, 1590
	// The columns of the design are db/db0, db/db2 and (db/db1) / b0, each over the error.
	const byAmplitude, byOffset, byExponent = 0, 1, 2
	nan := [biasParameters]float64{math.NaN(), math.NaN(), math.NaN()}
	best := biasFit{nan, nan}
	least := math.Inf(1)
	design := mat.NewDense(len(biases), biasParameters, nil)
	linearPart := design.Slice(0, len(biases), 0, byExponent)
	target := mat.NewVecDense(len(biases), nil)
	for step := range steps + 1 {
		exponent := leastExponent + (mostExponent-leastExponent)*float64(step)/steps
		for i, b := range biases {
			power := math.Pow(1+b.Redshift, exponent)
			design.SetRow(i, []float64{power / b.Error, 1 / b.Error, power * math.Log1p(b.Redshift) / b.Error})
			target.SetVec(i, b.Value/b.Error)
		}
		var linear, residual mat.VecDense
		if linear.SolveVec(linearPart, target) != nil {
			continue
		}
		residual.MulVec(linearPart, &linear)
		residual.SubVec(&residual, target)
		if !(residual.Norm(2) < least) {
			continue
		}
		least = residual.Norm(2)
		best = biasFit{nan, nan}
		var covariance mat.Dense
		covariance.Mul(design.T(), design)
		if 0 < step && step < steps && covariance.Inverse(&covariance) == nil {
			sigma := func(i int) float64 { return math.Sqrt(covariance.At(i, i)) }
			amplitude := linear.AtVec(byAmplitude)
			best.values = [...]float64{amplitude, exponent, linear.AtVec(byOffset)}
			best.errors = [...]float64{sigma(byAmplitude), sigma(byExponent) / math.Abs(amplitude), sigma(byOffset)}
		}
	}
	return best
}

// biasInSlice interpolates the measurements, which rise in redshift, to the middle of a slice. It does
// not extrapolate, but for taking the nearest if that lies in the slice.
func biasInSlice(measured []Row, low, high float64) (bias, sigma float64) {
	z := (low + high) / 2
	above := slices.IndexFunc(measured, func(r Row) bool { return r.Redshift > z })
	if above > 0 {
		a, b := measured[above-1], measured[above]
		share := (z - a.Redshift) / (b.Redshift - a.Redshift)
		return a.Value * math.Pow(b.Value/a.Value, share), a.Error + share*(b.Error-a.Error)
	}
	nearest := measured[0]
	if above < 0 {
		nearest = measured[len(measured)-1]
	}
	if low <= nearest.Redshift && nearest.Redshift <= high {
		return nearest.Value, nearest.Error
	}
	return math.NaN(), math.NaN()
}

// surveySigma is the matter's rms overdensity in a square field of so many square degrees, taken as
// a cuboid at its middle redshift.
func surveySigma(c cosmology.Cosmology, power cosmology.Power, area, low, high float64) float64 {
	z := (low + high) / 2
	width := c.Distance(z) * math.Sqrt(area) * math.Pi / 180
	return c.Growth(1/(1+z)) * power.SigmaInBox([3]float64{width, width, c.Distance(high) - c.Distance(low)})
}
