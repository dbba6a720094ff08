// Package emerge grows galaxies along the histories of haloes, by the equations of EMERGE
// (Moster et al. 2021, section 2.2). Masses are in Msun and times in years.
package emerge

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/integrate/quad"

	"galaxynet/kernels"
	"galaxynet/src/formats/params"
	"galaxynet/src/haloes/cosmology"
)

// DoublePowerLaw is an efficiency that peaks near a halo mass (equation 2).
type DoublePowerLaw struct{ LogMass, Normalisation, LowSlope, HighSlope float64 }

// At is the efficiency at a log halo mass: with m = M / M1, it is 2 Normalisation / (m^-LowSlope + m^HighSlope).
func (d DoublePowerLaw) At(logMass float64) float64 {
	x := math.Ln10 * (logMass - d.LogMass)
	return 2 * d.Normalisation / (kernels.Exp(-d.LowSlope*x) + kernels.Exp(d.HighSlope*x))
}

func efficiencyAt(keys params.Emerge, a float64) DoublePowerLaw {
	return DoublePowerLaw{
		LogMass:       keys.EffMassPeak + keys.EffMassPeakZ*(1-a),
		Normalisation: max(0, keys.EffNormalisation+keys.EffNormalisationZ*(1-a)),
		LowSlope:      keys.EffLowMassSlope + keys.EffLowMassSlopeZ*(1-a),
		HighSlope:     keys.EffHighMassSlope + keys.EffHighMassSlopeZ*(1-a),
	}
}

// CheckKeys refuses an efficiency that has no peak, or one above 1, at any time until today. Its parameters
// are linear in the scale factor, and their keys bound them today, so only the beginning is left to check.
func CheckKeys(keys params.Emerge) error {
	switch early := efficiencyAt(keys, 0); {
	case early.Normalisation > 1:
		return fmt.Errorf("the keys Eff_Normalisation and Eff_Normalisation_Z add up to %g, but an efficiency is at most 1",
			early.Normalisation)
	case early.LowSlope < 0:
		return fmt.Errorf("the keys Eff_LowMassSlope and Eff_LowMassSlope_Z add up to %g, but the slope must stay 0 or more",
			early.LowSlope)
	case early.HighSlope < 0:
		return fmt.Errorf("the keys Eff_HighMassSlope and Eff_HighMassSlope_Z add up to %g, but the slope must stay 0 or more",
			early.HighSlope)
	}
	return nil
}

// QuenchingTime is how long a galaxy goes on forming stars after its halo's peak (equation 7).
func QuenchingTime(keys params.Emerge, stellarMass, dynamicalTime float64) float64 {
	return keys.TimescaleQuenching * dynamicalTime * max(1, math.Pow(stellarMass/1e10, -keys.SlopeQuenching))
}

// Step is one snapshot of a simulation.
type Step struct {
	Scale, Time, DynamicalTime float64

	duration   float64 // since the step before
	lookBack   int     // the latest step whose dynamical time has passed since, or -1
	efficiency DoublePowerLaw
	surviving  []float64 // share of the stars formed in each step so far that still shines
}

// Timeline is the steps of a simulation, with all that depends only on time.
type Timeline struct {
	Steps       []Step
	keys        params.Emerge
	baryonShare float64
}

// NewTimeline prepares the steps at rising scale factors.
func NewTimeline(c cosmology.Cosmology, keys params.Emerge, scales []float64) *Timeline {
	t := &Timeline{keys: keys, baryonShare: c.BaryonShare()}
	previous := 0.0
	for _, a := range scales {
		s := Step{Scale: a, Time: c.Age(a), DynamicalTime: c.DynamicalTime(a), lookBack: -1, efficiency: efficiencyAt(keys, a)}
		s.duration = s.Time - previous
		previous = s.Time
		for j, earlier := range append(t.Steps, s) {
			if earlier.Time+earlier.DynamicalTime < s.Time {
				s.lookBack = j
			}
			youngest := s.Time - earlier.Time
			const nodes = 16
			integral := quad.Fixed(survivingShare, youngest, youngest+earlier.duration, nodes, nil, 0)
			s.surviving = append(s.surviving, integral/earlier.duration)
		}
		t.Steps = append(t.Steps, s)
	}
	return t
}

// survivingShare is the mass left in a stellar population of some age, for a Chabrier IMF: 1 - 0.05 ln(1 + age / 1.4 Myr).
func survivingShare(age float64) float64 { return 1 - 0.05*math.Log1p(age/1.4e6) }
