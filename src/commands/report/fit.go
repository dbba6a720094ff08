package report

import (
	"fmt"
	"math"
	"slices"

	"galaxynet/src/commands/job"
	"galaxynet/src/fitting/loss"
	obs "galaxynet/src/fitting/observations"
	"galaxynet/src/fitting/overview"
	"galaxynet/src/formats/figure"
	"galaxynet/src/formats/params"
	"galaxynet/src/galaxies/published"
)

// paperFigure says how a statistic's figure is drawn, as the paper's counterpart is.
type paperFigure struct {
	number, columns int
	// againstRedshift turns the figure: it has a panel for each mass.
	againstRedshift bool
}

var paperFigures = map[obs.Statistic]paperFigure{
	obs.SMF: {10, 5, false}, obs.FQ: {11, 4, false}, obs.WP: {12, 4, false}, obs.SSFR: {13, 5, true}, obs.CSFRD: {14, 1, false},
}

func (r *report) fit(c *comparison) {
	r.begin("The fit to the observations")
	if history := r.records("fit", "fit-history.csv", "", "evaluations loss"); history == nil {
		r.lacks("Figure 9", "fit")
	} else {
		line := figure.Series{Name: "This fit", Colour: figure.Red}
		if c != nil && c.Start != nil && history[0].numbers["evaluations"] > 0 {
			line.Add(0, c.Start.of(total))
		}
		for _, row := range history {
			line.Add(row.numbers["evaluations"], row.numbers["loss"])
		}
		paper := figure.Series{Name: published.Citation + ": start and end", Kind: figure.Rings,
			X: []float64{0, published.Evaluations}, Y: []float64{published.SupervisedLoss, published.Loss[total]}}
		panel := figure.Panel{X: figure.Axis{Label: "Evaluations"}, Y: figure.Axis{Label: "Loss", Log: true}}
		panel.Series = []figure.Series{line, paper}
		const caption = "The course of the fit. The paper shows its swarm's particles here; its losses are of other cells."
		r.draw("fit", "fig09-search", "Figure 9", caption,
			figure.Figure{Title: "The search for the least loss", Panels: []figure.Panel{panel}})
	}
	var points []cell
	if c != nil {
		points = r.observedPoints(c)
	}
	var statistics []obs.Statistic
	for s := range obs.Statistics {
		statistics = append(statistics, s)
	}
	slices.SortStableFunc(statistics, func(a, b obs.Statistic) int { return paperFigures[a].number - paperFigures[b].number })
	for _, s := range statistics {
		r.compare(c, s, points)
	}
	r.fittedGalaxies()
}

// compare draws one statistic. There may be no comparison.
func (r *report) compare(c *comparison, s obs.Statistic, points []cell) {
	heading, stem := s.Traits().Title, "fit-"+s.String()
	counterpart, inPaper := paperFigures[s]
	if inPaper {
		heading, stem = fmt.Sprint("Figure ", counterpart.number), fmt.Sprintf("fig%d-%v", counterpart.number, s)
	}
	r.job.Supersede(figure.Files(stem)...)
	if c == nil || overview.Groups(c.plain(), s) == nil {
		r.lacks(heading, fmt.Sprintf("fit with observations of %v", s))
		return
	}
	own, cells := c.loss(s.String(), modelOf)
	caption := fmt.Sprintf("The loss is %s in %d cells.", fixed(own, 1), cells)
	if inPaper {
		caption += fmt.Sprintf(" The paper had %g, and %g for EMERGE.", published.Loss[s.String()], published.EmergeLoss[s.String()])
	}
	f := c.statistic(s, points)
	f.Columns = counterpart.columns
	r.draw(c.command, stem, heading, caption, f)
}

// observations are the files that the cells came from, where they lie at present.
func (r *report) observations(c *comparison) params.Observations {
	files := c.keys.Observations
	if record := r.origins[c.command]; record != nil {
		for _, path := range obs.Paths(&files) {
			if i := slices.IndexFunc(record.Read, func(input job.Input) bool { return input.Path == *path }); i >= 0 {
				*path = r.job.Locate(record.Read[i])
			}
		}
	}
	return files
}

// observedPoints are the published points behind the one-point cells, if their files can still be read.
func (r *report) observedPoints(c *comparison) (points []cell) {
	h, redshifts := c.keys.HubbleParam, overview.Groups(c.plain(), obs.Along(obs.ByMass)...)
	if r.model != nil && r.model.TrainedOn != nil && c.command == "fit" {
		h, redshifts = r.model.TrainedOn.Cosmology.H, nil
		for _, s := range r.model.TrainedOn.Snapshots {
			redshifts = append(redshifts, s.Redshift)
		}
	}
	set, err := obs.Read(r.observations(c), h)
	for _, s := range slices.Concat(obs.Along(obs.ByMass), obs.Along(obs.WholeBox)) {
		byMass := s.Traits().Axis == obs.ByMass
		for _, block := range set[s] {
			for _, p := range block.Points {
				own := cell{Cell: overview.NewCell(s, p.Redshift, p.LogMass, nan, p.Value, nan, nan),
					redshift: p.Redshift, logMass: p.LogMass}
				if owner := loss.Owner(redshifts, p.Redshift); owner >= 0 && byMass {
					own.Group = redshifts[owner]
				} else if byMass {
					own.Group = nan
				}
				if err == nil && p.Weight > 0 && !math.IsNaN(h) {
					points = append(points, own)
				}
			}
		}
	}
	return points
}

// statistic has a panel for each redshift or sample.
func (c *comparison) statistic(s obs.Statistic, points []cell) figure.Figure {
	x, y := overview.Axes(s)
	turned := paperFigures[s].againstRedshift
	f := figure.Figure{Title: s.Traits().Title, Shared: true}
	cells := slices.DeleteFunc(slices.Clone(c.cells), func(own cell) bool { return own.Statistic != s })
	var groups []float64
	for i := range cells {
		if own := &cells[i]; turned {
			own.Group, own.X = own.logMass, own.redshift
			x.Label = figure.Redshift
		}
		groups = append(groups, cells[i].Group)
	}
	if s.Traits().Scale == obs.Fraction {
		y.Min, y.Max = -0.1, 1.1
	}
	for _, group := range slices.Compact(slices.Sorted(slices.Values(groups))) {
		panel := figure.Panel{Title: overview.GroupName(s, group), X: x, Y: y}
		sources := figure.Series{Name: "Data sets", Kind: figure.Dots, Colour: figure.Pale}
		for _, p := range points {
			if p.Statistic == s && turned && math.Abs(p.logMass-group) <= c.keys.DeltaMstar/2 {
				sources.Add(p.redshift, p.Observed)
			} else if p.Statistic == s && !turned && p.Group == group {
				sources.Add(p.X, p.Observed)
			}
		}
		if turned {
			panel.Title = overview.MassName(group)
		}
		others := [...]figure.Series{
			ofStart: {Name: "Start of the fit", Kind: figure.Dashed, Colour: figure.Sky}, ofScored: {Name: c.scored, Colour: figure.Blue},
			ofHeldOut: {Name: "Held out", Kind: figure.Rings, Colour: figure.Red},
		}
		spread := figure.Series{Name: "68% of the refits", Kind: figure.Band, Colour: figure.Red}
		model, observed := figure.Series{Name: "Model", Colour: figure.Red}, figure.Series{Name: "Observed", Kind: figure.Points}
		for _, own := range cells {
			if own.Group != group {
				continue
			}
			model.Add(own.X, own.Model)
			observed.AddRange(own.X, own.Observed, own.Observed-own.Sigma, own.Observed+own.Sigma)
			for k := range others {
				if !math.IsNaN(own.others[k]) {
					others[k].Add(own.X, own.others[k])
				}
			}
			if !math.IsNaN(own.others[ofLow]) {
				spread.AddRange(own.X, own.Model, own.others[ofLow], own.others[ofHigh])
			}
		}
		panel.Series = figure.Drawn(sources, spread, others[ofScored], others[ofStart], model, others[ofHeldOut], observed)
		f.Panels = append(f.Panels, panel)
	}
	return f
}
