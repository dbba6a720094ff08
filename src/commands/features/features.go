// Package features writes haloes from any input as catalogues in EMERGE's layout.
package features

import (
	"galaxynet/src/commands/job"
	"galaxynet/src/fitting/loss"
	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/haloes/schema"
)

const setName = "features"

// Results joins the summary.
type Results struct {
	Snapshots []Tally `json:"snapshots"`
}

// Tally counts one snapshot.
type Tally struct {
	Redshift float64 `json:"z"`
	Haloes   int64   `json:"haloes"`
}

// Run is the command features.
func Run(j *job.Job) (*Results, error) {
	sources, err := j.OpenHaloes(j.OutputRedshifts)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, source := range sources {
		names = append(names, source.FileName(setName))
	}
	if err := j.Prepare(names...); err != nil {
		return nil, err
	}
	if absent := (schema.HaloFields | schema.Labels) &^ job.CommonFields(sources); absent != 0 {
		j.Printf("The input cannot give %v", absent)
	}

	defer j.Time("write")()
	results := new(Results)
	for _, source := range sources {
		haloes, err := write(j, source)
		if err != nil {
			return nil, err
		}
		j.Printf("z = %g: %d haloes", source.Redshift(), haloes)
		results.Snapshots = append(results.Snapshots, Tally{source.Redshift(), haloes})
	}
	return results, nil
}

// write copies a snapshot. If that has true masses and SFRs but no observed ones, it adds those.
func write(j *job.Job, source *catalogue.Snapshot) (haloes int64, err error) {
	observed := schema.StellarMassObs.Set() | schema.SFRObs.Set()
	observable := schema.Labels | schema.HaloID.Set()
	errors := loss.NewErrors(source.Header, j.Scatter, j.Seed)
	fields := source.Fields
	if fields&(observed|observable) == observable {
		fields |= observed
	}
	path := j.Stage(source.FileName(setName))
	origin := j.Origin(source)
	haloes, err = catalogue.Write(j.World, path, source.Header, fields, source.Rows(j.World),
		func(emit func(*schema.Block) error) error {
			return source.Read(j.World, source.Fields, func(block *schema.Block) error {
				if fields != source.Fields {
					errors.Observe(block, 0, block.Rows)
				}
				return emit(block)
			})
		})
	if err != nil {
		return 0, err
	}
	return haloes, j.World.OnRoot(func() error { return catalogue.SetOrigin(path, origin) })
}
