package cosmology

import (
	"math"

	"gonum.org/v1/gonum/integrate/quad"
)

// distancePerScale is |dD/da| = c / (a^2 H(a)), whose integral from a to 1 is the comoving distance D.
func (c Cosmology) distancePerScale(a float64) float64 { return SpeedOfLight / (a * a * c.Hubble(a)) }

// Distance is the comoving distance to a redshift.
func (c Cosmology) Distance(z float64) float64 {
	return quad.Fixed(c.distancePerScale, 1/(1+z), 1, 64, nil, 0)
}

// Distances converts between redshift and comoving distance, to a part in a million, and far faster than Cosmology.Distance.
type Distances struct {
	Distance, Redshift func(float64) float64
}

// Distances tabulates them at even steps of ln(1 + z), to a little beyond some redshift.
func (c Cosmology) Distances(redshift float64) Distances {
	const steps, margin = 4096, 1.05
	redshifts, distances := make([]float64, steps), make([]float64, steps)
	for i := 1; i < steps; i++ {
		redshifts[i] = math.Expm1(math.Log(margin*(1+redshift)) * float64(i) / steps)
		middle := 1 / (1 + (redshifts[i]+redshifts[i-1])/2)
		distances[i] = distances[i-1] + SpeedOfLight/c.Hubble(middle)*(redshifts[i]-redshifts[i-1]) // dD = c dz / H
	}
	return Distances{Distance: Line(redshifts, distances), Redshift: Line(distances, redshifts)}
}
