// Package relations measures how a model's galaxies depend on their haloes (sections 3.3, 4.4 and 5 of the paper).
package relations

import (
	"cmp"
	"fmt"
	"math"
	"os"

	"galaxynet/kernels"
	"galaxynet/src/catalogue"
	"galaxynet/src/figure"
	"galaxynet/src/job"
	"galaxynet/src/mpi"
	"galaxynet/src/network"
	"galaxynet/src/shard"
	"galaxynet/src/train"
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
	for _, s := range sources {
		if err := s.Require(catalogue.HaloMass.Set()|shard.PeakMassField(s).Set(), "the relations"); err != nil {
			return nil, err
		}
	}
	supervised, err := supervisedModel(j, sources)
	if err != nil {
		return nil, err
	}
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
		c.haloes, c.outside = mpi.Total(j.World, c.haloes), mpi.Total(j.World, c.outside)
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

// supervisedModel is the folder's, or nil if there is none that suits these haloes.
func supervisedModel(j *job.Job, sources []*catalogue.Snapshot) (*network.Model, error) {
	path := j.Path(train.ModelName)
	if j.World.OnRoot(func() error { _, err := os.Stat(path); return err }) != nil {
		j.Printf("There is no %s, so figures 6 to 8 are left out: `galaxynet train` makes it", path)
		return nil, nil //nolint:nilerr // it is optional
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

// fit measures a relation of the model and its refits. Every rank calls it.
func (c *census) fit(relation int) *Fit {
	f := &Fit{Redshift: c.source.Redshift(), Parameters: map[string]*Estimate{}, density: c.fitted[0].pictures[relation].density(c.World)}
	var all [][]bin // which differ only in their ratios
	for _, g := range c.fitted {
		all = append(all, g.profiles[relation].bins(c.World, c.RelationMinGalaxies))
	}
	f.bins = all[0]
	data := make([][]measurement, len(all))
	for i, b := range f.bins {
		var medians []float64
		for k := range all {
			if medians = append(medians, all[k][i].y); b.fitted {
				data[k] = append(data[k], measurement{b.x, all[k][i].y, b.sigma})
			}
		}
		if !math.IsNaN(b.y) {
			f.bins[i].band = band(medians[1:])
		}
	}
	switch {
	case c.haloes == 0:
		f.Gap = "the snapshot has no halo"
	case c.haloes == c.outside:
		f.Gap = "no halo lies in the model's range"
	case relation == efficiency && !c.source.Fields.Has(c.growth):
		f.Gap = "the haloes have no growth rate"
	case len(data[0]) < fewestBins:
		f.Gap = fmt.Sprintf("too few galaxies: a fit needs %d mass bins with %d each", fewestBins, c.RelationMinGalaxies)
	default:
		f.laws = make([]law, len(data))
		c.Pool.Run(len(data), func(_, k int) { f.laws[k] = fitLaw(data[k]) })
	}
	for p, name := range Parameters {
		if f.Parameters[name] = nil; f.laws != nil && f.laws[0].constrained[p] {
			var values []float64
			for _, l := range f.laws[1:] {
				values = append(values, l.values[p])
			}
			f.Parameters[name] = &Estimate{f.laws[0].values[p], f.laws[0].errors[p], band(values)}
		}
	}
	return f
}

func (f *Fit) String() string {
	text := ""
	for _, name := range Parameters {
		if e := f.Parameters[name]; e == nil {
			text += ", " + name + " unconstrained"
		} else {
			text += fmt.Sprintf(", %s %.4g +- %.2g", name, e.Value, e.Error)
		}
	}
	return cmp.Or(f.Gap, text[2:])
}

// fitTrends follows each parameter over the redshifts at which it is constrained. The refits keep
// the model's form of trend.
func (r *Relation) fitTrends(normalisationMayBreak bool) {
	r.Trends = map[string]*Trend{}
	for p, name := range Parameters {
		var data [][]measurement // by law
		for _, f := range r.Fits {
			for k := 0; k < len(f.laws) && f.Parameters[name] != nil; k++ {
				if k == len(data) {
					data = append(data, nil)
				}
				data[k] = append(data[k], measurement{f.Redshift, f.laws[k].values[p], f.laws[0].errors[p]})
			}
		}
		if r.Trends[name] = nil; data == nil || len(data[0]) < fewestRedshifts {
			continue
		}
		t := fitTrend(data[0], normalisationMayBreak && p == normalisation)
		var todays, slopes, breaks []float64
		for _, refit := range data[1:] {
			own := fitTrend(refit, t.Break != nil)
			if t.Break != nil && own.Break == nil {
				own, _ = fitLine(refit, t.Break.Value)
			} else if t.Break != nil {
				breaks = append(breaks, own.Break.Value)
			}
			todays, slopes = append(todays, own.Today.Value), append(slopes, own.Slope.Value)
		}
		if r.Trends[name], t.Today.Band, t.Slope.Band = t, band(todays), band(slopes); t.Break != nil {
			t.Break.Band = band(breaks)
		}
	}
}
