// Package fit holds the commands that meet the observations: loss, which scores a model, and fit,
// which improves it.
package fit

import (
	"cmp"
	"strings"

	"galaxynet/src/commands/job"
	"galaxynet/src/commands/train"
	"galaxynet/src/fitting/loss"
	obs "galaxynet/src/fitting/observations"
	"galaxynet/src/fitting/shard"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/haloes/cosmology"
)

// inputs are the haloes and the observations, ready to be compared.
type inputs struct {
	snapshots []*shard.Snapshot
	cells     *loss.Cells
}

// open returns ModelFile, or nil, and the snapshots. Trees may take long, so all that can be checked
// without them is checked first.
func open(j *job.Job) (model *network.Model, sources []*catalogue.Snapshot, err error) {
	if j.ModelFile != "" {
		model, err = j.ReadModel()
	}
	if err == nil {
		_, err = readObservations(j, cosmology.Paper.H)
		err = j.World.Agree(cmp.Or(err, train.CheckKeys(j)))
	}
	if err == nil {
		sources, err = j.OpenHaloes(j.FitRedshifts)
	}
	if err == nil && model != nil {
		err = j.CheckModel(model, sources)
	}
	return model, sources, err
}

func readObservations(j *job.Job, h float64) (obs.Set, error) {
	set, err := obs.Read(j.Observations, h)
	if err != nil {
		return set, err
	}
	return set, set.CheckAgreement(j.Observations, j.Loss)
}

// read takes in the inputs, once it is clear that the outputs can be written.
func read(j *job.Job, sources []*catalogue.Snapshot, needs shard.Needs, outputs ...string) (*inputs, error) {
	set, err := readObservations(j, sources[0].Cosmology.H)
	if err = j.World.Agree(err); err != nil {
		return nil, err
	}
	if keys := set.Outweighing(j.Loss); keys != nil {
		j.Printf("These keys outweigh the errors in the files; set them to 0 if those include systematics: %s", strings.Join(keys, ", "))
	}
	set.AddGlobalErrors(j.Loss)
	for _, path := range obs.Paths(&j.Observations) {
		j.NoteInputs(*path)
	}
	if err := j.Prepare(outputs...); err != nil {
		return nil, err
	}
	needs.WholeBox = true
	needs.Clustering = loss.ClusteringSnapshot(set, sources)
	snapshots, err := j.LoadHaloes(sources, needs)
	if err != nil {
		return nil, err
	}

	defer j.Time("prepare")()
	cells, err := loss.NewCells(set, j.Loss, snapshots)
	if err != nil {
		return nil, err
	}
	j.Printf("%d cells; %s", len(cells.List), cells.Omissions())
	for _, statistic := range cells.Given {
		if cells.Count()[statistic] == 0 {
			j.Printf("No cell of %v is left, so it does not count. A snapshot takes only the points within half the way to its neighbour",
				statistic)
		}
	}
	return &inputs{snapshots, cells}, nil
}
