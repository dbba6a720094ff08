package infer

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"galaxynet/src/formats/figure"
	"galaxynet/src/formats/table"
	"galaxynet/src/surveys/inference"
)

const cornerStem, ranksStem, coverageStem = "infer-corner", "infer-ranks", "infer-coverage"

// mostCorners is the number of parameters that fit on a page.
const mostCorners = 10

// corner has each parameter's histogram, and below those the density of each pair.
func corner(p inference.Posterior) figure.Figure {
	columns := table.Transpose(p.Samples)
	n := min(len(columns), mostCorners)
	const pageWidth, leastPanel, mostPanel = 7, 1.1, 2.8 // inches
	const binsAcrossPage, mostBins = 160, 40
	size := min(max(pageWidth/float64(n), leastPanel), mostPanel)
	f := figure.Figure{Title: "Posterior", Columns: n, Width: size, Height: size}
	if p.Outside {
		f.Title = "Posterior of an observation outside the simulations"
	}
	var bins []figure.Bins
	for _, values := range columns {
		sorted := slices.Sorted(slices.Values(values))
		low := sorted[len(sorted)/1000]
		high := sorted[len(sorted)-1-len(sorted)/1000]
		margin := max(1e-9*math.Abs(low), 1e-300) // in case all are the same
		bins = append(bins, figure.Bins{Low: low - margin, High: high + margin, Count: min(mostBins, binsAcrossPage/n)})
	}
	axis := func(k int, outer bool) figure.Axis {
		a := figure.Axis{Min: bins[k].Low, Max: bins[k].High, Bare: !outer}
		if outer {
			a.Label = p.Intervals[k].Name
		}
		return a
	}
	for row := range n {
		for column := range n {
			var panel figure.Panel
			if b := bins[column]; column == row {
				panel = figure.Panel{X: axis(column, row == n-1), Y: figure.Axis{Hidden: true}, Series: []figure.Series{
					figure.Histogram("Samples", figure.Blue, columns[column], b.Low, b.High, b.Count),
					{Name: "Central 68%", Kind: figure.Upright, Colour: figure.Grey, X: p.Intervals[column].Within68[:]},
				}}
			} else if column < row {
				panel = figure.Panel{X: axis(column, row == n-1), Y: axis(row, column == 0), Density: figure.NewDensity(b, bins[row])}
				panel.Density.Linear = true
				for _, sample := range p.Samples {
					panel.Density.Add(sample[column], sample[row])
				}
			}
			f.Panels = append(f.Panels, panel)
		}
	}
	return f
}

// rankHistograms should be flat, within twice the root of the mean count.
func rankHistograms(c inference.Calibration) figure.Figure {
	const bins = 10
	f := figure.Figure{Title: "Ranks of the truth in held-out simulations", Columns: min(len(c.Checks), 4), Shared: true}
	mean := float64(c.HeldOut) / bins
	flat := figure.Series{Name: "Flat, within 2σ", Kind: figure.Band, Colour: figure.Grey}
	for _, x := range []float64{0, 1} {
		flat.AddRange(x, mean, max(0, mean-2*math.Sqrt(mean)), mean+2*math.Sqrt(mean))
	}
	for _, check := range c.Checks {
		f.Panels = append(f.Panels, figure.Panel{
			Title: check.Name, X: figure.Axis{Label: "Share of the posterior below", Min: 0, Max: 1}, Y: figure.Axis{Label: "Simulations"},
			Series: []figure.Series{flat, figure.Histogram("Ranks", figure.Blue, check.Ranks, 0, 1+1e-6, bins)},
		})
	}
	return f
}

// coverageCurves should follow the diagonal. Below it, a posterior is too narrow.
func coverageCurves(c inference.Calibration) figure.Figure {
	right := figure.Series{Name: "Calibrated, within 2σ", Kind: figure.Band, Colour: figure.Grey}
	for percent := 0; percent <= 100; percent += 2 {
		level := float64(percent) / 100
		n := float64(c.HeldOut)
		margin := 2 * distuv.Binomial{N: n, P: level}.StdDev() / n
		right.AddRange(level, level, max(level-margin, 0), min(level+margin, 1))
	}
	panel := figure.Panel{
		X: figure.Axis{Label: "Credibility", Min: 0, Max: 1}, Y: figure.Axis{Label: "Share of truths covered", Min: 0, Max: 1},
		Series: []figure.Series{right},
	}
	for i, check := range c.Checks {
		colour := figure.Black
		if i < len(c.Checks)-1 {
			colour = figure.Ranked(i, len(c.Checks)-1)
		}
		panel.Series = append(panel.Series, figure.Curve(check.Name, colour, 0, 1, check.Coverage))
	}
	return figure.Figure{Title: "Coverage in held-out simulations", Panels: []figure.Panel{panel}}
}
