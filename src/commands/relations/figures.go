package relations

import (
	"fmt"
	"math"
	"slices"

	"galaxynet/src/fitting/census"
	"galaxynet/src/formats/params"
	"galaxynet/src/galaxies/powerlaw"

	"galaxynet/src/formats/figure"
	"galaxynet/src/galaxies/published"
)

var (
	relationTitles = [census.Relations]string{"Stellar-to-halo mass ratio", "Instantaneous conversion efficiency"}
	ratioLabels    = [census.Relations]string{"log m_{∗} / (f_{b} M_{peak})", "log SFR / (f_{b} Ṁ)"}
	parameterAxes  = [powerlaw.Parameters]string{"log M_{1} [M_{☉}]", "Normalisation ε_{N}", "Low-mass slope β", "High-mass slope γ"}
)

const bandName, countLabel = "68% of the refits", "log galaxies per cell"

// reference is a relation to compare with: its parameters at each redshift.
type reference struct {
	figure.Series
	at func(z float64) [powerlaw.Parameters]float64
}

func references(keys params.Emerge, relation int) []reference {
	paper := figure.Series{Name: published.Citation, Kind: figure.Dashed, Colour: figure.Green}
	if relation == census.StellarShare {
		return []reference{{paper, published.StellarShare}}
	}
	return []reference{
		{paper, func(z float64) [powerlaw.Parameters]float64 { return published.ConversionEfficiency(1 / (1 + z)) }},
		{figure.Series{Name: "EMERGE", Colour: figure.Blue}, func(z float64) [powerlaw.Parameters]float64 {
			past := powerlaw.PastShare(z)
			return [...]float64{
				keys.EffMassPeak + keys.EffMassPeakZ*past, keys.EffNormalisation + keys.EffNormalisationZ*past,
				keys.EffLowMassSlope + keys.EffLowMassSlopeZ*past, keys.EffHighMassSlope + keys.EffHighMassSlopeZ*past,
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

// profilesFigure has a panel for each redshift, or for every second or third of many.
func profilesFigure(r census.Relation, keys params.Emerge, relation int) figure.Figure {
	f := figure.Figure{Title: relationTitles[relation], Columns: 5, Shared: true}
	f.Colours = &figure.ColourScale{Label: "Mean " + figure.StellarMass, Min: 7, Max: 12}
	if relation == census.StellarShare {
		f.Colours = &figure.ColourScale{Label: countLabel, Max: 2}
	}
	for some := range slices.Chunk(r.Fits, 1+(len(r.Fits)-1)/mostPanels) {
		fit := some[0]
		panel := figure.Panel{
			Title: fmt.Sprint("z = ", fit.Redshift), Gap: fit.Gap, Density: fit.Density,
			X: figure.Axis{Label: figure.PeakMass}, Y: figure.Axis{Label: ratioLabels[relation]},
		}
		if relation == census.StellarShare {
			const headroom = 1.5 // keeps off the darkest shades, which would hide the lines
			panel.Density.Means = nil
			f.Colours.Max = max(f.Colours.Max, math.Ceil(headroom*math.Log10(slices.Max(fit.Density.Counts))))
		}
		spread := figure.Series{Name: bandName, Kind: figure.Band, Colour: figure.Red}
		fitted := figure.Series{Name: "Median, 16th to 84th percentile", Kind: figure.Points}
		notFitted := figure.Series{Name: "Not fitted", Kind: figure.Rings}
		for _, b := range fit.Bins {
			if b.Fitted {
				fitted.AddRange(b.X, b.Y, b.Low, b.High)
			} else if !math.IsNaN(b.Y) {
				notFitted.AddRange(b.X, b.Y, b.Low, b.High)
			}
			if b.Band != nil {
				low, high := ends(b.Band)
				spread.AddRange(b.X, (low+high)/2, low, high)
			}
		}
		if fit.Laws != nil {
			from, to := fitted.X[0], fitted.X[len(fitted.X)-1]
			for _, other := range references(keys, relation) {
				panel.Series = append(panel.Series, other.curve(from, to, powerlaw.LogOf(other.at(fit.Redshift))))
			}
			panel.Series = append(panel.Series, figure.Curve("Double power law", figure.Red, from, to, powerlaw.LogOf(fit.Laws[0].Values)))
		}
		panel.Series = figure.Drawn(append([]figure.Series{fitted, notFitted, spread}, panel.Series...)...)
		f.Panels = append(f.Panels, panel)
	}
	return f
}

// evolutionFigure has a panel for each parameter.
func evolutionFigure(r census.Relation, keys params.Emerge, relation int) figure.Figure {
	f := figure.Figure{Title: relationTitles[relation] + ": evolution of the parameters", Columns: 2, Height: 2.4}
	const earliestShown, margin = 0.2, 0.05 // in the scale factor
	earliest, latest := min(earliestShown, 1/(1+r.Fits[len(r.Fits)-1].Redshift)), max(1, 1/(1+r.Fits[0].Redshift))
	for p, name := range powerlaw.Names {
		panel := figure.Panel{X: figure.Axis{Label: "Scale factor a", Max: latest + margin}, Y: figure.Axis{Label: parameterAxes[p]}}
		points := figure.Series{Name: "Fit at one redshift", Kind: figure.Points}
		spread := figure.Series{Name: bandName, Kind: figure.Band, Colour: figure.Red}
		free := figure.Series{Name: "Unconstrained", Kind: figure.Upright, Colour: figure.Pale}
		for _, fit := range r.Fits {
			e := fit.Parameters[name]
			a := 1 / (1 + fit.Redshift)
			if e == nil {
				free.X = append(free.X, a)
				continue
			}
			points.AddRange(a, e.Value, e.Value-e.Error, e.Value+e.Error)
			if e.Band != nil {
				low, high := ends(e.Band)
				spread.AddRange(a, (low+high)/2, low, high)
			}
		}
		if points.X != nil {
			panel.Series = []figure.Series{free, spread}
		}
		for _, other := range references(keys, relation) {
			panel.Series = append(panel.Series, other.curve(earliest, latest, func(a float64) float64 { return other.at(1/a - 1)[p] }))
		}
		if t := r.Trends[name]; t != nil {
			trend := func(a float64) float64 { return t.At(1/a - 1) }
			panel.Series = append(panel.Series, figure.Curve("Trend", figure.Red, slices.Min(points.X), slices.Max(points.X), trend))
		}
		panel.Series = figure.Drawn(append(panel.Series, points)...)
		if points.X == nil {
			panel.Gap = "unconstrained at every redshift"
		}
		f.Panels = append(f.Panels, panel)
	}
	return f
}
