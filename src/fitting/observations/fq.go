package observations

import (
	"math"

	"galaxynet/src/formats/params"
)

// quenchedFraction is the share of the galaxies at a stellar mass that form hardly any stars.
type quenchedFraction struct{}

func (quenchedFraction) Traits() Traits {
	return Traits{
		Name: "fq", Title: "Quenched fraction", Label: "Quenched fraction", Constrains: "quenched fractions",
		Axis: ByMass, Scale: Fraction, Curvature: 2, UsesQuenched: true,
		inRedshiftBins: true, columns: []string{"log_m", "fraction", "sigma", "weight"},
	}
}

func (quenchedFraction) path(files *params.Observations) *string { return &files.FQfileName }

func (quenchedFraction) read(c conversion, row []float64) Point {
	return Point{LogMass: c.logMass(row[0]), Value: row[1], Sigma: row[2]}
}

func (quenchedFraction) row(p Point) []float64 { return []float64{p.LogMass, p.Value, p.Sigma} }

func (quenchedFraction) check(p Point, _ *Block) error {
	room := min(0.25+3*p.Sigma, 0.6) // noise may carry a measured fraction a little way out
	return limit{"the fraction", -room, 1 + room, "is it in percent?"}.check(p.Value)
}

func (quenchedFraction) globalError(_ *Block, keys params.Loss) (string, float64) {
	return "Global_Sigma_FQ", keys.GlobalSigmaFQ
}

func (quenchedFraction) Value(m Moments) float64 { return m.Quenched / m.Galaxies }

func (quenchedFraction) PullBack(ofMoments *Moments, m Moments, ofValue float64) {
	ofMoments.Quenched += ofValue / m.Galaxies
	ofMoments.Galaxies -= ofValue * m.Quenched / (m.Galaxies * m.Galaxies)
}

// Noise is the binomial error at its greatest.
func (quenchedFraction) Noise(galaxies float64) float64 { return 0.5 / math.Sqrt(galaxies) }
