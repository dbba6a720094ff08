// Package cosmology is the background and the linear matter spectrum of a universe of matter
// and a cosmological constant. Lengths are in Mpc, masses in Msun and times in years, without h.
package cosmology

import (
	"math"

	"gonum.org/v1/gonum/integrate/quad"
)

const (
	// Gravity is G in Mpc (km/s)^2 / Msun.
	Gravity = 4.300917e-9
	// SpeedOfLight is in km/s.
	SpeedOfLight = 299792.458
	// YearsPerMpcPerKmS is the time in Julian years that a Mpc takes at 1 km/s.
	YearsPerMpcPerKmS = 9.777922216807891e11
)

// Cosmology holds today's expansion rate and densities. Curvature makes up their sum to 1.
type Cosmology struct {
	H           float64 `json:"h"`
	OmegaMatter float64 `json:"omega_matter"`
	OmegaLambda float64 `json:"omega_lambda"`
	OmegaBaryon float64 `json:"omega_baryon,omitempty"`
}

// Paper is the Planck cosmology of the GalaxyNet paper and of the MultiDark simulations.
var Paper = Cosmology{H: 0.6777, OmegaMatter: 0.307, OmegaLambda: 0.693, OmegaBaryon: 0.0485}

func (c Cosmology) omegaCurvature() float64 { return 1 - c.OmegaMatter - c.OmegaLambda }

// E is H(a) / H0.
func (c Cosmology) E(a float64) float64 {
	return math.Sqrt(c.OmegaMatter/(a*a*a) + c.omegaCurvature()/(a*a) + c.OmegaLambda)
}

// Hubble is H(a) in km/s/Mpc.
func (c Cosmology) Hubble(a float64) float64 { return 100 * c.H * c.E(a) }

// sinceBigBang integrates f from 0 to a, over sqrt(a), in which the integrands are smooth.
func sinceBigBang(f func(a float64) float64, a float64) float64 {
	const nodes = 32
	return quad.Fixed(func(root float64) float64 { return 2 * root * f(root*root) }, 0, math.Sqrt(a), nodes, nil, 0)
}

// Age is the time since the big bang.
func (c Cosmology) Age(a float64) float64 {
	return YearsPerMpcPerKmS * sinceBigBang(func(a float64) float64 { return 1 / (a * c.Hubble(a)) }, a)
}

func (c Cosmology) growthIntegral(a float64) float64 {
	return sinceBigBang(func(a float64) float64 { return math.Pow(a*c.E(a), -3) }, a)
}

// Growth is the linear growth factor D, which is 1 today (Heath 1977).
func (c Cosmology) Growth(a float64) float64 {
	return c.E(a) * c.growthIntegral(a) / c.growthIntegral(1)
}

// GrowthRate is f = d ln D / d ln a.
func (c Cosmology) GrowthRate(a float64) float64 {
	e := c.E(a)
	return (1/(e*c.growthIntegral(a)) - 1.5*c.OmegaMatter/a - c.omegaCurvature()) / (a * a * e * e)
}

// MatterDensity is the mean comoving density.
func (c Cosmology) MatterDensity() float64 {
	return c.OmegaMatter * 3 * c.Hubble(1) * c.Hubble(1) / (8 * math.Pi * Gravity)
}

// BaryonShare is Omega_b / Omega_m. No halo finder's file states it. Without it the paper's serves,
// for which the efficiencies that it multiplies were fitted.
func (c Cosmology) BaryonShare() float64 {
	if c.OmegaBaryon == 0 {
		c = Paper
	}
	return c.OmegaBaryon / c.OmegaMatter
}

// MeanGrowthRate is that of haloes of one mass, in Msun/yr (Fakhouri, Ma and Boylan-Kolchin 2010):
// 46.1 (M / 1e12 Msun)^1.1 (1 + 1.11 z) E(z).
func (c Cosmology) MeanGrowthRate(mass, a float64) float64 {
	return 46.1 * math.Pow(mass/1e12, 1.1) * (1 + 1.11*max(1/a-1, 0)) * c.E(a)
}

// MeanConcentration is that of haloes of one virial mass: 7.85 (M h / 1e12 Msun)^-0.081 (1 + z)^-0.71.
func (c Cosmology) MeanConcentration(mass, a float64) float64 {
	return 7.85 * math.Exp(-0.081*math.Log(mass*c.H/1e12)+0.71*math.Log(a))
}

// DynamicalTime is Rvir / Vvir, which all haloes share, for Bryan and Norman's (1998) overdensity.
func (c Cosmology) DynamicalTime(a float64) float64 {
	x := c.OmegaMatter/(a*a*a*c.E(a)*c.E(a)) - 1
	overdensity := 18*math.Pi*math.Pi + 82*x - 39*x*x
	return YearsPerMpcPerKmS / (c.Hubble(a) * math.Sqrt(overdensity/2))
}

// VirialRadius is the physical radius of a halo with that dynamical time: R^3 = G M t^2.
func VirialRadius(mass, dynamicalTime float64) float64 {
	t := dynamicalTime / YearsPerMpcPerKmS
	return math.Cbrt(Gravity * mass * t * t)
}
