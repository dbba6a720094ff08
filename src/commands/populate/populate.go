// Package populate gives every halo its galaxy, streaming from file to file.
package populate

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"galaxynet/src/commands/job"
	"galaxynet/src/fitting/shard"
	"galaxynet/src/fitting/verdict"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/haloes/schema"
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
	chosen, err := schema.ParseFields(j.OutputFields)
	if err != nil {
		return nil, fmt.Errorf("the key OutputFields: %w", err)
	}
	j.SkipStartingModel()
	model, err := j.FittedModel()
	if err != nil {
		return nil, err
	}
	if chosen&schema.Spreads != 0 && len(model.Ensemble) < 2 {
		return nil, fmt.Errorf("the key OutputFields names %v, but %s has no ensemble: fit with Ensemble=20",
			chosen&schema.Spreads, j.ModelFile)
	}
	sources, err := j.OpenHaloes(j.OutputRedshifts)
	if err != nil {
		return nil, err
	}
	if err := j.CheckModel(model, sources); err != nil {
		return nil, err
	}
	if sources, err = j.SeenByModel(model, sources, j.OutputRedshifts); err != nil {
		return nil, err
	}
	var names []string
	for _, source := range sources {
		if err := cmp.Or(source.Require(schema.HaloID.Set(), "the observational errors"),
			source.Require(chosen&schema.HaloFields, "OutputFields"),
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

func reportDifferences(j *job.Job, trained *network.Domain, header schema.Header) {
	a, b := trained.Cosmology, header.Cosmology
	if max(math.Abs(a.H-b.H), math.Abs(a.OmegaMatter-b.OmegaMatter), math.Abs(a.OmegaLambda-b.OmegaLambda)) > 1e-3 {
		j.Printf("The model learnt a cosmology with h = %g and Omega0 = %g; these haloes have h = %g and Omega0 = %g",
			a.H, a.OmegaMatter, b.H, b.OmegaMatter)
	}
	if trained.Verdict != "" && !strings.HasPrefix(trained.Verdict, verdict.Yes.String()) {
		j.Printf("Did this model's fit work? %s", trained.Verdict)
	}
	if trained.Synthetic {
		j.MarkSynthetic()
		j.Printf("The model learnt from synthetic haloes, so its galaxies are marked synthetic")
	}
}
