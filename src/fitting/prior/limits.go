package prior

import (
	"math"

	"galaxynet/src/galaxies/network"
	"galaxynet/src/haloes/cosmology"
	"galaxynet/src/haloes/schema"
)

// limits are the greatest logs that a single galaxy may have.
type limits struct{ mass, sfr, ssfr float32 }

const (
	singleWidth   = 0.1  // dex beyond a limit that cost 1
	baryonsUnused = 0.15 // dex
	ceilingUnused = 0.3  // dex, so that haloes other than the probes stay below the ceiling too
	mostBurst     = 20   // sSFR times the age of the universe
	burstRoom     = 0.3  // dex above the starting model's sSFR, for a galaxy that is a starburst in that
)

// limitsOf gives those of a halo with a log peak mass, at some scale factor.
func (p *probes) limitsOf(header schema.Header, peakMass float32, scale float64) limits {
	header.Scale = scale
	return limits{
		mass: peakMass + float32(math.Log10(header.Cosmology.BaryonShare())-baryonsUnused),
		sfr:  network.Ceiling(header, []float32{peakMass}).Of(0) - ceilingUnused,
		ssfr: float32(math.Log10(mostBurst / p.age(header.Cosmology, scale))),
	}
}

// age keeps what it has integrated, since many probes share a scale factor.
func (p *probes) age(c cosmology.Cosmology, scale float64) float64 {
	if _, known := p.ages[scale]; !known {
		p.ages[scale] = c.Age(scale)
	}
	return p.ages[scale]
}

func (r *Prior) allowBursts() {
	for probe, ssfr := range r.start[logSSFR] {
		r.limits[probe].ssfr = max(r.limits[probe].ssfr, ssfr+burstRoom)
	}
}

// limitPenalty is the cost of single galaxies that are beyond their limits.
func (r *Prior) limitPenalty() (penalty float64) {
	for probe, most := range r.limits {
		pay := func(excess float32, quantities ...int) {
			if excess <= 0 {
				return
			}
			penalty += math.Pow(float64(excess)/singleWidth, 2)
			for _, quantity := range quantities {
				r.addSlope(probe, quantity, 2*float64(excess)/(singleWidth*singleWidth))
			}
		}
		mass, ssfr := r.current[logMass][probe], r.current[logSSFR][probe]
		pay(mass-most.mass, logMass)
		pay(ssfr-most.ssfr, logSSFR)
		pay(mass+ssfr-most.sfr, logMass, logSSFR)
	}
	return penalty
}
