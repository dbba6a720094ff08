package relations

import (
	"cmp"
	"fmt"
	"math"
)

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
		f.laws = []law{fitLaw(data[0])}
		for _, refit := range data[1:] {
			f.laws = append(f.laws, f.laws[0].refit(refit))
		}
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
				own, _ = fitUpTo(refit, t.Break.Value)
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
