package emerge

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"galaxynet/kernels"
	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/haloes/schema"
)

// Galaxy follows one halo's main branch, a step at a time.
type Galaxy struct {
	*Timeline
	First, Last, Peak int // steps

	GrowthRate, PeakGrowthRate float64 // of the halo, over a dynamical time
	SFR                        float64
	// Stripped says that the halo once lost so much that its galaxy is gone for good (equation 8).
	Stripped bool

	haloMass      []float64 // by step
	formed        []float64 // stars, by the step in which they formed
	quenchingTime float64   // since the peak; NaN until it is needed
}

// NewGalaxy returns a galaxy on which Start must be called. It can be used again and again.
func (t *Timeline) NewGalaxy() *Galaxy {
	return &Galaxy{Timeline: t, haloMass: make([]float64, len(t.Steps)), formed: make([]float64, len(t.Steps))}
}

// Start forgets the past. The next call of Grow gives the halo's mass at this step.
func (g *Galaxy) Start(step int) {
	g.First, g.Last, g.Peak = step, step-1, step
	g.SFR = 0
	g.Stripped = false
	clear(g.formed)
}

// HaloMass is the halo's mass at a step of its history.
func (g *Galaxy) HaloMass(step int) float64 { return g.haloMass[step] }

// Grow takes the galaxy to the next step, at which its halo has this mass. An orphan is a halo
// that the simulation has lost.
func (g *Galaxy) Grow(mass float64, orphan bool) {
	g.Last++
	step := &g.Steps[g.Last]
	g.haloMass[g.Last] = mass
	switch from := max(step.lookBack, g.First); {
	case orphan:
		g.GrowthRate = 0
	case g.Last == g.First:
		g.GrowthRate = mass / step.Time
	default:
		g.GrowthRate = max(0, (mass-g.haloMass[from])/(step.Time-g.Steps[from].Time))
	}
	if mass > g.haloMass[g.Peak] || g.Last == g.First {
		g.Peak = g.Last
		g.PeakGrowthRate = g.GrowthRate
		g.quenchingTime = math.NaN()
	} else if math.IsNaN(g.quenchingTime) {
		g.quenchingTime = QuenchingTime(g.keys, g.starsAt(g.Peak), g.Steps[g.Peak].DynamicalTime)
	}
	if mass < g.keys.FractionStripping*g.haloMass[g.Peak] {
		g.Stripped = true
		clear(g.formed)
	}
	// Below its peak a halo's galaxy keeps its SFR, until it is quenched.
	if g.Stripped || step.Time-g.Steps[g.Peak].Time > g.quenchingTime {
		g.SFR = 0
	} else if mass >= g.haloMass[g.Peak] {
		g.SFR = step.efficiency.At(kernels.Log10(mass)) * g.baryonShare * g.GrowthRate // equation 1
	}
	g.formed[g.Last] += g.SFR * step.duration
}

func (g *Galaxy) starsAt(step int) float64 {
	return floats.Dot(g.formed[:step+1], g.Steps[step].surviving)
}

// StellarMass is the mass of the stars that still shine.
func (g *Galaxy) StellarMass() float64 { return g.starsAt(g.Last) }

// Absorb adds the stars of a satellite that do not escape (equation 9).
func (g *Galaxy) Absorb(satellite *Galaxy) {
	if !g.Stripped {
		floats.AddScaled(g.formed, 1-g.keys.FractionEscapeICM, satellite.formed)
	}
}

// Describe fills in the fields that follow from the history.
func (g *Galaxy) Describe(row *schema.Row) {
	v := &row.Values
	v[schema.HaloMass] = catalogue.LogMass(g.haloMass[g.Last])
	v[schema.HaloGrowthRate] = float32(g.GrowthRate)
	v[schema.HaloMassPeak] = catalogue.LogMass(g.haloMass[g.Peak])
	v[schema.HaloGrowthPeak] = float32(g.PeakGrowthRate)
	v[schema.ScalePeakMass] = float32(g.Steps[g.Peak].Scale)
	v[schema.ScaleHalfMass] = float32(g.Steps[g.HalfMassStep()].Scale)
	v[schema.StellarMass] = catalogue.LogMass(g.StellarMass())
	v[schema.SFR] = float32(g.SFR)
}

// HalfMassStep is the last step before the peak with at most half its mass, or else the first.
func (g *Galaxy) HalfMassStep() int {
	step := g.Peak
	for step > g.First && g.haloMass[step] > g.haloMass[g.Peak]/2 {
		step--
	}
	return step
}
