package job

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"galaxynet/src/fitting/loss"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/haloes/schema"
)

// ReadModel reads ModelFile.
func (j *Job) ReadModel() (*network.Model, error) {
	j.NoteInputs(j.ModelFile)
	model, err := network.Read(j.ModelFile)
	return model, j.World.Agree(err)
}

// FittedModel reads ModelFile, or else the model that fit left in the folder.
func (j *Job) FittedModel() (*network.Model, error) {
	if j.ModelFile == "" {
		j.ModelFile = j.Path(network.FittedName)
		if err := j.World.OnRoot(func() error {
			if _, err := os.Stat(j.ModelFile); errors.Is(err, os.ErrNotExist) {
				return fmt.Errorf("there is no %s: run `galaxynet fit` first, or give ModelFile", j.ModelFile)
			}
			return nil
		}); err != nil {
			return nil, err
		}
	}
	return j.ReadModel()
}

// CheckModel refuses haloes that lack one of a model's features, or define it in another way.
func (j *Job) CheckModel(model *network.Model, sources []*catalogue.Snapshot) error {
	name := cmp.Or(j.ModelFile, "the network")
	fields := CommonFields(sources)
	advice := func(fields schema.Fields) string {
		usable, _ := network.Available(model.Features, fields)
		if len(usable) == 0 {
			usable, _ = network.Available(network.DefaultFeatures(), fields)
		}
		return "Features " + network.Names(usable)
	}
	for _, s := range sources {
		if err := s.Require(model.Fields(), name); err != nil {
			if model.TrainedOn != nil && cmp.Or(model.TrainedOn.Definitions, network.TreeDefinitions) != network.DefinitionsOf(s.Header) {
				fields &^= schema.DefinedTwice
			}
			return fmt.Errorf("%w. A model that is trained with this line would work:\n%s", err, advice(fields))
		}
	}

	if err := j.checkMassDefinition(model, name, sources[0]); err != nil {
		return err
	}

	ambiguous := model.Fields() & schema.DefinedTwice
	learnt := network.TreeDefinitions
	subject := name + " takes"
	if model.TrainedOn != nil {
		learnt = cmp.Or(model.TrainedOn.Definitions, network.TreeDefinitions)
		subject = name + " learnt"
	} else if j.ModelFile == "" { // it is still to be trained
		learnt = network.DefinitionsOf(sources[0].Header)
		subject = sources[0].Paths()[0] + " has"
	}
	for _, s := range sources {
		given := network.DefinitionsOf(s.Header)
		if ambiguous == 0 || given == learnt {
			continue
		}
		conflict := fmt.Sprintf("%s %v as defined by %q, but %s defines them as %q does", subject, ambiguous, learnt, s.Paths()[0], given)
		if !j.MixDefinitions {
			return fmt.Errorf("%s. Insist with MixDefinitions=yes, or train a model that suits both with:\n%s",
				conflict, advice(fields&^schema.DefinedTwice))
		}
		j.Printf("With MixDefinitions: %s", conflict)
		return nil
	}
	return nil
}

// checkMassDefinition takes a stored model that records none to have the paper's, which is the virial mass.
func (j *Job) checkMassDefinition(model *network.Model, name string, source *catalogue.Snapshot) error {
	var learnt schema.MassDefinition
	if model.TrainedOn != nil {
		learnt = model.TrainedOn.MassDefinition
	} else if j.ModelFile == "" { // it is still to be trained
		return nil
	}
	if learnt == source.MassDefinition {
		return nil
	}
	conflict := fmt.Sprintf("%s takes the haloes' mass as %v, but %s has %v", name, learnt, source.Paths()[0], source.MassDefinition)
	if !j.MixDefinitions {
		return fmt.Errorf("%s. Fit a model on haloes with that definition, or insist with MixDefinitions=yes", conflict)
	}
	j.Printf("With MixDefinitions: %s", conflict)
	return nil
}

// SeenByModel refuses snapshots far from the redshifts that a model learnt, unless Extrapolate insists. Those that
// only the default redshifts took from trees are left out instead.
func (j *Job) SeenByModel(model *network.Model, sources []*catalogue.Snapshot, redshifts []float64) ([]*catalogue.Snapshot, error) {
	if j.Extrapolate || model.TrainedOn == nil || len(model.TrainedOn.Snapshots) == 0 {
		return sources, nil
	}
	learnt := model.TrainedOn.Snapshots
	latest, earliest := learnt[0].Redshift, learnt[len(learnt)-1].Redshift
	var seen []*catalogue.Snapshot
	var unseen []float64
	for _, s := range sources {
		if z := s.Redshift(); latest-loss.Reach(latest) <= z && z <= earliest+loss.Reach(earliest) {
			seen = append(seen, s)
		} else {
			unseen = append(unseen, z)
		}
	}
	if unseen == nil {
		return sources, nil
	}
	reason := fmt.Sprintf("%s learnt from z = %g to %g, and never saw z = %v", j.ModelFile, latest, earliest, unseen)
	fromTrees := j.HaloFiles == "" || namesTrees(j.HaloFiles)
	if seen == nil || !fromTrees || j.askedFor(redshifts) {
		return nil, fmt.Errorf("%s: fit at those redshifts, leave them out, or insist with Extrapolate=yes", reason)
	}
	j.Printf("Of the default redshifts some are left out: %s", reason)
	return seen, nil
}
