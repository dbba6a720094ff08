package synthetic

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"

	"galaxynet/kernels"
	"galaxynet/src/galaxies/emerge"
	"galaxynet/src/haloes/cosmology"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/numerics/random"
)

// memberBits is the part of an ID that numbers the haloes within a host.
const memberBits = 20

const noHost = -1 // the UpID of a host

// The haloes' properties, which make them resemble those of a real box.
const (
	// c = leastConcentration (a / a at half the mass)^concentrationSlope
	leastConcentration, concentrationSlope = 3.1, 1.4
	concentrationScatter                   = 0.12        // dex
	medianSpin, spinScatter                = 0.037, 0.25 // the scatter is in dex
	// A satellite loses mass as exp(-t / T), where T is about strippingTimes dynamical times.
	strippingTimes, strippingScatter = 3.5, 0.2
	orphanShare                      = 0.12 // of its mass at infall, below which it is an orphan
	kpcPerMpc                        = 1e3
)

// generator makes hosts with their satellites, on one thread. A family follows from the seed and
// the host's number alone.
type generator struct {
	*Snapshot
	stream          *rand.Rand
	host, satellite *emerge.Galaxy
	masses          []float64
}

func (s *Snapshot) newGenerator() *generator {
	t := s.timeline
	return &generator{Snapshot: s, host: t.NewGalaxy(), satellite: t.NewGalaxy(), masses: make([]float64, len(t.Steps))}
}

func (gen *generator) logNormal(dex float64) float64 {
	return kernels.Exp(math.Ln10 * dex * gen.stream.NormFloat64())
}

// history grows a galaxy in a halo that has this mass at this step. The growth rate scatters
// about the mean, with a memory of a few steps; it is sometimes negative.
func (gen *generator) history(g *emerge.Galaxy, mass float64, last int) {
	const (
		memory      = 0.75
		scatter     = 0.65  // of the log of the rate
		steadyLoss  = 0.6   // in mean rates
		finderNoise = 0.025 // of each mass
		meanPace    = 1.15  // in mean rates
		paceScatter = 0.06  // dex, between haloes
	)
	u := math.Pow(mass/1e12, -0.1)
	deviation := gen.stream.NormFloat64()
	pace := meanPace * gen.logNormal(paceScatter)
	first := last
	gen.masses[last] = mass
	for ; first > 0; first-- {
		deviation = memory*deviation + math.Sqrt(1-memory*memory)*gen.stream.NormFloat64()
		u += gen.meanGrowth[first] * pace * ((1+steadyLoss)*kernels.Exp(scatter*deviation-scatter*scatter/2) - steadyLoss)
		u2 := u * u
		u8 := u2 * u2 * u2 * u2
		earlier := 1e12 / (u8 * u2) * (1 + finderNoise*gen.stream.NormFloat64()) // M = 1e12 u^-10
		if earlier < gen.startMass {
			break
		}
		gen.masses[first-1] = earlier
	}
	g.Start(first)
	for _, m := range gen.masses[first : last+1] {
		g.Grow(m, false)
	}
}

// describe fills in all but the position and velocity. The radius is that at the step when the halo
// was last seen.
func (gen *generator) describe(g *emerge.Galaxy, kind, lastSeen int) (h schema.Row) {
	g.Describe(&h)
	v := &h.Values
	seen := &gen.timeline.Steps[lastSeen]
	v[schema.HaloRadius] = float32(kpcPerMpc * cosmology.VirialRadius(g.HaloMass(lastSeen), seen.DynamicalTime))
	// Haloes that formed early are more concentrated.
	expansion := seen.Scale / gen.timeline.Steps[g.HalfMassStep()].Scale
	v[schema.Concentration] = float32(leastConcentration * math.Pow(expansion, concentrationSlope) * gen.logNormal(concentrationScatter))
	v[schema.HaloSpin] = float32(medianSpin * gen.logNormal(spinScatter))
	v[schema.Type] = float32(kind)
	return h
}

// family appends a host and its satellites, and gives the host's linear bias.
func (gen *generator) family(haloes []schema.Row, number int64) ([]schema.Row, float64) {
	gen.stream = gen.key.Stream(number)
	now := len(gen.timeline.Steps) - 1
	first := len(haloes)
	mass, bias := gen.massFunction.host(gen.key.Uniform(number))
	gen.history(gen.host, mass, now)
	haloes = append(haloes, schema.Row{})

	// All that ever fell in follows dN/dln x = 0.18 x^-0.91 exp(-6 x^3), in x = peak mass over host mass.
	const amplitude, slope, cutoff = 0.18, 0.91, 6
	span := math.Pow(gen.leastPeakMass/mass, -slope) - 1
	for range int(distuv.Poisson{Lambda: amplitude / slope * span, Src: gen.stream}.Rand()) {
		x := math.Pow(1+span*gen.stream.Float64(), -1/slope)
		if gen.stream.Float64() < kernels.Exp(-cutoff*x*x*x) {
			haloes = gen.fallIn(haloes, x)
		}
	}
	haloes[first] = gen.describe(gen.host, schema.Central, now)
	gen.place(haloes[first:], mass, bias)
	hostID := (gen.firstHost + number) << memberBits
	for i := range haloes[first:] {
		haloes[first+i].HaloID = hostID + int64(i)
		haloes[first+i].UpID = hostID
	}
	haloes[first].UpID = noHost
	return haloes, linearBias(bias, gen.growth)
}

// fallIn follows a halo with the share x of the host's mass from its infall, and appends it if
// it has neither merged nor been stripped.
func (gen *generator) fallIn(haloes []schema.Row, x float64) []schema.Row {
	now := gen.host.Last
	g := gen.satellite
	mass := x * gen.host.HaloMass(now)
	// Haloes arrive as the host gains its mass.
	hostThen := gen.host.HaloMass(now) * (x + (1-x)*gen.stream.Float64())
	infall := now - 1
	for infall > gen.host.First && gen.host.HaloMass(infall) > hostThen {
		infall--
	}
	gen.history(g, mass, infall)
	arrival := &gen.timeline.Steps[infall]
	mergingTime := arrival.DynamicalTime * emerge.MergingTime(hostThen/mass, gen.stream)
	strippingTime := strippingTimes * arrival.DynamicalTime * gen.logNormal(strippingScatter)

	kind := schema.Satellite
	lastSeen := infall
	for step := infall + 1; step <= now; step++ {
		elapsed := gen.timeline.Steps[step].Time - arrival.Time
		remaining := mass * kernels.Exp(-elapsed/strippingTime)
		if remaining < max(gen.lostMass, orphanShare*mass) {
			kind = schema.Orphan
		} else {
			lastSeen = step
		}
		g.Grow(remaining, kind == schema.Orphan)
		if g.Stripped {
			return haloes
		}
		if elapsed > mergingTime {
			gen.host.Absorb(g)
			return haloes
		}
	}
	h := gen.describe(g, kind, lastSeen)
	// Until place moves it, X holds the share of its first distance that friction has left.
	h.Values[schema.X] = float32(math.Sqrt(1 - (gen.timeline.Steps[now].Time-arrival.Time)/mergingTime))
	return append(haloes, h)
}

// place moves the host with the density field, and spreads its satellites through it.
func (gen *generator) place(family []schema.Row, mass, bias float64) {
	centre, velocity := gen.hostMotion(gen.stream, mass, bias)
	physicalRadius := float64(family[0].Values[schema.HaloRadius]) / kpcPerMpc
	dispersion := math.Sqrt(cosmology.Gravity * mass / physicalRadius / 2)
	for i := range family {
		values := &family[i].Values
		var offset, motion [3]float64
		if i > 0 {
			const nearest, span = 0.05, 1.15 // in virial radii
			// An even spread in radius is a density that falls as r^-2.
			distance := physicalRadius / gen.Scale * float64(values[schema.X]) * (nearest + span*gen.stream.Float64())
			direction := random.Direction(gen.stream)
			offset = [3]float64{distance * direction.X, distance * direction.Y, distance * direction.Z}
			for axis := range motion {
				motion[axis] = dispersion * gen.stream.NormFloat64()
			}
		}
		for axis := range schema.Field(3) {
			values[schema.X+axis] = gen.Wrap(centre[axis] + offset[axis])
			values[schema.VX+axis] = float32(velocity[axis] + motion[axis])
		}
	}
}
