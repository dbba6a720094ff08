package observations

import (
	"math"

	"galaxynet/src/formats/params"
)

// massFunction is the log of the number of galaxies per Mpc^3 and dex of stellar mass.
type massFunction struct{}

func (massFunction) Traits() Traits {
	return Traits{
		Name: "smf", Title: "Stellar mass function", Label: "log Φ [Mpc^{−3} dex^{−1}]", Constrains: "stellar masses",
		Axis: ByMass, Curvature: 6, inRedshiftBins: true, columns: []string{"log_m", "log_phi", "upper", "lower", "weight"},
	}
}

func (massFunction) path(files *params.Observations) *string { return &files.SMFfileName }

func (massFunction) read(c conversion, row []float64) Point {
	logMass, logPhi, upper, lower := row[0], row[1], row[2], row[3]
	return Point{LogMass: c.logMass(logMass), Value: logPhi + 3*c.q, Sigma: math.Abs(upper-lower) / 2}
}

func (massFunction) row(p Point) []float64 {
	return []float64{p.LogMass, p.Value, p.Value + p.Sigma, p.Value - p.Sigma}
}

func (massFunction) check(p Point, _ *Block) error {
	return limit{"log_phi", -15, 0, "it must be log10 of galaxies per Mpc^3 and dex"}.check(p.Value)
}

func (massFunction) globalError(b *Block, keys params.Loss) (string, float64) {
	const localScale = 1 / 1.1 // z = 0.1
	meanScale := (1/(1+b.RedshiftLow) + 1/(1+b.RedshiftHigh)) / 2
	if meanScale >= localScale-1e-12 {
		return "Global_Sigma_SMF_LZ", keys.GlobalSigmaSMFLZ
	}
	return "Global_Sigma_SMF_HZ", keys.GlobalSigmaSMFHZ
}

func (massFunction) Value(m Moments) float64 { return math.Log10(m.Galaxies / m.Volume) }

func (massFunction) PullBack(ofMoments *Moments, m Moments, ofValue float64) {
	ofMoments.Galaxies += ofValue / (math.Ln10 * m.Galaxies)
}

func (massFunction) Noise(galaxies float64) float64 { return poissonDex(galaxies) }

// poissonDex is the error of the log of a count.
func poissonDex(count float64) float64 { return math.Log10(1 + 1/math.Sqrt(count)) }
