package prior

import (
	"math"

	"galaxynet/src/fitting/shard"
	"galaxynet/src/galaxies/network"
)

// track joins a halo that has stopped growing to itself at an earlier time. Its galaxy has few mergers, so
// between the two it may gain only the stars that it forms. This needs no trees, since the features tell its past.
type track struct {
	now, then int     // probes
	years     float64 // between them
	weight    float64
	mostGain  float64 // dex
}

const (
	mostLoss    = 0.3   // dex: stars return at most half of their mass to the gas
	gainWidth   = 0.025 // dex beyond either limit, which costs 1 in a bin
	sfrRoom     = 4     // the factor by which a galaxy may form more stars than the starting model's
	leastAgeing = 0.02  // in ln a since the peak, for a halo to get a track
	// strippingRate is -d ln M / d ln a of a usual subhalo. It dates the peak for a model that does not read that.
	strippingRate = 2.0
)

// addTracks gives each halo that is past its peak a probe at some time since then. The halo has
// lost its mass exponentially, and its other features have stayed as they are.
func (p *probes) addTracks(model *network.Model, s *shard.Snapshot, bins []bin) {
	scale, hasScale := model.Input("Scale")
	mass, hasMass := model.Input("Halo_mass")
	peakScale, hasPeakScale := model.Input("Scale_peak_mass")
	if _, hasPeakMass := model.Input("Halo_mass_peak"); !hasPeakMass {
		return
	}
	for _, b := range bins {
		for now := b.from; now < b.to; now++ {
			halo := now - bins[0].from
			peakMass := math.Pow(10, float64(s.PeakMass[halo]))
			var massLoss float64 // ln(Mpeak / M)
			if hasMass {
				massLoss = max(0, math.Log(peakMass/mass.Value(*p.features.At(now, mass.Row))))
			}
			ageing := massLoss / strippingRate // ln(a / a_peak)
			if hasPeakScale {
				ageing = math.Log(s.Scale / peakScale.Value(*p.features.At(now, peakScale.Row)))
			}
			if !(leastAgeing < ageing && ageing < math.Inf(1)) {
				continue
			}

			back := 0.2 + 0.7*evenly(now) // from shortly before now to just after the peak
			earlier := s.Scale * math.Exp(-back*ageing)
			then := p.add(s, halo, earlier)
			if hasScale {
				*p.features.At(then, scale.Row) = scale.Scaled(earlier)
			}
			if hasMass {
				*p.features.At(then, mass.Row) = mass.Scaled(peakMass * math.Exp(-(1-back)*massLoss))
			}
			years := p.age(s.Cosmology, s.Scale) - p.age(s.Cosmology, earlier)
			p.tracks = append(p.tracks, track{now: now, then: then, years: years, weight: b.share()})
		}
	}
}

// limitGains allows each track the stars that it forms in the starting model, with some room.
func (r *Prior) limitGains() {
	ssfr := func(probe int) float64 { return math.Pow(10, float64(r.start[logSSFR][probe])) }
	for i := range r.tracks {
		t := &r.tracks[i]
		t.mostGain = math.Log10(1 + sfrRoom*t.years*(ssfr(t.now)+ssfr(t.then))/2)
	}
}

// ageingPenalty is the cost of gains and losses beyond the limits.
func (r *Prior) ageingPenalty() (penalty float64) {
	for _, t := range r.tracks {
		gain := float64(r.current[logMass][t.now] - r.current[logMass][t.then])
		excess := (max(gain-t.mostGain, 0) + min(gain+mostLoss, 0)) / gainWidth
		penalty += t.weight * excess * excess
		r.addSlope(t.now, logMass, 2*t.weight*excess/gainWidth)
		r.addSlope(t.then, logMass, -2*t.weight*excess/gainWidth)
	}
	return penalty
}
