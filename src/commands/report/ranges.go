package report

import (
	"fmt"
	"slices"
	"strings"

	"galaxynet/src/commands/populate"
	obs "galaxynet/src/fitting/observations"
	"galaxynet/src/fitting/overview"
	"galaxynet/src/galaxies/network"
)

// ranges answers where the model can be trusted. There may be no comparison.
func (r *report) ranges(c *comparison) {
	answer, tables := "No model here records the haloes that it learnt from.", []item(nil)
	if r.model != nil && r.model.TrainedOn != nil && len(r.model.TrainedOn.Snapshots) > 0 {
		d, t := r.model.TrainedOn, r.learnt(c)
		first := d.Snapshots[0].Redshift
		answer = fmt.Sprintf("No observation constrained it: it follows labels at z = %g to %g.",
			first, d.Snapshots[len(d.Snapshots)-1].Redshift)
		if c != nil && c.command == "fit" {
			answer = c.reach(d)
		} else if d.Verdict != "" {
			answer = "The cells that it was fitted to are not in this folder."
		}
		answer += fmt.Sprintf(" It holds for h = %g and Ωm = %g, and for haloes like those of its box of %.4g Mpc.",
			d.Cosmology.H, d.Cosmology.OmegaMatter, d.BoxSize)
		if row := t.Rows[0]; row[2] != "–" {
			answer += fmt.Sprintf(" At z = %g its haloes have log masses of %s.", first, row[2])
		}
		if row := t.Rows[0]; row[3] != "none" {
			answer += fmt.Sprintf(" The observed mass function there covers log stellar masses of %s.", row[3])
		}
		tables = []item{{Table: t, Text: "What the model learnt from, with masses in M☉. " +
			"It extrapolates beyond these haloes, and outside the observed masses the data hardly constrain it."}}
	}
	if populated := summary[populate.Results](r, "populate"); populated == nil || len(populated.Snapshots) == 0 {
		answer += " galaxynet populate finds the stellar masses at which a box is complete and the model valid."
	} else {
		t := &pageTable{Header: []string{"z", "Galaxies", "log stellar mass, complete and valid", "Haloes outside the model's range"}}
		for _, s := range populated.Snapshots {
			trusted := "none"
			if s.CompleteFrom < s.ValidTo {
				trusted = interval(s.CompleteFrom, s.ValidTo, 2)
			}
			t.add(fmt.Sprint(s.Redshift), fmt.Sprint(s.Galaxies), trusted, percent(float64(s.OutOfRange)/float64(max(s.Haloes, 1))))
		}
		answer += fmt.Sprintf(" The log stellar masses at which the populated box is complete and valid at z = %s are %s.",
			t.Rows[0][0], t.Rows[0][2])
		tables = append(tables, item{Table: t, Text: "The box that was populated. " +
			"Below this range it lacks haloes, and above it the model has met none."})
	}
	r.add(item{Text: answer, Grade: "plain"})
	for _, t := range tables {
		r.add(t)
	}
}

// reach says at which of the model's snapshots a cell constrains each quantity.
func (c *comparison) reach(d *network.Domain) string {
	var held, free []string
	for statistic := range obs.Statistics {
		quantity := statistic.Traits().Constrains
		var runs [][2]float64 // of snapshots without a gap
		inRun := false
		for _, s := range d.Snapshots {
			z := s.Redshift
			hasCell := slices.ContainsFunc(c.cells, func(own cell) bool { return own.Statistic == statistic && own.redshift == z })
			if hasCell && inRun {
				runs[len(runs)-1][1] = z
			} else if hasCell {
				runs = append(runs, [2]float64{z, z})
			}
			inRun = hasCell
		}
		if runs == nil {
			free = append(free, quantity)
		} else {
			held = append(held, quantity+" at z = "+describeRuns(runs))
		}
	}
	text := "Observations constrain " + strings.Join(held, "; ") + "."
	if free != nil {
		text += " None constrains " + strings.Join(free, ", or ") + "."
	}
	return text
}

func describeRuns(runs [][2]float64) string {
	var words []string
	for _, run := range runs {
		if run[0] == run[1] {
			words = append(words, fmt.Sprint(run[0]))
		} else {
			words = append(words, fmt.Sprintf("%g to %g", run[0], run[1]))
		}
	}
	return strings.Join(words, " and ")
}

func (r *report) learnt(c *comparison) *pageTable {
	t := &pageTable{Header: []string{"z", "Haloes", "log peak halo mass", "log stellar mass with an observed mass function"}}
	for _, s := range r.model.TrainedOn.Snapshots {
		masses, observed := "–", "none"
		for _, name := range []string{"Halo_mass", "Halo_mass_peak"} {
			if limits, found := s.Ranges[name]; found {
				masses = interval(float64(limits[0]), float64(limits[1]), 1)
			}
		}
		if c != nil && c.command == "fit" {
			if points, _ := overview.Curves(c.plain(), obs.SMF, s.Redshift); points.X != nil {
				observed = interval(slices.Min(points.X)-c.keys.DeltaMstar/2, slices.Max(points.X)+c.keys.DeltaMstar/2, 1)
			}
		}
		t.add(fmt.Sprint(s.Redshift), fmt.Sprint(s.Haloes), masses, observed)
	}
	return t
}
