// Package hod is the halo occupation model, with assembly and velocity bias. Masses are virial, in Msun/h.
package hod

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"
	"gonum.org/v1/gonum/stat/distuv"

	"galaxynet/src/formats/params"
	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/haloes/cosmology"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/numerics/random"
	"galaxynet/src/surveys/halobox"
)

const (
	binWidth       = 0.02 // dex, within which hosts are ranked
	placementDraws = -1   // the bins of mass take the sequences from 0 up
	mostGalaxies   = 2e8  // so many take over 10 GB on each thread
)

type host struct {
	halobox.Halo
	logMass, property float32
}

// bin is the hosts of nearly one mass, by rising property.
type bin struct {
	hosts    []host
	heaviest float64
}

type hosts struct {
	schema.Header
	bins          []bin
	dynamicalTime float64
}

// Load reads a snapshot's hosts. Assembly bias goes by the one field in property, and needs it.
func Load(source *catalogue.Snapshot, property schema.Fields) (halobox.Snapshot, error) {
	if err := source.Require(schema.Type.Set(), "telling hosts from subhaloes (Rockstar's find_parents adds it)"); err != nil {
		return halobox.Snapshot{}, err
	}
	byMass := map[int][]host{}
	logH := float32(math.Log10(source.Cosmology.H))
	ranked := schema.Type
	for ranked = range property.All() {
		break
	}
	fields := halobox.Velocities | schema.HaloMass.Set() | schema.Type.Set() | property
	err := halobox.Read(source, fields, "the halo occupation", func(b *schema.Block) {
		for row, kind := range b.Values[schema.Type][:b.Rows] {
			if logMass := b.Values[schema.HaloMass][row] + logH; kind == schema.Central {
				n := int(logMass / binWidth)
				byMass[n] = append(byMass[n], host{halobox.At(b, row, source.Cosmology.H), logMass, b.Values[ranked][row]})
			}
		}
	})
	h := newHosts(source.Header, byMass)
	return halobox.Snapshot{Header: source.Header, Galaxies: h.galaxies, Unresolved: h.unresolved}, err
}

func newHosts(header schema.Header, byMass map[int][]host) *hosts {
	h := &hosts{Header: header, dynamicalTime: header.Cosmology.DynamicalTime(header.Scale)}
	for _, n := range slices.Sorted(maps.Keys(byMass)) {
		members := byMass[n]
		slices.SortFunc(members, func(a, b host) int { return cmp.Compare(a.property, b.property) })
		heaviest := slices.MaxFunc(members, func(a, b host) int { return cmp.Compare(a.logMass, b.logMass) })
		h.bins = append(h.bins, bin{members, float64(heaviest.logMass)})
	}
	return h
}

// model is the occupation at one time.
type model struct {
	params.Occupation
	m0, m1   float64
	strength float64 // of the assembly bias, from 0 to 1
	boosted  float64 // the share of the hosts that it moves galaxies to: the highest in rank, or for a negative bias the lowest
}

func newModel(o params.Occupation, scale float64) *model {
	since := scale - 1/(1+o.HODPivotRedshift)
	o.HODLogMmin += o.HODMuMmin * since
	m := &model{
		Occupation: o, m0: math.Pow(10, o.HODLogM0), m1: math.Pow(10, o.HODLogM1+o.HODMuM1*since),
		strength: math.Abs(o.HODAssemblyBias), boosted: o.HODAssemblySplit,
	}
	if o.HODAssemblyBias < 0 {
		m.boosted = 1 - m.boosted
	}
	if m.boosted == 0 || m.boosted == 1 {
		m.strength = 0
		m.boosted = 0.5 // any share serves that avoids a division by 0
	}
	return m
}

// mean is the occupation of all hosts of one mass. Both numbers rise with it:
//
//	centrals   = erfc((log Mmin - log M) / sigma) / 2
//	satellites = centrals ((M - M0) / M1)^alpha
func (m *model) mean(logMass float64) (centrals, satellites float64) {
	centrals = math.Erfc((m.HODLogMmin-logMass)/m.HODSigma) / 2
	if excess := math.Exp(math.Ln10*logMass) - m.m0; excess > 0 {
		satellites = centrals * math.Pow(excess/m.m1, m.HODAlpha)
	}
	return centrals, satellites
}

// excess is how far a host of some rank among n is boosted. It is 1 for the boosted, and so far below 0
// for the others that it sums to 0; the one host across the divide lies between.
func (m *model) excess(rank, n int) float64 {
	if m.HODAssemblyBias > 0 {
		rank = n - 1 - rank
	}
	return (min(max(m.boosted*float64(n)-float64(rank), 0), 1) - m.boosted) / (1 - m.boosted)
}

// biased moves a mean occupation by that excess. At full strength the others lose all their satellites,
// and as many centrals as they have or the boosted can take.
func (m *model) biased(centrals, satellites, excess float64) (float64, float64) {
	othersPerBoosted := (1 - m.boosted) / m.boosted
	return centrals + m.strength*excess*min(1-centrals, othersPerBoosted*centrals), satellites * (1 + m.strength*excess*othersPerBoosted)
}

// poisson is the quantile u of the distribution, or for a large mean just a draw.
func poisson(mean, u float64, stream *rand.Rand) (n int) {
	const largeMean = 30
	if mean > largeMean {
		return int(distuv.Poisson{Lambda: mean, Src: stream}.Rand())
	}
	for chance := math.Exp(-mean); u > chance && chance > 0; chance *= mean / float64(n) {
		u -= chance
		n++
	}
	return n
}

func (h *hosts) galaxies(p halobox.Keys, key random.Key) (iter.Seq[halobox.Galaxy], error) {
	m := newModel(p.Occupation, h.Scale)
	expected := 0.0
	for _, b := range h.bins {
		centrals, satellites := m.mean(b.heaviest)
		expected += (centrals + satellites) * float64(len(b.hosts))
	}
	if !(expected < mostGalaxies) {
		return nil, fmt.Errorf("the halo occupation gives %.2g galaxies at z = %g, but the limit is %g: raise HOD_LogM1 or HOD_LogMmin",
			expected, h.Redshift(), mostGalaxies)
	}
	return func(yield func(halobox.Galaxy) bool) {
		stream := key.Stream(placementDraws)
		for n, b := range h.bins {
			// Most hosts stay empty, which the greatest occupation in the bin shows at little cost.
			centrals, satellites := m.mean(b.heaviest)
			mostCentrals, mostSatellites := m.biased(centrals, satellites, 1)
			const negligible = 1e-15
			if mostCentrals+mostSatellites < negligible {
				continue
			}
			draws := key.With(int64(n))
			surelyNone := math.Exp(-mostSatellites)
			for rank := range b.hosts {
				forCentral := draws.Uniform(int64(2 * rank))
				forSatellites := draws.Uniform(int64(2*rank + 1))
				if forCentral >= mostCentrals && forSatellites <= surelyNone {
					continue
				}
				centrals, satellites := m.mean(float64(b.hosts[rank].logMass))
				centrals, satellites = m.biased(centrals, satellites, m.excess(rank, len(b.hosts)))
				if !h.place(m, &b.hosts[rank], forCentral < centrals, poisson(satellites, forSatellites, stream), stream, yield) {
					return
				}
			}
		}
	}, nil
}

func (h *hosts) place(m *model, host *host, central bool, satellites int, stream *rand.Rand, yield func(halobox.Galaxy) bool) bool {
	if satellites == 0 && m.HODCentralVelocity == 0 {
		return !central || yield(host.Centre())
	}
	mass := math.Exp(math.Ln10*float64(host.logMass)) / h.Cosmology.H
	radius := cosmology.VirialRadius(mass, h.dynamicalTime)
	moving := func(dispersion float64) halobox.Galaxy {
		g := host.Centre()
		kick := r3.Vec{X: stream.NormFloat64(), Y: stream.NormFloat64(), Z: stream.NormFloat64()}
		g.Velocity = r3.Add(g.Velocity, r3.Scale(dispersion*math.Sqrt(cosmology.Gravity*mass/radius), kick))
		return g
	}
	if central && !yield(moving(m.HODCentralVelocity)) {
		return false
	}
	for profile := newNFW(h.Cosmology.MeanConcentration(mass, h.Scale)); satellites > 0; satellites-- {
		distance, dispersion := profile.at(stream.Float64())
		g := moving(m.HODSatelliteVelocity * dispersion)
		g.Position = r3.Add(g.Position, r3.Scale(distance*radius*h.Cosmology.H/h.Scale, random.Direction(stream)))
		if !yield(g) {
			return false
		}
	}
	return true
}
