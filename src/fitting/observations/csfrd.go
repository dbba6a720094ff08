package observations

import (
	"math"

	"galaxynet/src/formats/params"
)

// sfrDensity is the log of the SFR of all galaxies, in Msun/yr/Mpc^3.
type sfrDensity struct{}

func (sfrDensity) Traits() Traits {
	return Traits{
		Name: "csfrd", Title: "Cosmic SFR density", Label: "log ρ_{SFR} [M_{☉} yr^{−1} Mpc^{−3}]",
		Constrains: "the cosmic star formation rate",
		Axis:       WholeBox, Curvature: 1.5, columns: []string{"z", "log_density", "plus", "minus", "weight"},
	}
}

func (sfrDensity) path(files *params.Observations) *string { return &files.CSFRDfileName }

func (sfrDensity) read(c conversion, row []float64) Point {
	return Point{Redshift: row[0], Value: row[1] - c.imf + c.q, Sigma: meanError(row[2], row[3])}
}

func (sfrDensity) row(p Point) []float64 { return []float64{p.Redshift, p.Value, p.Sigma, p.Sigma} }

func (sfrDensity) check(p Point, _ *Block) error {
	return limit{"log_density", -9, 0, "it must be log10 of Msun/yr/Mpc^3"}.check(p.Value)
}

func (sfrDensity) globalError(_ *Block, keys params.Loss) (string, float64) {
	return "Global_Sigma_CSFRD", keys.GlobalSigmaCSFRD
}

func (sfrDensity) Value(m Moments) float64 { return math.Log10(m.SFR / m.Volume) }

func (sfrDensity) PullBack(ofMoments *Moments, m Moments, ofValue float64) {
	ofMoments.SFR += ofValue / (math.Ln10 * m.SFR)
}

// Noise is Poisson's on the lower side, to which a small box usually errs.
func (sfrDensity) Noise(galaxies float64) float64 { return -math.Log10(1 - 1/math.Sqrt(galaxies)) }
