package importance

import (
	"fmt"
	"slices"

	"galaxynet/src/commands/job"
	"galaxynet/src/fitting/ranking"
	"galaxynet/src/fitting/shard"
	"galaxynet/src/formats/params"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/haloes/schema"
)

// needs asks for every feature that the haloes have, and for labels.
func needs(j *job.Job, sources []*catalogue.Snapshot) (shard.Needs, error) {
	fields := job.CommonFields(sources)
	all := append(network.DefaultFeatures(),
		network.Quantity{Name: schema.HaloRadius.String()}, network.Quantity{Name: schema.HaloSpin.String()})
	present, absent := network.Available(all, fields)
	if absent != nil {
		j.Printf("The haloes lack %s", network.Names(absent))
	}
	labelled := slices.ContainsFunc(sources, func(s *catalogue.Snapshot) bool { return s.Fields&schema.Labels != 0 })
	if !labelled && !j.ForestUnlabelled {
		return shard.Needs{}, fmt.Errorf("%s has no Stellar_mass or SFR to learn, and the published relations use only "+
			"a few features, which would always rank first: give trees or labelled catalogues, or insist with ForestUnlabelled=yes",
			sources[0].Paths()[0])
	}
	if !labelled {
		j.Printf("The haloes have no labels, so they get those of the published relations, which use few of the features")
	}
	model, err := network.New(params.Training{Layers: "1", Features: network.Names(present)}, fields, j.Seed) // for its scalings
	return shard.Needs{Model: model, Labels: true, Published: !labelled, Sampling: true}, err
}

func load(j *job.Job, sources []*catalogue.Snapshot, wanted shard.Needs) (*ranking.Examples, error) {
	snapshots, err := j.LoadHaloes(sources, wanted)
	if err != nil {
		return nil, err
	}
	defer j.Time("read")()
	return ranking.NewExamples(j.World, j.Pool, snapshots, wanted.Model, j.ForestHaloes, j.Seed)
}
