// Package relations measures how a model's galaxies depend on their haloes (sections 3.3, 4.4 and 5 of the paper).
package relations

import (
	"galaxynet/kernels"
	"galaxynet/src/commands/job"
	"galaxynet/src/commands/train"
	"galaxynet/src/fitting/shard"
	"galaxynet/src/formats/figure"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/haloes/schema"
)

// Results joins the summary.
type Results struct {
	StellarShare Relation `json:"stellar_share"`
	Efficiency   Relation `json:"efficiency"`
	Refits       int      `json:"refits"`
	// SupervisedScatter is that of log mass and log SFR at a fixed label, as the median over figure 6's bins.
	SupervisedScatter []float64 `json:"supervised_scatter,omitempty"`
	// PublishedLabels says that the haloes had no labels, so that the figures show the paper's relations in their place.
	PublishedLabels bool     `json:"labels_from_published_relations"`
	Figures         []string `json:"figures"` // the stems of those written
}

// Relation is a double power law at each redshift, and the trend of each parameter.
type Relation struct {
	Fits   []*Fit            `json:"fits"`
	Trends map[string]*Trend `json:"evolution"`
}

// Fit is a relation at one redshift.
type Fit struct {
	Redshift   float64              `json:"z"`
	Parameters map[string]*Estimate `json:"parameters"`
	Gap        string               `json:"gap,omitempty"` // why there is no fit

	bins    []bin
	laws    []law // the model's, and then those of its refits
	density *figure.Density
}

// Parameters names those of a double power law.
var Parameters = [parameters]string{"log_m1", "normalisation", "beta", "gamma"}

func (r *Results) relations() [relationCount]*Relation {
	return [...]*Relation{&r.StellarShare, &r.Efficiency}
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

	r, stop := &Results{Refits: len(model.Ensemble)}, j.Time("relations")
	agreement, pictures := [kernels.Outputs]*picture{newPicture(stellarMasses, stellarMasses), newPicture(rates, rates)}, []snapshotPictures(nil)
	for _, source := range sources {
		c := newCensus(j, source, model, supervised, &agreement)
		if err := j.World.Agree(c.take()); err != nil {
			return nil, err
		}
		c.haloes, c.outside = j.World.Total(c.haloes), j.World.Total(c.outside)
		for kind, relation := range r.relations() {
			relation.Fits = append(relation.Fits, c.fit(kind))
		}
		pictures, r.PublishedLabels = append(pictures, c.pictures()), r.PublishedLabels || c.stated != nil
		j.Printf("z = %g: %d haloes in the model's range; %s", source.Redshift(), c.haloes-c.outside, r.StellarShare.Fits[len(pictures)-1])
	}
	r.StellarShare.fitTrends(false)
	r.Efficiency.fitTrends(true)
	stop()
	return r, r.write(j, r.figures(j, pictures, agreement))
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
