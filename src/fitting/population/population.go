// Package population gives the haloes of one snapshot a model's galaxies, a block at a time, and finds where those can be trusted.
package population

import (
	"fmt"
	"math"

	"galaxynet/kernels"
	"galaxynet/src/fitting/loss"
	"galaxynet/src/fitting/shard"
	"galaxynet/src/formats/params"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/machine/device"
	"galaxynet/src/machine/mpi"
)

// Order says which galaxies are wanted.
type Order struct {
	Device  device.Device
	Model   *network.Model
	Source  *catalogue.Snapshot
	Scatter params.Scatter
	Seed    int64
	Fields  schema.Fields // to write
	// LeastMass is the log stellar mass below which galaxies are left out, or NaN.
	LeastMass float64
}

// Population is one pass over a rank's haloes.
type Population struct {
	Order
	// Read are the fields that each block must hold.
	Read schema.Fields
	// These count the haloes of this rank.
	Haloes, OutOfRange, Orphans int64

	predictor *shard.Predictor
	ensemble  *ensemble // nil if no spread is written
	valid     network.Range
	errors    loss.Errors
	unlike    [shard.ProfileBins]bool // the peak masses whose haloes differ from the model's
	masses    massCensus
	moments   *shard.Moments
	kept      []int
}

// New starts a pass. Haloes whose features have one of the differences, from an earlier pass, will not be In_range.
func New(o Order, differences []network.Difference) *Population {
	needed := o.Fields | o.Model.Fields() | shard.PeakMassField(o.Source).Set() | schema.HaloID.Set() | schema.Type.Set()
	p := &Population{
		Order: o, Read: o.Source.Fields & schema.HaloFields & needed,
		predictor: shard.NewPredictor(o.Device, o.Model, o.Source), valid: o.Model.Range(o.Source.Header),
		errors: loss.NewErrors(o.Source.Header, o.Scatter, o.Seed), masses: newMassCensus(), moments: shard.NewMoments(o.Model),
	}
	for _, d := range differences {
		p.unlike[shard.ProfileBin(float32(d.LogMass))] = d.Feature != ""
	}
	if o.Fields&schema.Spreads != 0 {
		p.ensemble = newEnsemble(o.Model)
	}
	return p
}

// Add fills in a block's galaxies, and leaves out those that are too light.
func (p *Population) Add(block *schema.Block) error {
	p.predictor.Predict(block)
	ceiling := p.predictor.Ceiling(block)
	if p.Fields.Has(schema.StellarMassObs) || p.Fields.Has(schema.SFRObs) {
		p.Device.Pool().Ranges(block.Rows, kernels.TileSize, func(_, from, to int) { p.errors.Observe(block, from, to) })
	}
	if p.ensemble != nil {
		p.ensemble.measure(p.Device, block, p.predictor.Features.Rows, ceiling)
	}
	if err := checkFinite(block); err != nil {
		return err
	}
	p.Haloes += int64(block.Rows)
	p.Orphans += int64(block.Orphans())
	p.OutOfRange += int64(p.valid.Mark(block))
	if p.Model.TrainedOn != nil {
		p.OutOfRange += int64(p.markUnbelievable(block, ceiling))
	}
	p.moments.Add(ceiling.PeakMasses, p.predictor.Features)
	p.masses.add(block, shard.PeakMassField(p.Source))
	if !math.IsNaN(p.LeastMass) {
		p.dropLight(block)
	}
	return nil
}

func checkFinite(block *schema.Block) error {
	values := &block.Values
	for row, logMass := range values[schema.StellarMass][:block.Rows] {
		if sum := logMass + values[schema.SFR][row] + values[schema.SFRObs][row] + values[schema.SFRSpread][row]; sum-sum != 0 {
			return fmt.Errorf("gives halo %d a galaxy that is not finite", block.HaloID[row])
		}
	}
	return nil
}

func (p *Population) dropLight(block *schema.Block) {
	p.kept = p.kept[:0]
	for row, logMass := range block.Values[schema.StellarMass][:block.Rows] {
		if float64(logMass) >= p.LeastMass {
			p.kept = append(p.kept, row)
		}
	}
	block.Keep(p.kept, p.Read|schema.GalaxyFields|schema.Spreads)
}

// markUnbelievable takes In_range from haloes that are unlike the model's, and from galaxies that reach the ceiling
// or outweigh their haloes' baryons, since the network is extrapolating there. It counts those that had it.
func (p *Population) markUnbelievable(block *schema.Block, ceiling kernels.Ceiling) (marked int) {
	inRange, logBaryonShare := &block.Values[schema.InRange], float32(math.Log10(p.Source.Cosmology.BaryonShare()))
	for row, peakMass := range ceiling.PeakMasses {
		logMass, logSFR := p.predictor.Logs(row)
		if p.unlike[shard.ProfileBin(peakMass)] || logSFR >= ceiling.Of(row) || logMass > peakMass+logBaryonShare {
			marked += int(inRange[row])
			inRange[row] = 0
		}
	}
	return marked
}

// MinStellarMass is the log mass below which the haloes or this pass have left galaxies out.
func (p *Population) MinStellarMass() float64 {
	if math.IsNaN(p.LeastMass) {
		return p.Source.MinStellarMass
	}
	return max(p.Source.MinStellarMass, p.LeastMass)
}

// Differences compares the haloes with the model's, after the pass. Every rank calls it.
func (p *Population) Differences(world mpi.Comm) []network.Difference {
	return p.Model.Differences(p.Source.Redshift(), p.Source.BoxSize, p.moments.Profile(world))
}

// Trusted is the stellar masses at which the box is complete and the model valid. Every rank calls it once, after the pass.
func (p *Population) Trusted(world mpi.Comm, differences []network.Difference) schema.MassRange {
	p.masses.combine(world)
	leastPeakMass, low, high := 0.0, math.Inf(-1), math.Inf(1)
	if trained := p.Model.TrainedOn; trained != nil {
		leastPeakMass = p.masses.learntFrom(trained, p.Source.Header)
		low, high = fittedMasses(trained, p.Source.Redshift())
	}
	for _, d := range differences {
		leastPeakMass = max(leastPeakMass, d.UpTo())
	}
	r := p.masses.trusted(leastPeakMass)
	r.Low = max(r.Low, low, p.MinStellarMass())
	r.High = max(r.Low, min(r.High, high))
	return r
}
