package mock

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

// breeder makes hosts with their satellites, on one thread. A family follows from the seed and
// the host's number alone.
type breeder struct {
	*epoch
	stream          *rand.Rand
	host, satellite *emerge.Galaxy
	masses          []float64
	biases          biasTally
}

func (e *epoch) newBreeder() *breeder {
	return &breeder{epoch: e, host: e.NewGalaxy(), satellite: e.NewGalaxy(), masses: make([]float64, len(e.Steps))}
}

func (b *breeder) logNormal(dex float64) float64 {
	return kernels.Exp(math.Ln10 * dex * b.stream.NormFloat64())
}

// history grows a galaxy in a halo that has this mass at this step. The growth rate scatters
// about the mean, with a memory of a few steps; it is sometimes negative.
func (b *breeder) history(g *emerge.Galaxy, mass float64, last int) {
	const (
		memory      = 0.75
		scatter     = 0.65  // of the log of the rate
		steadyLoss  = 0.6   // in mean rates
		finderNoise = 0.025 // of each mass
		paceScatter = 0.06  // dex, between haloes
	)
	u, wobble, pace := math.Pow(mass/1e12, -0.1), b.stream.NormFloat64(), 1.15*b.logNormal(paceScatter)
	first := last
	for b.masses[last] = mass; first > 0; first-- {
		wobble = memory*wobble + math.Sqrt(1-memory*memory)*b.stream.NormFloat64()
		u += b.meanGrowth[first] * pace * ((1+steadyLoss)*kernels.Exp(scatter*wobble-scatter*scatter/2) - steadyLoss)
		u2 := u * u
		u8 := u2 * u2 * u2 * u2
		earlier := 1e12 / (u8 * u2) * (1 + finderNoise*b.stream.NormFloat64())
		if earlier < b.startMass {
			break
		}
		b.masses[first-1] = earlier
	}
	g.Start(first)
	for _, m := range b.masses[first : last+1] {
		g.Grow(m, false)
	}
}

// describe fills in all but the position and velocity. Radius is that at the step when the halo
// was last seen.
func (b *breeder) describe(g *emerge.Galaxy, kind, lastSeen int) (h schema.Row) {
	g.Describe(&h)
	v, seen := &h.Values, &b.Steps[lastSeen]
	v[schema.HaloRadius] = float32(1e3 * cosmology.VirialRadius(g.HaloMass(lastSeen), seen.DynamicalTime))
	// Haloes that formed early are more concentrated.
	v[schema.Concentration] = float32(3.1 * math.Pow(seen.Scale/b.Steps[g.HalfMassStep()].Scale, 1.4) * b.logNormal(0.12))
	v[schema.HaloSpin], v[schema.Type] = float32(0.037*b.logNormal(0.25)), float32(kind)
	return h
}

// family appends a host and its satellites.
func (b *breeder) family(haloes []schema.Row, number int64) []schema.Row {
	b.stream = b.key.Stream(number)
	now, first := len(b.Steps)-1, len(haloes)
	mass, bias := b.massFunction.host(b.key.Uniform(number))
	b.history(b.host, mass, now)
	haloes = append(haloes, schema.Row{})

	// All that ever fell in follows dN/dln x = 0.18 x^-0.91 exp(-6 x^3), in x = peak mass over host mass.
	const slope = 0.91
	span := math.Pow(b.leastPeakMass/mass, -slope) - 1
	for range int(distuv.Poisson{Lambda: 0.18 / slope * span, Src: b.stream}.Rand()) {
		x := math.Pow(1+span*b.stream.Float64(), -1/slope)
		if b.stream.Float64() < kernels.Exp(-6*x*x*x) {
			haloes = b.fallIn(haloes, x)
		}
	}
	haloes[first] = b.describe(b.host, schema.Central, now)
	b.place(haloes[first:], mass, bias)
	b.biases.add(haloes[first:], linearBias(bias, b.growth))
	hostID := (b.firstHost + number) << memberBits
	for i := range haloes[first:] {
		haloes[first+i].HaloID, haloes[first+i].UpID = hostID+int64(i), hostID
	}
	haloes[first].UpID = -1
	return haloes
}

// fallIn follows a halo with the share x of the host's mass from its infall, and appends it if
// it has neither merged nor been stripped.
func (b *breeder) fallIn(haloes []schema.Row, x float64) []schema.Row {
	now, g := b.host.Last, b.satellite
	mass := x * b.host.HaloMass(now)
	// Haloes arrive as the host gains its mass.
	hostThen := b.host.HaloMass(now) * (x + (1-x)*b.stream.Float64())
	infall := now - 1
	for infall > b.host.First && b.host.HaloMass(infall) > hostThen {
		infall--
	}
	b.history(g, mass, infall)
	arrival := &b.Steps[infall]
	mergingTime := arrival.DynamicalTime * emerge.MergingTime(hostThen/mass, b.stream)
	strippingTime := 3.5 * arrival.DynamicalTime * b.logNormal(0.2)

	kind, lastSeen := schema.Satellite, infall
	for step := infall + 1; step <= now; step++ {
		elapsed := b.Steps[step].Time - arrival.Time
		remaining := mass * kernels.Exp(-elapsed/strippingTime)
		if remaining < max(b.lostMass, 0.12*mass) {
			kind = schema.Orphan
		} else {
			lastSeen = step
		}
		if g.Grow(remaining, kind == schema.Orphan); g.Stripped {
			return haloes
		}
		if elapsed > mergingTime {
			b.host.Absorb(g)
			return haloes
		}
	}
	h := b.describe(g, kind, lastSeen)
	// Until place moves it, X holds the share of its first distance that friction has left.
	h.Values[schema.X] = float32(math.Sqrt(1 - (b.Steps[now].Time-arrival.Time)/mergingTime))
	return append(haloes, h)
}

// place moves the host with the density field, and spreads its satellites through it.
func (b *breeder) place(family []schema.Row, mass, bias float64) {
	centre, velocity := b.hostMotion(b.stream, mass, bias)
	physicalRadius := float64(family[0].Values[schema.HaloRadius]) / 1e3
	dispersion := math.Sqrt(cosmology.Gravity * mass / physicalRadius / 2)
	for i := range family {
		values := &family[i].Values
		var offset, motion [3]float64
		if i > 0 {
			// An even spread in radius is a density that falls as r^-2.
			distance := physicalRadius / b.Scale * float64(values[schema.X]) * (0.05 + 1.15*b.stream.Float64())
			direction := random.Direction(b.stream)
			offset = [3]float64{distance * direction.X, distance * direction.Y, distance * direction.Z}
			for axis := range motion {
				motion[axis] = dispersion * b.stream.NormFloat64()
			}
		}
		for axis := range schema.Field(3) {
			values[schema.X+axis] = b.Wrap(centre[axis] + offset[axis])
			values[schema.VX+axis] = float32(velocity[axis] + motion[axis])
		}
	}
}
