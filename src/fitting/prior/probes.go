package prior

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"galaxynet/src/fitting/shard"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/numerics/random"
)

// binWidth is that of the bins of peak mass, in steps of shard.MassBin.
const binWidth = 2

// leastMadeUp is the fewest probes in a bin of a made-up epoch.
const leastMadeUp = 24

// bin is a run of probes that have one epoch and nearly one peak mass.
type bin struct {
	from, to     int
	epoch, place int // place is along the axis of peak mass
}

// share is that of each probe in its bin.
func (b bin) share() float64 { return 1 / float64(b.to-b.from) }

// probes are the haloes on which a network's galaxies are watched. Those of the bins come first, and then those of the tracks.
type probes struct {
	features  shard.Tiles
	limits    []limits  // by probe
	bins      []bin     // by epoch, then by place
	logScales []float64 // ln a, by epoch
	tracks    []track
	ages      map[float64]float64 // of the universe in years, by scale factor
}

// newProbes takes thinned snapshots in their order, and makes up an epoch between each two, where no observation holds the network.
func newProbes(model *network.Model, thinned []*shard.Snapshot) *probes {
	p := &probes{features: shard.Tiles{Width: len(model.Features)}, ages: map[float64]float64{}}
	thinned = slices.DeleteFunc(slices.Clone(thinned), func(s *shard.Snapshot) bool { return s.Haloes == 0 })
	var binsOf [][]bin
	for i, s := range thinned {
		if i > 0 {
			p.addBetween(thinned[i-1], s)
		}
		binsOf = append(binsOf, p.addSnapshot(s))
	}
	for i, s := range thinned {
		p.addTracks(model, s, binsOf[i], thinned[0].Scale)
	}
	p.features.Pad(len(p.limits))
	return p
}

// massBins cuts a thinned snapshot's haloes into bins.
func massBins(s *shard.Snapshot) (bins []bin) {
	for halo, mass := range s.PeakMass {
		if place := shard.MassBin(mass) / binWidth; halo == 0 || bins[len(bins)-1].place != place {
			bins = append(bins, bin{from: halo, place: place})
		}
		bins[len(bins)-1].to = halo + 1
	}
	return bins
}

// addSnapshot returns the new bins.
func (p *probes) addSnapshot(s *shard.Snapshot) []bin {
	firstBin := len(p.bins)
	for _, haloes := range massBins(s) {
		from := len(p.limits)
		for halo := haloes.from; halo < haloes.to; halo++ {
			p.add(s, halo, s.Scale)
		}
		p.bins = append(p.bins, bin{from: from, to: len(p.limits), epoch: len(p.logScales), place: haloes.place})
	}
	p.logScales = append(p.logScales, math.Log(s.Scale))
	return p.bins[firstBin:]
}

// addBetween moves the later snapshot's haloes various parts of the way to the earlier one's features.
// Where a bin has few, a network could fit each of them and be wild beside it. They are then repeated,
// and differ from one another as neighbours in mass do.
func (p *probes) addBetween(later, earlier *shard.Snapshot) {
	changes, stream := meanChanges(later, earlier), random.Key(len(p.bins)).Stream(0)
	for _, haloes := range massBins(later) {
		from, n := len(p.limits), haloes.to-haloes.from
		for i := range max(n, leastMadeUp) {
			part := evenly(i)
			probe := p.add(later, haloes.from+i%n, later.Scale*math.Pow(earlier.Scale/later.Scale, part))
			one := max(0, haloes.to-1-stream.IntN(leastMadeUp))
			other := max(0, one-1)
			for feature, change := range changes {
				*p.features.At(probe, feature) += float32(part * change)
				if i >= n {
					*p.features.At(probe, feature) += (*later.Features.At(one, feature) - *later.Features.At(other, feature)) / 2
				}
			}
		}
		p.bins = append(p.bins, bin{from: from, to: len(p.limits), epoch: len(p.logScales), place: haloes.place})
	}
	p.logScales = append(p.logScales, math.Log(later.Scale*earlier.Scale)/2)
}

// evenly is the sequence of the golden ratio, of which any run covers [0, 1) evenly.
func evenly(i int) float64 {
	_, fraction := math.Modf(0.5 + float64(i)*math.Phi)
	return fraction
}

// add makes a probe of a halo, with the limits that it has at some scale factor.
func (p *probes) add(s *shard.Snapshot, halo int, scale float64) (probe int) {
	probe = len(p.limits)
	p.limits = append(p.limits, p.limitsOf(s.Header, s.PeakMass[halo], scale))
	p.features.Resize(probe + 1)
	for feature := range p.features.Width {
		*p.features.At(probe, feature) = *s.Features.At(halo, feature)
	}
	return probe
}

// meanChanges is the mean change of each feature from one snapshot to another, at equal peak mass.
func meanChanges(from, to *shard.Snapshot) []float64 {
	changes, matches := make([]float64, from.Features.Width), 0
	for i, k := 0, 0; i < from.Haloes && k < to.Haloes; {
		a, b := shard.MassBin(from.PeakMass[i]), shard.MassBin(to.PeakMass[k])
		if a == b {
			for feature := range changes {
				changes[feature] += float64(*to.Features.At(k, feature) - *from.Features.At(i, feature))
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
	floats.Scale(1/float64(max(matches, 1)), changes)
	return changes
}
