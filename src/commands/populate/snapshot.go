package populate

import (
	"cmp"
	"math"
	"slices"

	"galaxynet/src/commands/job"
	"galaxynet/src/fitting/shard"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/haloes/schema"
)

// populate writes one snapshot's galaxies, with the chosen fields or else all.
func populate(j *job.Job, model *network.Model, source *catalogue.Snapshot, written schema.Fields) (Tally, error) {
	if written == 0 {
		written = source.Fields&schema.HaloFields | schema.GalaxyFields
		if len(model.Ensemble) > 1 {
			written |= schema.Spreads
		}
	}
	p, path := newPainter(j, model, source, written), j.Stage(FileName(source.Header))
	galaxies, err := p.write(path)
	if err != nil {
		return Tally{}, err
	}

	// Only now is it known how the haloes are distributed. To learn that first would slow every run, and not just these.
	differences := model.Differences(source.Redshift(), source.BoxSize, p.moments.Profile(j.World))
	if slices.ContainsFunc(differences, func(d network.Difference) bool { return d.Feature != "" }) {
		p = newPainter(j, model, source, written)
		for _, d := range differences {
			p.unlike[shard.ProfileBin(float32(d.LogMass))] = d.Feature != ""
		}
		if _, err := p.write(path); err != nil {
			return Tally{}, err
		}
	}

	trusted, origin := p.trusted(model.TrainedOn, differences), j.Origin(source)
	if err := j.World.OnRoot(func() error {
		return cmp.Or(catalogue.SetTrusted(path, trusted), catalogue.SetOrigin(path, origin))
	}); err != nil {
		return Tally{}, err
	}
	tally := Tally{source.Redshift(), j.World.Total(p.haloes), galaxies, j.World.Total(p.outOfRange), trusted.Low, trusted.High}
	j.Printf("z = %g: %d galaxies, %v; %d of %d haloes lie outside the model's range",
		tally.Redshift, galaxies, trusted, tally.OutOfRange, tally.Haloes)
	reportHeaviest(j, differences)
	if model.TrainedOn != nil && p.read.Has(schema.Type) {
		reportOrphans(j, model.TrainedOn.Around(source.Redshift()), float64(j.World.Total(p.orphans))/float64(tally.Haloes))
	}
	return tally, nil
}

// write streams the haloes into a catalogue, and returns the number of its galaxies. Every rank calls it.
func (p *painter) write(path string) (int64, error) {
	header, rows := p.source.Header, p.source.Rows(p.World)
	header.Synthetic = p.Synthetic()
	header.Trusted = schema.MassRange{Known: true}
	header.MinStellarMass = p.leastStellarMass()
	if !math.IsNaN(p.OutputMassThreshold) {
		rows = catalogue.UnknownRows
	}
	return catalogue.Write(p.World, path, header, p.written, rows, func(emit func(*schema.Block) error) error {
		return p.source.Read(p.World, p.read, func(block *schema.Block) error {
			if err := p.paint(block); err != nil {
				return err
			}
			return emit(block)
		})
	})
}

func (p *painter) leastStellarMass() float64 {
	if math.IsNaN(p.OutputMassThreshold) {
		return p.source.MinStellarMass
	}
	return max(p.source.MinStellarMass, p.OutputMassThreshold)
}

// trusted is the stellar masses at which the box is complete and the model valid. Every rank calls it.
func (p *painter) trusted(trained *network.Domain, differences []network.Difference) schema.MassRange {
	p.masses.combine(p.World)
	leastPeakMass, low, high := 0.0, math.Inf(-1), math.Inf(1)
	if trained != nil {
		leastPeakMass = p.masses.learntFrom(trained, p.source.Header)
		low, high = fittedMasses(trained, p.source.Redshift())
	}
	for _, d := range differences {
		leastPeakMass = max(leastPeakMass, d.LogMass+1.0/network.ProfileBinsPerDex)
	}
	r := p.masses.trusted(leastPeakMass)
	r.Low = max(r.Low, low, p.leastStellarMass())
	r.High = max(r.Low, min(r.High, high))
	return r
}

// reportHeaviest names the difference that sets the trusted range.
func reportHeaviest(j *job.Job, differences []network.Difference) {
	if differences == nil {
		return
	}
	d := differences[len(differences)-1]
	j.Printf("  Up to log peak mass %g the haloes are unlike those that the model learnt from: the %s there is %.3g against %.3g",
		d.LogMass+1.0/network.ProfileBinsPerDex, cmp.Or(d.Feature, "number per Mpc^3"), d.Given, d.Learnt)
}

func reportOrphans(j *job.Job, around []network.SnapshotDomain, share float64) {
	if len(around) > 0 && around[0].OrphanShare != nil && math.Abs(share-*around[0].OrphanShare) > 0.05 {
		j.Printf("  %.0f%% of these haloes are orphans, against %.0f%% of those that the model learnt from", 100*share, 100**around[0].OrphanShare)
	}
}
