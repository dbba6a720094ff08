package restraint

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"galaxynet/src/shard"
)

// binWidth is that of the bins of peak mass, in steps of shard.MassBin.
const binWidth = 2

// bin is a run of probes that have one epoch and nearly one peak mass.
type bin struct {
	from, to     int
	epoch, place int // place is along the axis of peak mass
}

// probes are the haloes on which a network's galaxies are watched.
type probes struct {
	features   shard.Tiles
	logBaryons []float32 // fb Mpeak
	bins       []bin     // by epoch, then by place
	logScales  []float64 // ln a, by epoch
}

// newProbes takes thinned snapshots in their order, and makes up an epoch between each two, where
// no observation holds the network: the later one's haloes, moved halfway to the earlier one's features.
func newProbes(thinned []*shard.Snapshot) *probes {
	p := &probes{features: shard.Tiles{Width: thinned[0].Features.Width}}
	var later *shard.Snapshot
	for _, s := range thinned {
		if s.Haloes == 0 {
			continue
		}
		if later != nil {
			p.add(later, math.Sqrt(later.Scale*s.Scale), halfway(later, s))
		}
		p.add(s, s.Scale, make([]float64, p.features.Width))
		later = s
	}
	p.features.Pad(len(p.logBaryons))
	return p
}

func (p *probes) add(s *shard.Snapshot, scale float64, shifts []float64) {
	epoch, logShare := len(p.logScales), float32(math.Log10(s.Cosmology.BaryonShare()))
	p.logScales = append(p.logScales, math.Log(scale))
	for halo, mass := range s.PeakMass {
		probe, place := len(p.logBaryons), shard.MassBin(mass)/binWidth
		if halo == 0 || p.bins[len(p.bins)-1].place != place {
			p.bins = append(p.bins, bin{from: probe, epoch: epoch, place: place})
		}
		p.bins[len(p.bins)-1].to = probe + 1
		p.logBaryons = append(p.logBaryons, mass+logShare)
		p.features.Resize(probe + 1)
		for feature, shift := range shifts {
			*p.features.At(probe, feature) = *s.Features.At(halo, feature) + float32(shift)
		}
	}
}

// halfway is half the mean change of each feature from one snapshot to another, at equal peak mass.
func halfway(from, to *shard.Snapshot) []float64 {
	shifts, matches := make([]float64, from.Features.Width), 0
	for i, k := 0, 0; i < from.Haloes && k < to.Haloes; {
		a, b := shard.MassBin(from.PeakMass[i]), shard.MassBin(to.PeakMass[k])
		if a == b {
			for feature := range shifts {
				shifts[feature] += float64(*to.Features.At(k, feature) - *from.Features.At(i, feature))
			}
			matches++
		}
		if a <= b {
			i++
		}
		if b <= a {
			k++
		}
	}
	floats.Scale(0.5/float64(max(matches, 1)), shifts)
	return shifts
}
