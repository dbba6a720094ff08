// Package populate gives every halo its galaxy, streaming from file to file.
package populate

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"galaxynet/src/catalogue"
	"galaxynet/src/job"
	"galaxynet/src/mpi"
	"galaxynet/src/network"
	"galaxynet/src/shard"
)

const setName = "galaxies"

// Results joins the summary.
type Results struct {
	Snapshots []Tally `json:"snapshots"`
}

// Tally counts one snapshot.
type Tally struct {
	Redshift     float64 `json:"z"`
	Haloes       int64   `json:"haloes"`
	Galaxies     int64   `json:"galaxies"`
	OutOfRange   int64   `json:"haloes_out_of_range"`
	CompleteFrom float64 `json:"complete_from_log_mass"`
	ValidTo      float64 `json:"valid_to_log_mass"`
}

// Run is the command populate.
func Run(j *job.Job) (*Results, error) {
	chosen, err := catalogue.ParseFields(j.OutputFields)
	if err != nil {
		return nil, fmt.Errorf("the key OutputFields: %w", err)
	}
	j.SkipStartingModel()
	model, err := j.FittedModel()
	if err != nil {
		return nil, err
	}
	if chosen&catalogue.Spreads != 0 && len(model.Ensemble) < 2 {
		return nil, fmt.Errorf("the key OutputFields names %v, but %s has no ensemble: fit with Ensemble=20", chosen&catalogue.Spreads, j.ModelFile)
	}
	sources, err := j.OpenHaloes(j.OutputRedshifts)
	if err != nil {
		return nil, err
	}
	if err := j.CheckModel(model, sources); err != nil {
		return nil, err
	}
	var names []string
	for _, source := range sources {
		if err := cmp.Or(source.Require(catalogue.HaloID.Set(), "the observational errors"), source.Require(chosen&catalogue.HaloFields, "OutputFields"),
			source.Require(shard.PeakMassField(source).Set(), "the range of complete masses")); err != nil {
			return nil, err
		}
		names = append(names, source.FileName(setName))
	}
	if err := j.Prepare(names...); err != nil {
		return nil, err
	}
	if trained := model.TrainedOn; trained != nil {
		reportDifferences(j, trained, sources[0].Header)
	}

	defer j.Time("populate")()
	results := new(Results)
	for _, source := range sources {
		tally, err := populate(j, model, source, chosen)
		if err != nil {
			return nil, err
		}
		results.Snapshots = append(results.Snapshots, tally)
	}
	reportEarlier(j, names)
	return results, nil
}

// reportEarlier names the folder's other catalogues. They may have taken hours, and so stay.
func reportEarlier(j *job.Job, written []string) {
	names := slices.DeleteFunc(j.Matching(setName+".z*.h5"), func(name string) bool { return slices.Contains(written, name) })
	if len(names) > 0 {
		j.Printf("These are from an earlier run, and stay: %s", strings.Join(names, ", "))
	}
}

func reportDifferences(j *job.Job, trained *network.Domain, header catalogue.Header) {
	a, b := trained.Cosmology, header.Cosmology
	if max(math.Abs(a.H-b.H), math.Abs(a.OmegaMatter-b.OmegaMatter), math.Abs(a.OmegaLambda-b.OmegaLambda)) > 1e-3 {
		j.Printf("Note: the model learnt a cosmology with h = %g and Omega0 = %g; these haloes have h = %g and Omega0 = %g",
			a.H, a.OmegaMatter, b.H, b.OmegaMatter)
	}
	if trained.Synthetic {
		j.MarkSynthetic()
		j.Printf("Note: the model learnt from synthetic haloes, so its galaxies are marked synthetic")
	}
}

func populate(j *job.Job, model *network.Model, source *catalogue.Snapshot, written catalogue.Fields) (Tally, error) {
	header, rows := source.Header, source.Rows(j.World)
	header.Synthetic, header.Trusted = j.Synthetic(), catalogue.MassRange{Known: true}
	if !math.IsNaN(j.OutputMassThreshold) {
		header.MinStellarMass, rows = max(header.MinStellarMass, j.OutputMassThreshold), catalogue.UnknownRows
	}
	if written == 0 {
		if written = source.Fields&catalogue.HaloFields | catalogue.GalaxyFields; len(model.Ensemble) > 1 {
			written |= catalogue.Spreads
		}
	}
	fields := source.Fields & catalogue.HaloFields & (written | model.Fields() | shard.PeakMassField(source).Set() | 1<<catalogue.HaloID | 1<<catalogue.Type)
	p, path := newPainter(j, model, source, fields, written), j.Stage(source.FileName(setName))
	galaxies, err := catalogue.Write(j.World, path, header, written, rows,
		func(emit func(*catalogue.Block) error) error {
			return source.Read(j.World, fields, func(block *catalogue.Block) error {
				if err := p.paint(block); err != nil {
					return err
				}
				return emit(block)
			})
		})
	if err != nil {
		return Tally{}, err
	}
	trusted := p.masses.trusted(j.World)
	trusted.Low = max(trusted.Low, header.MinStellarMass)
	origin := j.Origin(source)
	if err := j.World.OnRoot(func() error {
		return cmp.Or(catalogue.SetTrusted(path, trusted), catalogue.SetOrigin(path, origin))
	}); err != nil {
		return Tally{}, err
	}
	tally := Tally{source.Redshift(), mpi.Total(j.World, p.haloes), galaxies, mpi.Total(j.World, p.outOfRange), trusted.Low, trusted.High}
	j.Printf("z = %g: %d galaxies, %v; %d of %d haloes lie outside the model's range", tally.Redshift, galaxies, trusted, tally.OutOfRange, tally.Haloes)

	orphanShare := float64(mpi.Total(j.World, p.orphans)) / float64(tally.Haloes)
	if model.TrainedOn != nil && fields.Has(catalogue.Type) {
		around := model.TrainedOn.Around(source.Redshift())
		if len(around) > 0 && around[0].OrphanShare != nil && math.Abs(orphanShare-*around[0].OrphanShare) > 0.05 {
			j.Printf("Note: %.0f%% of these haloes are orphans, against %.0f%% of those that the model learnt from",
				100*orphanShare, 100**around[0].OrphanShare)
		}
	}
	return tally, nil
}
