package prior

import (
	"math"

	"galaxynet/kernels"
	"galaxynet/src/fitting/shard"
	"galaxynet/src/galaxies/network"
)

// track joins a halo that has stopped growing to itself at another time. Its galaxy has few mergers, so
// between the two it may gain only the stars that it forms. This needs no trees, since the features tell its course.
type track struct {
	now, then  int     // probes
	years      float64 // between them
	weight     float64
	mostFormed float64 // stars, over its mass
}

const (
	mostLoss  = 0.3   // dex: stars return at most half of their mass to the gas
	gainWidth = 0.025 // dex beyond either limit, which costs 1 in a bin
	// The factors by which a galaxy may gain more than it forms, and than it formed in the starting model.
	ownRoom, startRoom = 1.5, 4

	leastAgeing   = 0.02 // in ln a since the peak, for a halo to get a track
	lookAhead     = 0.4  // in ln a
	mostStripping = 5.5  // ln(Mpeak / M), at which a halo loses its galaxy
	// strippingRate is -d ln M / d ln a of a usual subhalo. It dates the peak for a model that does not read that.
	strippingRate = 2.0
)

// addTracks gives each halo that is past its peak a probe at another time: since then, or for every second one
// still to come, where a box without orphans has few. The halo loses its mass exponentially, and its other features stay.
func (p *probes) addTracks(model *network.Model, s *shard.Snapshot, bins []bin, lastScale float64) {
	scale, hasScale := model.Input("Scale")
	mass, hasMass := model.Input("Halo_mass")
	peakScale, hasPeakScale := model.Input("Scale_peak_mass")
	if _, hasPeakMass := model.Input("Halo_mass_peak"); !hasPeakMass {
		return
	}
	for _, b := range bins {
		for probe := b.from; probe < b.to; probe++ {
			halo := probe - bins[0].from
			peakMass := math.Pow(10, float64(s.PeakMass[halo]))
			var massLoss float64 // ln(Mpeak / M)
			if hasMass {
				massLoss = max(0, math.Log(peakMass/mass.Value(*p.features.At(probe, mass.Row))))
			}
			ageing := massLoss / strippingRate // ln(a / a_peak)
			if hasPeakScale {
				ageing = math.Log(s.Scale / peakScale.Value(*p.features.At(probe, peakScale.Row)))
			}
			if !(leastAgeing < ageing && ageing < math.Inf(1)) {
				continue
			}

			step := -(0.2 + 0.7*evenly(probe)) * ageing // in ln a: from shortly before now to just after the peak
			if ahead := min(lookAhead, math.Log(lastScale/s.Scale)); probe%2 == 0 && ahead > leastAgeing {
				step = ahead
			}
			otherScale := s.Scale * math.Exp(step)
			other := p.add(s, halo, otherScale)
			if hasScale {
				*p.features.At(other, scale.Row) = scale.Scaled(otherScale)
			}
			if hasMass {
				*p.features.At(other, mass.Row) = mass.Scaled(peakMass * math.Exp(-min(massLoss*(1+step/ageing), mostStripping)))
			}
			t := track{now: probe, then: other, weight: b.share()}
			if step > 0 {
				t.now, t.then = other, probe
			}
			t.years = math.Abs(p.age(s.Cosmology, s.Scale) - p.age(s.Cosmology, otherScale))
			p.tracks = append(p.tracks, t)
		}
	}
}

// formed is the stars that a track forms at either end's rate for half its time, over its mass.
func (t track) formed(logSSFRs []float32) (early, late float64) {
	rate := func(probe int) float64 { return kernels.Exp(math.Ln10 * float64(logSSFRs[probe])) }
	return rate(t.then) * t.years / 2, rate(t.now) * t.years / 2
}

// limitGains allows each track the stars that it forms in the starting model, with some room.
func (r *Prior) limitGains() {
	for i := range r.tracks {
		early, late := r.tracks[i].formed(r.start[logSSFR])
		r.tracks[i].mostFormed = startRoom * (early + late)
	}
}

// ageingPenalty is the cost of gains and losses beyond the limits. The gain may be log10(1 + formed).
func (r *Prior) ageingPenalty() (penalty float64) {
	for _, t := range r.tracks {
		gain := float64(r.current[logMass][t.now] - r.current[logMass][t.then])
		if -mostLoss <= gain && gain <= 0 {
			continue
		}
		early, late := t.formed(r.current[logSSFR])
		formed := min(ownRoom*(early+late), t.mostFormed)
		excess := (max(gain-math.Log10(1+formed), 0) + min(gain+mostLoss, 0)) / gainWidth
		penalty += t.weight * excess * excess
		slope := 2 * t.weight * excess / gainWidth
		r.addSlope(t.now, logMass, slope)
		r.addSlope(t.then, logMass, -slope)
		if excess > 0 && formed < t.mostFormed {
			r.addSlope(t.then, logSSFR, -slope*ownRoom*early/(1+formed))
			r.addSlope(t.now, logSSFR, -slope*ownRoom*late/(1+formed))
		}
	}
	return penalty
}
