package populate

import (
	"fmt"
	"math"

	"galaxynet/kernels"
	"galaxynet/src/commands/job"
	"galaxynet/src/fitting/loss"
	"galaxynet/src/fitting/shard"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/haloes/schema"
)

// painter adds the galaxies to the blocks of one snapshot.
type painter struct {
	*job.Job
	source         *catalogue.Snapshot
	galaxies       *shard.Painter
	ensemble       *ensemble // nil if no spread is written
	valid          network.Range
	errors         loss.Errors
	kept           []int
	masses         massCensus
	observe        bool
	read, written  schema.Fields
	moments        *shard.Moments
	unlike         [shard.ProfileBins]bool // the peak masses whose haloes differ from the model's
	logBaryonShare float32                 // NaN for a model that records no haloes, whose galaxies are not judged

	haloes, outOfRange, orphans int64
}

func newPainter(j *job.Job, model *network.Model, source *catalogue.Snapshot, written schema.Fields) *painter {
	needed := written | model.Fields() | shard.PeakMassField(source).Set() | schema.HaloID.Set() | schema.Type.Set()
	p := &painter{
		masses: newMassCensus(), read: source.Fields & schema.HaloFields & needed, written: written,
		moments: shard.NewMoments(model), logBaryonShare: float32(math.NaN()),
		observe: written.Has(schema.StellarMassObs) || written.Has(schema.SFRObs),
		Job:     j, source: source, galaxies: shard.NewPainter(j.Device, model, source),
		valid: model.Range(source.Header), errors: loss.NewErrors(source.Header, j.Scatter, j.Seed),
	}
	if model.TrainedOn != nil {
		p.logBaryonShare = float32(math.Log10(source.Cosmology.BaryonShare()))
	}
	if written&schema.Spreads != 0 {
		p.ensemble = newEnsemble(model)
	}
	return p
}

func (p *painter) paint(block *schema.Block) error {
	mass, sfr := &block.Values[schema.StellarMass], &block.Values[schema.SFR]
	p.galaxies.Paint(block)
	if p.observe {
		p.Pool.Ranges(block.Rows, kernels.TileSize, func(_, from, to int) { p.errors.Observe(block, from, to) })
	}
	if p.ensemble != nil {
		p.ensemble.measure(p.Device, block, p.galaxies.Features.Rows, p.galaxies.Ceiling(block))
	}
	p.kept = p.kept[:0]
	for row := range block.Rows {
		if sum := mass[row] + sfr[row] + block.Values[schema.SFRObs][row] + block.Values[schema.SFRSpread][row]; sum-sum != 0 {
			return fmt.Errorf("%s gives halo %d of %s a galaxy that is not finite", p.ModelFile, block.HaloID[row], p.source.Paths()[0])
		}
		if !(float64(mass[row]) < p.OutputMassThreshold) { // which is NaN if there is none
			p.kept = append(p.kept, row)
		}
	}
	p.haloes += int64(block.Rows)
	p.outOfRange += int64(p.valid.Mark(block) + p.markUnbelievable(block))
	p.moments.Add(p.galaxies.Ceiling(block).PeakMasses, p.galaxies.Features)
	p.masses.add(block, shard.PeakMassField(p.source))
	p.orphans += int64(block.Orphans())
	if len(p.kept) < block.Rows {
		block.Keep(p.kept, p.read|schema.GalaxyFields|schema.Spreads)
	}
	return nil
}

// markUnbelievable takes In_range from haloes that are unlike the model's, and from galaxies that reach the ceiling
// or outweigh their haloes' baryons, since the network is extrapolating there. It counts those that had it.
func (p *painter) markUnbelievable(block *schema.Block) (marked int) {
	if math.IsNaN(float64(p.logBaryonShare)) {
		return 0
	}
	ceiling, inRange := p.galaxies.Ceiling(block), &block.Values[schema.InRange]
	for row, peakMass := range ceiling.PeakMasses {
		logMass, logSFR := p.galaxies.Logs(row)
		if p.unlike[shard.ProfileBin(peakMass)] || logSFR >= ceiling.Of(row) || logMass > peakMass+p.logBaryonShare {
			marked += int(inRange[row])
			inRange[row] = 0
		}
	}
	return marked
}
