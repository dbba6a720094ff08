package populate

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"galaxynet/src/commands/job"
	"galaxynet/src/fitting/population"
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
	order := population.Order{
		Device: j.Device, Model: model, Source: source, Scatter: j.Scatter, Seed: j.Seed, Fields: written, LeastMass: j.OutputMassThreshold,
	}
	p, path := population.New(order, nil), j.Stage(FileName(source.Header))
	galaxies, err := write(j, p, path)
	if err != nil {
		return Tally{}, err
	}

	// Only now is it known how the haloes are distributed. To learn that first would slow every run, and not just these.
	differences := p.Differences(j.World)
	if slices.ContainsFunc(differences, func(d network.Difference) bool { return d.Feature != "" }) {
		p = population.New(order, differences)
		if _, err := write(j, p, path); err != nil {
			return Tally{}, err
		}
	}

	trusted := p.Trusted(j.World, differences)
	origin := j.Origin(source)
	if err := j.World.OnRoot(func() error {
		return cmp.Or(catalogue.SetTrusted(path, trusted), catalogue.SetOrigin(path, origin))
	}); err != nil {
		return Tally{}, err
	}
	haloes, outOfRange, orphans := j.World.Total(p.Haloes), j.World.Total(p.OutOfRange), j.World.Total(p.Orphans)
	j.Printf("z = %g: %d galaxies, %v; %d of %d haloes lie outside the model's range", source.Redshift(),
		galaxies, trusted, outOfRange, haloes)
	reportHeaviest(j, differences)
	if model.TrainedOn != nil && p.Read.Has(schema.Type) {
		reportOrphans(j, model.TrainedOn.Around(source.Redshift()), float64(orphans)/float64(haloes))
	}
	return Tally{source.Redshift(), haloes, galaxies, outOfRange, trusted.Low, trusted.High}, nil
}

// write streams the haloes into a catalogue, and returns the number of its galaxies. Every rank calls it.
func write(j *job.Job, p *population.Population, path string) (int64, error) {
	header, rows := p.Source.Header, p.Source.Rows(j.World)
	header.Synthetic = j.Synthetic()
	header.Trusted = schema.MassRange{Known: true}
	header.MinStellarMass = p.MinStellarMass()
	if !math.IsNaN(p.LeastMass) {
		rows = catalogue.UnknownRows
	}
	return catalogue.Write(j.World, path, header, p.Fields, rows, func(emit func(*schema.Block) error) error {
		return p.Source.Read(j.World, p.Read, func(block *schema.Block) error {
			if err := p.Add(block); err != nil {
				return fmt.Errorf("%s: %s %w", p.Source.Paths()[0], j.ModelFile, err)
			}
			return emit(block)
		})
	})
}

// reportHeaviest names the difference that sets the trusted range.
func reportHeaviest(j *job.Job, differences []network.Difference) {
	if differences == nil {
		return
	}
	d := differences[len(differences)-1]
	j.Printf("  Up to log peak mass %g the haloes are unlike those that the model learnt from: the %s there is %.3g against %.3g",
		d.UpTo(), cmp.Or(d.Feature, "number per Mpc^3"), d.Given, d.Learnt)
}

func reportOrphans(j *job.Job, around []network.SnapshotDomain, share float64) {
	const usualDifference = 0.05
	if len(around) == 0 || around[0].OrphanShare == nil {
		return
	}
	if learnt := *around[0].OrphanShare; math.Abs(share-learnt) > usualDifference {
		j.Printf("  %.0f%% of these haloes are orphans, against %.0f%% of those that the model learnt from", 100*share, 100*learnt)
	}
}
