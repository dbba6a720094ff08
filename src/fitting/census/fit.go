package census

import (
	"fmt"
	"math"
	"strings"

	"galaxynet/src/formats/figure"
	"galaxynet/src/galaxies/powerlaw"
)

// Fit is a relation at one redshift.
type Fit struct {
	Redshift float64 `json:"z"`
	// Parameters has every name, and nil for one that the galaxies do not constrain.
	Parameters map[string]*powerlaw.Estimate `json:"parameters"`
	Gap        string                        `json:"gap,omitempty"` // why there is no fit

	Bins    []Bin           `json:"-"`
	Laws    []powerlaw.Law  `json:"-"` // the model's, and then those of its refits
	Density *figure.Density `json:"-"` // of the log ratio against log peak mass, with the mean log stellar mass
}

// fit measures a relation of the model and its refits. Every rank calls it.
func (p *pass) fit(relation int) *Fit {
	f := &Fit{Redshift: p.source.Redshift(), Parameters: map[string]*powerlaw.Estimate{}}
	f.Density = p.fitted[0].ratios[relation].density(p.world)
	var data [][]powerlaw.Measurement
	f.Bins, data = p.medians(relation)
	switch {
	case p.haloes == 0:
		f.Gap = "the snapshot has no halo"
	case p.haloes == p.outside:
		f.Gap = "no halo lies in the model's range"
	case relation == Efficiency && !p.source.Fields.Has(p.growth):
		f.Gap = "the haloes have no growth rate"
	case len(data[0]) < powerlaw.FewestBins:
		f.Gap = fmt.Sprintf("too few galaxies: a fit needs %d mass bins with %d each", powerlaw.FewestBins, p.keys.RelationMinGalaxies)
	default:
		f.Laws = []powerlaw.Law{powerlaw.Fit(data[0])}
		for _, refit := range data[1:] {
			f.Laws = append(f.Laws, f.Laws[0].Refit(refit))
		}
	}
	for parameter, name := range powerlaw.Names {
		f.Parameters[name] = f.estimate(parameter)
	}
	return f
}

// medians gives the model's bins, and the medians to fit for the model and for each refit. All have the model's errors.
func (p *pass) medians(relation int) (bins []Bin, data [][]powerlaw.Measurement) {
	var all [][]Bin // which differ only in their ratios
	for _, g := range p.fitted {
		all = append(all, g.profiles[relation].bins(p.world, p.keys.RelationMinGalaxies))
	}
	bins = all[0]
	data = make([][]powerlaw.Measurement, len(all))
	for i, b := range bins {
		var medians []float64
		for k, own := range all {
			medians = append(medians, own[i].Y)
			if b.Fitted {
				data[k] = append(data[k], powerlaw.Measurement{X: b.X, Y: own[i].Y, Sigma: b.Sigma})
			}
		}
		if !math.IsNaN(b.Y) {
			bins[i].Band = powerlaw.Band(medians[1:])
		}
	}
	return bins, data
}

func (f *Fit) estimate(parameter int) *powerlaw.Estimate {
	if f.Laws == nil || !f.Laws[0].Constrained[parameter] {
		return nil
	}
	var refits []float64
	for _, law := range f.Laws[1:] {
		refits = append(refits, law.Values[parameter])
	}
	return &powerlaw.Estimate{Value: f.Laws[0].Values[parameter], Error: f.Laws[0].Errors[parameter], Band: powerlaw.Band(refits)}
}

func (f *Fit) String() string {
	if f.Gap != "" {
		return f.Gap
	}
	var parts []string
	for _, name := range powerlaw.Names {
		if e := f.Parameters[name]; e == nil {
			parts = append(parts, name+" unconstrained")
		} else {
			parts = append(parts, fmt.Sprintf("%s %.4g +- %.2g", name, e.Value, e.Error))
		}
	}
	return strings.Join(parts, ", ")
}
