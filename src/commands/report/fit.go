package report

import (
	"fmt"
	"math"
	"slices"

	"galaxynet/src/commands/job"
	"galaxynet/src/fitting/loss"
	obs "galaxynet/src/fitting/observations"
	"galaxynet/src/formats/figure"
	"galaxynet/src/formats/params"
	"galaxynet/src/galaxies/published"
)

// statisticFigures are in the paper's order.
var statisticFigures = []struct {
	statistic obs.Statistic
	number    int
	columns   int
}{{obs.SMF, 10, 5}, {obs.FQ, 11, 4}, {obs.WP, 12, 4}, {obs.SSFR, 13, 5}, {obs.CSFRD, 14, 1}}

func (r *report) fit(c *comparison) {
	r.begin("The fit to the observations")
	if history := r.records("fit", "fit-history.csv", "", "evaluations loss"); history == nil {
		r.lacks("Figure 9", "fit")
	} else {
		line := figure.Series{Name: "This fit", Colour: figure.Red}
		if c != nil && c.Start != nil && history[0].numbers["evaluations"] > 0 {
			line.Add(0, c.Start.of(obs.Statistics))
		}
		for _, row := range history {
			line.Add(row.numbers["evaluations"], row.numbers["loss"])
		}
		paper := figure.Series{Name: published.Citation + ": start and end", Kind: figure.Rings, X: []float64{0, published.Evaluations}, Y: []float64{published.SupervisedLoss, published.Loss[obs.Statistics]}}
		r.draw("fit", "fig09-search", "Figure 9", "The course of the fit. The paper shows its swarm's particles here; its losses are of other cells.", figure.Figure{
			Title: "The search for the least loss", Panels: []figure.Panel{{X: figure.Axis{Label: "Evaluations"}, Y: figure.Axis{Label: "Loss", Log: true}, Series: []figure.Series{line, paper}}},
		})
	}
	var points []cell
	if c != nil {
		points = r.observedPoints(c)
	}
	for _, wanted := range statisticFigures {
		s, heading := wanted.statistic, fmt.Sprint("Figure ", wanted.number)
		stem := fmt.Sprintf("fig%d-%v", wanted.number, s)
		if c == nil || figure.Groups(c.plain(), s) == nil {
			r.lacks(heading, fmt.Sprintf("fit with observations of %v", s))
			continue
		}
		own, cells := c.loss(s, modelOf)
		caption := fmt.Sprintf("The loss is %s in %d cells. The paper had %g, and %g for EMERGE.", fixed(own, 1), cells, published.Loss[s], published.EmergeLoss[s])
		f := c.statistic(s, points)
		f.Columns = wanted.columns
		r.draw(c.command, stem, heading, caption, f)
	}
	r.fittedGalaxies()
}

// observations are the files that the cells came from, where they lie at present.
func (r *report) observations(c *comparison) params.Observations {
	files := c.keys.Observations
	if record := r.origins[c.command]; record != nil {
		for _, path := range obs.Paths(&files) {
			if i := slices.IndexFunc(record.Read, func(input job.Input) bool { return input.Path == *path }); i >= 0 {
				*path = r.Locate(record.Read[i])
			}
		}
	}
	return files
}

// observedPoints are the published points behind the one-point cells, if their files can still be read.
func (r *report) observedPoints(c *comparison) (points []cell) {
	h, redshifts := c.keys.HubbleParam, figure.Groups(c.plain(), obs.SMF, obs.FQ, obs.SSFR)
	if r.model != nil && r.model.TrainedOn != nil && c.command == "fit" {
		h, redshifts = r.model.TrainedOn.Cosmology.H, nil
		for _, s := range r.model.TrainedOn.Snapshots {
			redshifts = append(redshifts, s.Redshift)
		}
	}
	set, err := obs.Read(r.observations(c), h)
	for s := range obs.WP {
		for _, block := range set[s] {
			for _, p := range block.Points {
				own := cell{Cell: figure.NewCell(s, p.Redshift, p.LogMass, nan, p.Value, nan, nan), redshift: p.Redshift, logMass: p.LogMass}
				if owner := loss.Owner(redshifts, p.Redshift); owner >= 0 && s != obs.CSFRD {
					own.Group = redshifts[owner]
				} else if s != obs.CSFRD {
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

// statistic has a panel for each redshift or sample. As in the paper, the sSFR goes by mass, against redshift.
func (c *comparison) statistic(s obs.Statistic, points []cell) figure.Figure {
	l := figure.Statistics[s]
	f := figure.Figure{Title: l.Title, Shared: true}
	cells := slices.DeleteFunc(slices.Clone(c.cells), func(own cell) bool { return own.Statistic != s })
	var groups []float64
	for i := range cells {
		if own := &cells[i]; s == obs.SSFR {
			own.Group, own.X, l.X.Label = own.logMass, own.redshift, figure.Redshift
		}
		groups = append(groups, cells[i].Group)
	}
	if s == obs.FQ {
		l.Y.Min, l.Y.Max = -0.1, 1.1
	}
	for _, group := range slices.Compact(slices.Sorted(slices.Values(groups))) {
		panel := figure.Panel{Title: figure.GroupName(s, group), X: l.X, Y: l.Y}
		sources := figure.Series{Name: "Data sets", Kind: figure.Dots, Colour: figure.Pale}
		for _, p := range points {
			if p.Statistic == s && s == obs.SSFR && math.Abs(p.logMass-group) <= c.keys.DeltaMstar/2 {
				sources.Add(p.redshift, p.Observed)
			} else if p.Statistic == s && s != obs.SSFR && p.Group == group {
				sources.Add(p.X, p.Observed)
			}
		}
		if s == obs.SSFR {
			panel.Title = figure.GroupName(obs.WP, group)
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
