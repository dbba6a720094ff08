// Package census measures how a model's galaxies depend on their haloes (sections 3.3, 4.4 and 5 of the paper). It reads
// each snapshot once, and keeps only histograms, whose sums are whole numbers and so the same on any ranks.
package census

import (
	"galaxynet/kernels"
	"galaxynet/src/formats/figure"
	"galaxynet/src/formats/params"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/machine/device"
	"galaxynet/src/machine/mpi"
)

// The two relations with peak halo mass.
const (
	StellarShare = iota // m / (fb Mpeak)
	Efficiency          // SFR / (fb dM/dt), of haloes at their peak
	Relations
)

// The pictures of a set of galaxies.
const (
	MainSequence = iota // SFR against stellar mass, with the mean of a_peak / a
	StellarMass         // stellar mass against peak mass, with the mean log sSFR
	Pictures
)

// The sets of galaxies that are compared.
const (
	OfLabels = iota
	OfSupervised
	OfFitted
	Sets
)

// LeastLogSSFR is what lower ones count as in a picture.
const LeastLogSSFR = -13

// leastLogSFR is where training, and so the pictures, put quenched galaxies.
const leastLogSFR = -6

// A network's outputs, and the labels, are the log stellar mass and the log SFR.
const massOutput, sfrOutput = 0, 1

var (
	peakMasses    = figure.Bins{Low: 9, High: 16, Count: 100}
	stellarMasses = figure.Bins{Low: 6, High: 13, Count: 100}
	rates         = figure.Bins{Low: -6.05, High: 4.05, Count: 101}
	ratios        = figure.Bins{Low: -5, High: 1, Count: 96}
)

// Census takes the snapshots of one box, by rising redshift.
type Census struct {
	world             mpi.Comm
	device            device.Device
	keys              params.Relations
	model, supervised *network.Model
	agreement         [kernels.Outputs]*picture // of the supervised network with the labels, at all redshifts
}

// New takes a fitted model, and the supervised one that it came from or nil.
func New(world mpi.Comm, d device.Device, keys params.Relations, model, supervised *network.Model) *Census {
	c := &Census{world: world, device: d, keys: keys, model: model, supervised: supervised}
	c.agreement[massOutput] = newPicture(stellarMasses, stellarMasses)
	c.agreement[sfrOutput] = newPicture(rates, rates)
	return c
}

// Snapshot is what one redshift shows.
type Snapshot struct {
	Redshift float64
	InRange  int64 // haloes, in the fitted model's
	Fits     [Relations]*Fit
	// Pictures are by set. Those of the supervised network are nil if there is none.
	Pictures    [Sets][Pictures]*figure.Density
	HasPeakTime bool
	// PublishedLabels says that the haloes had no labels, and so got those of the paper's relations.
	PublishedLabels bool
}

// Take reads a snapshot. Every rank calls it.
func (c *Census) Take(source *catalogue.Snapshot) (*Snapshot, error) {
	p := c.newPass(source)
	if err := c.world.Agree(p.read()); err != nil {
		return nil, err
	}
	p.haloes = c.world.Total(p.haloes)
	p.outside = c.world.Total(p.outside)
	s := &Snapshot{
		Redshift: source.Redshift(), InRange: p.haloes - p.outside,
		HasPeakTime: source.Fields.Has(schema.ScalePeakMass), PublishedLabels: p.published != nil,
	}
	for relation := range s.Fits {
		s.Fits[relation] = p.fit(relation)
	}
	for set, g := range [Sets]*galaxies{OfLabels: p.labels, OfSupervised: p.ofSupervised, OfFitted: p.fitted[0]} {
		if g == nil {
			continue
		}
		for kind, picture := range g.pictures {
			s.Pictures[set][kind] = picture.density(c.world)
		}
	}
	return s, nil
}

// Agreement is the supervised network's log stellar masses and log SFRs against the labels'. Every rank calls it, once,
// after the last snapshot.
func (c *Census) Agreement() (densities [kernels.Outputs]*figure.Density) {
	for output, picture := range c.agreement {
		densities[output] = picture.density(c.world)
	}
	return densities
}
