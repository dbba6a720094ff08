package relations

import (
	"fmt"
	"math"
	"slices"

	"galaxynet/src/commands/job"
	"galaxynet/src/formats/figure"
	"galaxynet/src/galaxies/published"
)

var (
	relationTitles = [relationCount]string{"Stellar-to-halo mass ratio", "Instantaneous conversion efficiency"}
	ratioLabels    = [relationCount]string{"log m_{∗} / (f_{b} M_{peak})", "log SFR / (f_{b} Ṁ)"}
	parameterAxes  = [parameters]string{"log M_{1} [M_{☉}]", "Normalisation ε_{N}", "Low-mass slope β", "High-mass slope γ"}
)

const bandName, countLabel = "68% of the refits", "log galaxies per cell"

// reference is a relation to compare with: its parameters at each redshift.
type reference struct {
	figure.Series
	at func(z float64) [parameters]float64
}

func references(j *job.Job, relation int) []reference {
	paper := figure.Series{Name: published.Citation, Kind: figure.Dashed, Colour: figure.Green}
	if relation == stellarShare {
		return []reference{{paper, published.StellarShare}}
	}
	return []reference{
		{paper, func(z float64) [parameters]float64 { return published.ConversionEfficiency(1 / (1 + z)) }},
		{figure.Series{Name: "EMERGE", Colour: figure.Blue}, func(z float64) [parameters]float64 {
			past := pastShare(z)
			return [...]float64{
				j.EffMassPeak + j.EffMassPeakZ*past, j.EffNormalisation + j.EffNormalisationZ*past,
				j.EffLowMassSlope + j.EffLowMassSlopeZ*past, j.EffHighMassSlope + j.EffHighMassSlopeZ*past,
			}
		}},
	}
}

func (r reference) curve(from, to float64, f func(float64) float64) figure.Series {
	s := figure.Curve(r.Name, r.Colour, from, to, f)
	s.Kind = r.Kind
	return s
}

// mostPanels keeps a figure to a page.
const mostPanels = 20

// profiles has a panel for each redshift, or for every second or third of many.
func (r *Relation) profiles(j *job.Job, relation int) figure.Figure {
	f := figure.Figure{Title: relationTitles[relation], Columns: 5, Shared: true}
	f.Colours = &figure.ColourScale{Label: "Mean " + figure.StellarMass, Min: 7, Max: 12}
	if relation == stellarShare {
		f.Colours = &figure.ColourScale{Label: countLabel, Max: 2}
	}
	for some := range slices.Chunk(r.Fits, 1+(len(r.Fits)-1)/mostPanels) {
		fit := some[0]
		panel := figure.Panel{
			Title: fmt.Sprint("z = ", fit.Redshift), Gap: fit.Gap, Density: fit.density,
			X: figure.Axis{Label: figure.PeakMass}, Y: figure.Axis{Label: ratioLabels[relation]},
		}
		if relation == stellarShare { // the darkest shades would hide the lines
			panel.Density.Means, f.Colours.Max = nil, max(f.Colours.Max, math.Ceil(1.5*math.Log10(slices.Max(fit.density.Counts))))
		}
		spread := figure.Series{Name: bandName, Kind: figure.Band, Colour: figure.Red}
		medians := map[bool]*figure.Series{true: {Name: "Median, 16th to 84th percentile", Kind: figure.Points}, false: {Name: "Not fitted", Kind: figure.Rings}}
		for _, b := range fit.bins {
			if !math.IsNaN(b.y) {
				medians[b.fitted].AddRange(b.x, b.y, b.low, b.high)
			}
			if low, high := ends(b.band); b.band != nil {
				spread.AddRange(b.x, (low+high)/2, low, high)
			}
		}
		if x := medians[true].X; fit.laws != nil {
			for _, other := range references(j, relation) {
				panel.Series = append(panel.Series, other.curve(x[0], x[len(x)-1], logOf(other.at(fit.Redshift))))
			}
			panel.Series = append(panel.Series, figure.Curve("Double power law", figure.Red, x[0], x[len(x)-1], logOf(fit.laws[0].values)))
		}
		panel.Series = figure.Drawn(append([]figure.Series{*medians[true], *medians[false], spread}, panel.Series...)...)
		f.Panels = append(f.Panels, panel)
	}
	return f
}

// evolution has a panel for each parameter.
func (r *Relation) evolution(j *job.Job, relation int) figure.Figure {
	f := figure.Figure{Title: relationTitles[relation] + ": evolution of the parameters", Columns: 2, Height: 2.4}
	earliest, latest := min(0.2, 1/(1+r.Fits[len(r.Fits)-1].Redshift)), max(1, 1/(1+r.Fits[0].Redshift))
	for p, name := range Parameters {
		panel := figure.Panel{X: figure.Axis{Label: "Scale factor a", Max: latest + 0.05}, Y: figure.Axis{Label: parameterAxes[p]}}
		points, spread := figure.Series{Name: "Fit at one redshift", Kind: figure.Points}, figure.Series{Name: bandName, Kind: figure.Band, Colour: figure.Red}
		free := figure.Series{Name: "Unconstrained", Kind: figure.Upright, Colour: figure.Pale}
		for _, fit := range r.Fits {
			e, a := fit.Parameters[name], 1/(1+fit.Redshift)
			if e == nil {
				free.X = append(free.X, a)
				continue
			}
			points.AddRange(a, e.Value, e.Value-e.Error, e.Value+e.Error)
			if low, high := ends(e.Band); e.Band != nil {
				spread.AddRange(a, (low+high)/2, low, high)
			}
		}
		if points.X != nil {
			panel.Series = []figure.Series{free, spread}
		}
		for _, other := range references(j, relation) {
			panel.Series = append(panel.Series, other.curve(earliest, latest, func(a float64) float64 { return other.at(1/a - 1)[p] }))
		}
		if t := r.Trends[name]; t != nil {
			panel.Series = append(panel.Series, figure.Curve("Trend", figure.Red, slices.Min(points.X), slices.Max(points.X), func(a float64) float64 { return t.At(1/a - 1) }))
		}
		if panel.Series = figure.Drawn(append(panel.Series, points)...); points.X == nil {
			panel.Gap = "unconstrained at every redshift"
		}
		f.Panels = append(f.Panels, panel)
	}
	return f
}
