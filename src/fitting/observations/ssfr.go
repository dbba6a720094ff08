package observations

import (
	"math"

	"galaxynet/src/formats/params"
)

// specificSFR is the log of the mean SFR per stellar mass, in 1/yr.
type specificSFR struct{}

func (specificSFR) Traits() Traits {
	return Traits{
		Name: "ssfr", Title: "Specific SFR", Label: "log sSFR [yr^{−1}]", Constrains: "galaxies' star formation rates",
		Axis: ByMass, Curvature: 5, columns: []string{"z", "log_m", "log_ssfr", "plus", "minus", "weight"},
	}
}

func (specificSFR) path(files *params.Observations) *string { return &files.SSFRfileName }

func (specificSFR) read(c conversion, row []float64) Point {
	return Point{Redshift: row[0], LogMass: c.logMass(row[1]), Value: row[2], Sigma: meanError(row[3], row[4])}
}

func (specificSFR) row(p Point) []float64 {
	return []float64{p.Redshift, p.LogMass, p.Value, p.Sigma, p.Sigma}
}

func (specificSFR) check(p Point, _ *Block) error {
	return limit{"log_ssfr", -16, -6, "it must be log10 of 1/yr, not of 1/Gyr"}.check(p.Value)
}

func (specificSFR) globalError(_ *Block, keys params.Loss) (string, float64) {
	return "Global_Sigma_SSFR", keys.GlobalSigmaSSFR
}

func (specificSFR) Value(m Moments) float64 { return math.Log10(m.SSFR / m.Galaxies) }

func (specificSFR) PullBack(ofMoments *Moments, m Moments, ofValue float64) {
	ofMoments.SSFR += ofValue / (math.Ln10 * m.SSFR)
	ofMoments.Galaxies -= ofValue / (math.Ln10 * m.Galaxies)
}

func (specificSFR) Noise(galaxies float64) float64 { return poissonDex(galaxies) }
