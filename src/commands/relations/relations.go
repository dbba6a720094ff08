// Package relations is the command that tabulates and draws how a model's galaxies depend on their haloes.
package relations

import (
	"slices"

	"galaxynet/src/commands/job"
	"galaxynet/src/commands/job/plots"
	"galaxynet/src/commands/train"
	"galaxynet/src/fitting/census"
	"galaxynet/src/fitting/shard"
	"galaxynet/src/formats/figure"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/haloes/schema"
)

// Results joins the summary.
type Results struct {
	StellarShare census.Relation `json:"stellar_share"`
	Efficiency   census.Relation `json:"efficiency"`
	Refits       int             `json:"refits"`
	// SupervisedScatter is that of log mass and log SFR at a fixed label, as the median over figure 6's bins.
	SupervisedScatter []float64 `json:"supervised_scatter,omitempty"`
	// PublishedLabels says that the haloes had no labels, so that the figures show the paper's relations in their place.
	PublishedLabels bool     `json:"labels_from_published_relations"`
	Figures         []string `json:"figures"` // the stems of those written
}

func (r *Results) relations() [census.Relations]census.Relation {
	return [...]census.Relation{census.StellarShare: r.StellarShare, census.Efficiency: r.Efficiency}
}

// Run is the command relations.
func Run(j *job.Job) (*Results, error) {
	j.SkipStartingModel()
	model, err := j.FittedModel()
	if err != nil {
		return nil, err
	}
	sources, err := j.OpenHaloes(j.FitRedshifts)
	if err != nil {
		return nil, err
	}
	if err := j.CheckModel(model, sources); err != nil {
		return nil, err
	}
	if sources, err = j.SeenByModel(model, sources, j.FitRedshifts); err != nil {
		return nil, err
	}
	for _, s := range sources {
		if err := s.Require(schema.HaloMass.Set()|shard.PeakMassField(s).Set(), "the relations"); err != nil {
			return nil, err
		}
	}
	supervised, err := supervisedModel(j, sources)
	if err != nil {
		return nil, err
	}
	j.Supersede(figure.Files(stems...)...)
	if err := j.Prepare(append(figure.Files(stems...), binsName, fitsName, trendsName)...); err != nil {
		return nil, err
	}
	if model.TrainedOn != nil && model.TrainedOn.Synthetic {
		j.MarkSynthetic()
	}
	j.NoteBaryonShare(sources[0].Cosmology)

	c := census.New(j.World, j.Device, j.Relations, model, supervised)
	snapshots, err := takeCensus(j, c, sources)
	if err != nil {
		return nil, err
	}
	r := &Results{
		StellarShare:    census.Follow(census.StellarShare, snapshots),
		Efficiency:      census.Follow(census.Efficiency, snapshots),
		Refits:          len(model.Ensemble),
		PublishedLabels: slices.ContainsFunc(snapshots, func(s *census.Snapshot) bool { return s.PublishedLabels }),
	}
	if err := r.writeTables(j); err != nil {
		return nil, err
	}
	var figures []figure.Named
	if supervised != nil {
		figures = r.supervisedFigures(c.Agreement(), snapshots)
	}
	figures = append(figures, r.fittedFigures(j.Emerge, snapshots)...)
	for _, f := range figures {
		r.Figures = append(r.Figures, f.Stem)
	}
	_, err = plots.Write(j, figures...)
	return r, err
}

func takeCensus(j *job.Job, c *census.Census, sources []*catalogue.Snapshot) (snapshots []*census.Snapshot, err error) {
	defer j.Time("relations")()
	for _, source := range sources {
		s, err := c.Take(source)
		if err != nil {
			return nil, err
		}
		j.Printf("z = %g: %d haloes in the model's range; %s", s.Redshift, s.InRange, s.Fits[census.StellarShare])
		snapshots = append(snapshots, s)
	}
	return snapshots, nil
}

// supervisedModel is the folder's, or nil if there is none that suits these haloes and from which ModelFile comes.
func supervisedModel(j *job.Job, sources []*catalogue.Snapshot) (*network.Model, error) {
	path := j.Path(train.ModelName)
	if !j.Holds(train.ModelName) {
		j.Printf("There is no %s, so figures 6 to 8 are left out: `galaxynet train` makes it", path)
		return nil, nil
	}
	related, err := j.Descends(job.ModelDigest(j.ModelFile), train.ModelName)
	if err != nil {
		return nil, err
	}
	if !related {
		j.Printf("%s was not fitted from %s, so figures 6 to 8 are left out", j.ModelFile, path)
		return nil, nil
	}
	j.NoteInputs(path)
	model, err := network.Read(path)
	if err = j.World.Agree(err); err != nil {
		return nil, err
	}
	if absent := model.Fields() &^ job.CommonFields(sources); absent != 0 {
		j.Printf("The haloes lack %v, which %s needs, so figures 6 to 8 are left out", absent, path)
		return nil, nil
	}
	return model, nil
}
