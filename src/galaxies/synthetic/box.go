// Package synthetic makes boxes of haloes without an N-body simulation, for trying and timing.
//
// Hosts follow a mass function and lie in a biased, Zel'dovich-displaced density field. Each has a random history of
// growth and its own satellites, in which EMERGE's equations grow galaxies. A halo follows from the seed and its number
// alone, so a box is the same on any ranks and threads.
package synthetic

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"galaxynet/src/formats/params"
	"galaxynet/src/haloes/cosmology"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/machine/threads"
	"galaxynet/src/numerics/random"
)

const (
	paperBoxSize = 200 // Mpc
	leastBoxSize = 10  // Mpc
	// LargeBoxSize is the side, in Mpc, beyond which a box is made of clumps, and its haloes have a known linear bias.
	LargeBoxSize = 500
	mostHosts    = 1e9 // in a snapshot
	mostRedshift = 15
)

// Keys are those that shape a box, beside what its headers hold.
type Keys struct {
	params.Spectrum
	params.Mock
	params.Suite
	params.Emerge
	Seed int64
}

// KeysOf picks them from all keys.
func KeysOf(p *params.Parameters) Keys {
	return Keys{Spectrum: p.Spectrum, Mock: p.Mock, Suite: p.Suite, Emerge: p.Emerge, Seed: p.Seed}
}

// toNineDecimals removes what rounding adds to a derived number, so that a parameter file shows it as a person would write it.
func toNineDecimals(x float64) float64 { return math.Round(1e9*x) / 1e9 }

// WithDefaults is a box in which the keys that were not given are the paper's, and the universe is flat.
func WithDefaults(box params.Simulation) params.Simulation {
	givenOr := func(key, preset float64) float64 {
		if math.IsNaN(key) {
			return preset
		}
		return key
	}
	box.HubbleParam = givenOr(box.HubbleParam, cosmology.Paper.H)
	box.Omega0 = givenOr(box.Omega0, cosmology.Paper.OmegaMatter)
	box.OmegaLambda = givenOr(box.OmegaLambda, toNineDecimals(1-box.Omega0))
	box.OmegaBaryon = givenOr(box.OmegaBaryon, cosmology.Paper.OmegaBaryon)
	box.BoxSize = givenOr(box.BoxSize, toNineDecimals(paperBoxSize*box.HubbleParam/box.UnitLengthInMpc))
	return box
}

// Headers describes the snapshots of a box, in rising redshift.
func Headers(box params.Simulation, redshifts []float64) ([]schema.Header, error) {
	box = WithDefaults(box)
	c := cosmology.Cosmology{H: box.HubbleParam, OmegaMatter: box.Omega0, OmegaLambda: box.OmegaLambda, OmegaBaryon: box.OmegaBaryon}
	boxSize := toNineDecimals(box.BoxSize * box.UnitLengthInMpc / c.H)
	switch {
	case c.OmegaBaryon >= c.OmegaMatter:
		return nil, fmt.Errorf("the key OmegaBaryon is %g, but must be less than Omega0, %g", c.OmegaBaryon, c.OmegaMatter)
	case slices.Min(redshifts) < 0 || slices.Max(redshifts) > mostRedshift:
		return nil, fmt.Errorf("the key OutputRedshifts must lie between 0 and %d for a mock", mostRedshift)
	case boxSize < leastBoxSize:
		return nil, fmt.Errorf("the key BoxSize gives %.3g Mpc, but a mock needs at least %d", boxSize, leastBoxSize)
	}
	var all []schema.Header
	for _, z := range slices.Sorted(slices.Values(redshifts)) {
		all = append(all, schema.Header{
			Scale: float64(float32(1 / (1 + z))), BoxSize: boxSize, Cosmology: c, MinStellarMass: math.Inf(-1), Synthetic: true,
		})
	}
	return slices.CompactFunc(all, func(a, b schema.Header) bool { return a.Redshift() == b.Redshift() }), nil
}

// NewBox draws the density field of a box, and gives a snapshot for each of its headers.
func NewBox(pool *threads.Pool, keys Keys, headers []schema.Header) ([]*Snapshot, error) {
	c := headers[0].Cosmology
	size := headers[0].BoxSize
	power := keys.power(c)
	snapshots, err := newSnapshots(keys, headers, power, random.NewKey(keys.Seed, random.MockHalo))
	if err != nil {
		return nil, err
	}
	fieldKey := random.NewKey(keys.Seed, random.MockField)
	if size <= LargeBoxSize {
		return inWeb(snapshots, newField(pool, power, size, keys.MockLattice, fieldKey)), nil
	}
	corrected := c.WithNeutrinos(c.Corrected(keys.Sigma8, keys.SpectralIndex), keys.NeutrinoMass)
	structure, err := newClumps(pool, corrected, size, fieldKey)
	if err != nil {
		return nil, err
	}
	return inWeb(snapshots, structure), nil
}

// NewBoxOfSuite is NewBox for one of many, whose number gives it its own draws. It is never made of clumps.
func NewBoxOfSuite(pool *threads.Pool, keys Keys, headers []schema.Header, number int64) ([]*Snapshot, error) {
	power := keys.power(headers[0].Cosmology)
	snapshots, err := newSnapshots(keys, headers, power, random.NewKey(keys.Seed, random.MockHalo).With(number))
	if err != nil {
		return nil, err
	}
	fieldKey := random.NewKey(keys.Seed, random.MockField).With(number)
	return inWeb(snapshots, newField(pool, power, headers[0].BoxSize, keys.MockLattice, fieldKey)), nil
}

func (k Keys) power(c cosmology.Cosmology) cosmology.Power {
	return c.WithNeutrinos(c.Spectrum(k.Sigma8, k.SpectralIndex).Power, k.NeutrinoMass)
}

// newSnapshots sets up each snapshot's hosts, without their web.
func newSnapshots(keys Keys, headers []schema.Header, power cosmology.Power, key random.Key) (snapshots []*Snapshot, err error) {
	v := newVariances(headers[0].Cosmology, power, keys.MockMassLimit)
	var hosts int64
	for _, header := range headers {
		s := newSnapshot(header, keys.Emerge, v, key.With(int64(1000*header.Redshift())), hosts)
		if s.Hosts > mostHosts || s.Hosts < 0 {
			return nil, fmt.Errorf("this box would hold over %.0g hosts at z = %g: lower BoxSize or raise MockMassLimit",
				mostHosts, s.Redshift())
		}
		snapshots = append(snapshots, s)
		hosts += s.Hosts
	}
	if hosts == 0 {
		return nil, errors.New("this box would hold no halo: raise BoxSize, or lower MockMassLimit or OutputRedshifts")
	}
	return snapshots, nil
}

func inWeb(snapshots []*Snapshot, structure web) []*Snapshot {
	for _, s := range snapshots {
		s.web = structure
	}
	return snapshots
}
