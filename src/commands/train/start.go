package train

import (
	"galaxynet/src/commands/job"
	"galaxynet/src/fitting/shard"
	"galaxynet/src/formats/params"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/haloes/schema"
)

// CheckKeys finds a mistake in Layers or Features before any halo is read.
func CheckKeys(j *job.Job) error {
	_, err := network.New(j.Training, schema.HaloFields, j.Seed)
	return err
}

// Start makes a network for the features that the haloes have, and says what to load for it.
func Start(j *job.Job, sources []*catalogue.Snapshot) (shard.Needs, error) {
	// A feature that only some files lack is more likely a mistake than a choice, and is refused below.
	var fields schema.Fields
	for _, s := range sources {
		fields |= s.Fields
	}
	model, err := network.New(j.Training, fields, j.Seed)
	if err != nil {
		return shard.Needs{}, err
	}
	if _, absent := network.Available(network.DefaultFeatures(), fields); j.Features == "" && absent != nil {
		j.Printf("The haloes lack %s, so the network takes %s", network.Names(absent), network.Names(model.Features))
	}
	j.Settle(func(used *params.Parameters) { used.Features = network.Names(model.Features) })
	needs := shard.Needs{Model: model, Labels: true, Published: fields&schema.Labels == 0, Sampling: true}
	if needs.Published {
		j.Printf("The haloes have no labels, so they get those of the published relations (Moster et al. 2021, Table 5 and section 5)")
		j.NoteBaryonShare(sources[0].Cosmology)
	}
	return needs, j.CheckModel(model, sources)
}
