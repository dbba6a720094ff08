package synthetic

import (
	"math"
	"math/rand/v2"
	"slices"

	"galaxynet/src/formats/params"
	"galaxynet/src/galaxies/emerge"
	"galaxynet/src/haloes/cosmology"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/numerics/random"
)

const (
	earliestScale  = 0.04
	lnScaleStep    = 0.06 // between the steps of a history
	lostShare      = 0.7  // of the least peak mass, below which a subhalo is lost
	randomVelocity = 100  // km/s along each axis, that hosts have today beside the flow
)

// Snapshot is all that the haloes of one snapshot have in common. Snapshots share the density field,
// but no halo: each has a history of its own, which ends there.
type Snapshot struct {
	schema.Header
	Hosts int64 // their number

	timeline     *emerge.Timeline
	web          web
	massFunction massFunction
	key          random.Key
	firstHost    int64 // the number of hosts in the snapshots before it, which keeps IDs apart

	leastPeakMass float64
	// A history starts when the halo reaches startMass; a subhalo is lost below lostMass.
	startMass, lostMass float64
	growth              float64   // D
	velocityPerMpc      float64   // of today's displacement: a H f D
	meanGrowth          []float64 // fall of (M / 1e12 Msun)^-0.1 in each step
}

func newSnapshot(header schema.Header, keys params.Emerge, v variances, key random.Key, firstHost int64) *Snapshot {
	c := header.Cosmology
	a := header.Scale
	var scales []float64
	for scale := a; scale > earliestScale; scale *= math.Exp(-lnScaleStep) {
		scales = append(scales, scale)
	}
	slices.Reverse(scales)
	s := &Snapshot{
		Header: header, timeline: emerge.NewTimeline(c, keys, scales), key: key, firstHost: firstHost,
		leastPeakMass: math.Pow(10, v.leastLogMass),
		startMass:     math.Pow(10, startLogMass(v.leastLogMass)),
		growth:        c.Growth(a), meanGrowth: make([]float64, len(scales)),
	}
	s.lostMass = s.leastPeakMass * lostShare
	s.velocityPerMpc = a * c.Hubble(a) * c.GrowthRate(a) * s.growth
	s.massFunction = v.at(s.growth)
	s.Hosts = int64(s.massFunction.density()*math.Pow(header.BoxSize, 3) + 0.5)
	for step := 1; step < len(scales); step++ {
		// With dM/dt proportional to M^1.1, u = (M / 1e12 Msun)^-0.1 falls steadily: du = -0.1 (dM/dt at 1e12) / 1e12 d ln a / H.
		middle := math.Sqrt(scales[step] * scales[step-1])
		s.meanGrowth[step] = 0.1 * c.MeanGrowthRate(1e12, middle) / 1e12 * lnScaleStep * cosmology.YearsPerMpcPerKmS / c.Hubble(middle)
	}
	return s
}

// startLogMass lies well below both the mass limit and the haloes that form stars efficiently, but not so far below the
// limit that histories are needlessly long.
func startLogMass(leastLogMass float64) float64 {
	const efficient, leastDepth, mostDepth = 10.5, 0.7, 1.7 // log Msun, and dex
	return max(min(leastLogMass, efficient)-leastDepth, leastLogMass-mostDepth)
}

// hostMotion draws where a host lies, and its velocity.
func (s *Snapshot) hostMotion(stream *rand.Rand, mass, bias float64) (position, velocity [3]float64) {
	position, displacement := s.web.site(stream, s.massFunction.lagrangianRadius(mass), bias, s.growth)
	for axis := range velocity {
		velocity[axis] = s.velocityPerMpc*displacement[axis] + randomVelocity*s.growth*stream.NormFloat64()
	}
	return position, velocity
}
