package mock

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
	earliestScale = 0.04
	lnScaleStep   = 0.06 // between the steps of a history
)

// epoch is all that the haloes of one snapshot have in common. Snapshots share the density field,
// but no halo: each has a history of its own, which ends there.
type epoch struct {
	schema.Header
	*emerge.Timeline
	web          web
	massFunction massFunction
	key          random.Key
	firstHost    int64 // of all snapshots' hosts, which keeps IDs apart
	hosts        int64

	leastPeakMass float64
	// A history starts when the halo reaches startMass; a subhalo is lost below lostMass.
	startMass, lostMass float64
	growth              float64   // D
	velocityPerMpc      float64   // of today's displacement: a H f D
	meanGrowth          []float64 // fall of (M / 1e12 Msun)^-0.1 in each step
}

func newEpoch(header schema.Header, keys params.Emerge, v variances, key random.Key, firstHost int64) *epoch {
	c, a := header.Cosmology, header.Scale
	var scales []float64
	for scale := a; scale > earliestScale; scale *= math.Exp(-lnScaleStep) {
		scales = append(scales, scale)
	}
	slices.Reverse(scales)
	e := &epoch{
		Header: header, Timeline: emerge.NewTimeline(c, keys, scales), key: key, firstHost: firstHost,
		leastPeakMass: math.Pow(10, v.leastLogMass), startMass: math.Pow(10, max(min(v.leastLogMass, 10.5)-0.7, v.leastLogMass-1.7)),
		growth: c.Growth(a), meanGrowth: make([]float64, len(scales)),
	}
	e.lostMass, e.velocityPerMpc = e.leastPeakMass*0.7, a*c.Hubble(a)*c.GrowthRate(a)*e.growth
	e.massFunction = v.at(e.growth)
	e.hosts = int64(e.massFunction.density()*math.Pow(header.BoxSize, 3) + 0.5)
	for step := 1; step < len(scales); step++ {
		// dM/dt goes as M^1.1, and dt = d ln a / H.
		middle := math.Sqrt(scales[step] * scales[step-1])
		e.meanGrowth[step] = 0.1 * c.MeanGrowthRate(1e12, middle) / 1e12 * lnScaleStep * cosmology.YearsPerMpcPerKmS / c.Hubble(middle)
	}
	return e
}

// hostMotion draws where a host lies, and its velocity.
func (e *epoch) hostMotion(stream *rand.Rand, mass, bias float64) (position, velocity [3]float64) {
	position, displacement := e.web.site(stream, e.massFunction.lagrangianRadius(mass), bias, e.growth)
	for axis := range velocity {
		velocity[axis] = e.velocityPerMpc*displacement[axis] + 100*e.growth*stream.NormFloat64()
	}
	return position, velocity
}
