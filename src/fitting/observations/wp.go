package observations

import (
	"fmt"

	"galaxynet/src/formats/params"
)

// projectedCorrelation is wp(rp) in Mpc, for a sample in stellar mass. The loss counts its pairs.
type projectedCorrelation struct{}

func (projectedCorrelation) Traits() Traits {
	return Traits{
		Name: "wp", Title: "Projected correlation", Label: "w_{p} [Mpc]", Constrains: "clustering",
		Axis: ByRadius, Scale: Amplitude, columns: []string{"rp", "wp", "sigma", "weight"},
	}
}

func (projectedCorrelation) path(files *params.Observations) *string { return &files.WPfileName }

func (projectedCorrelation) read(c conversion, row []float64) Point {
	return Point{Radius: c.length(row[0]), Value: c.length(row[1]), Sigma: c.length(row[2])}
}

func (projectedCorrelation) row(p Point) []float64 { return []float64{p.Radius, p.Value, p.Sigma} }

func (projectedCorrelation) check(p Point, b *Block) error {
	if p.Radius <= 0 {
		return fmt.Errorf("rp is %g, but must be positive: it is a length, not its logarithm", p.Radius)
	}
	return limit{"wp", -2*b.PiMax - 3*p.Sigma, 1e9, "no pair at all gives -2 pimax"}.check(p.Value)
}

func (projectedCorrelation) globalError(_ *Block, keys params.Loss) (string, float64) {
	return "Global_Sigma_WP", keys.GlobalSigmaWP
}
