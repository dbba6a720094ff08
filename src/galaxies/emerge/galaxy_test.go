package emerge

import (
	"math"
	"testing"

	"galaxynet/src/formats/params"
	"galaxynet/src/haloes/cosmology"
	"galaxynet/src/testkit"
)

func evenTimeline(keys params.Emerge) *Timeline {
	var scales []float64
	for i := range 91 {
		scales = append(scales, 0.1+0.01*float64(i))
	}
	return NewTimeline(cosmology.Paper, keys, scales)
}

// A halo that grows steadily at a constant efficiency has a constant SFR, whose surviving mass
// has a closed form.
func TestSteadyGrowth(t *testing.T) {
	g := evenTimeline(params.Emerge{EffMassPeak: 12, EffNormalisation: 0.2, TimescaleQuenching: 4, FractionEscapeICM: 0.75}).NewGalaxy()
	g.Start(0)
	for _, step := range g.Steps {
		g.Grow(100*step.Time, false)
	}
	sfr := 0.2 * 0.0485 / 0.307 * 100
	age := g.Steps[g.Last].Time
	mass := sfr * (1.05*age - 0.05*(age+1.4e6)*math.Log1p(age/1.4e6))
	testkit.Near(t, "growth rate", g.GrowthRate, 100, 1e-9)
	testkit.Near(t, "SFR", g.SFR, sfr, 1e-9)
	testkit.Near(t, "stellar mass", g.StellarMass()/mass, 1, 1e-5)
	testkit.Near(t, "half-mass time", g.Steps[g.HalfMassStep()].Time/age, 0.494, 0.006)
	g.Absorb(g)
	testkit.Near(t, "after a merger", g.StellarMass()/mass, 1.25, 1e-5)
}

func TestQuenchingIsDelayedThenRapid(t *testing.T) {
	keys := params.Defaults().Emerge
	g := evenTimeline(keys).NewGalaxy()
	g.Start(0)
	for _, step := range g.Steps[:21] {
		g.Grow(100*step.Time, false)
	}
	peak := g.Steps[20]
	sfr := g.SFR
	delay := 4.461039 * peak.DynamicalTime * max(1, math.Pow(g.StellarMass()/1e10, -0.346817))
	for _, step := range g.Steps[21:] {
		g.Grow(100*peak.Time*math.Exp((peak.Time-step.Time)/1e9), false)
		if step.Time-peak.Time > delay {
			sfr = 0
		}
		if g.SFR != sfr || g.Stripped != (step.Time-peak.Time > -1e9*math.Log(keys.FractionStripping)) {
			t.Fatalf("a = %g: SFR %g, want %g; stripped: %v", step.Scale, g.SFR, sfr, g.Stripped)
		}
	}
	if sfr != 0 || g.Peak != 20 {
		t.Errorf("never quenched, or the peak moved to step %d", g.Peak)
	}
}
