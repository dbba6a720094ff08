package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"galaxynet/src/fitting/loss"
	obs "galaxynet/src/fitting/observations"
	"galaxynet/src/fitting/overview"
	"galaxynet/src/fitting/verdict"
	"galaxynet/src/galaxies/published"
)

const (
	mostMisses = 10
	noFit      = "This folder holds no fit to observations."
)

// answers opens the page with what a user asks first.
func (r *report) answers(c *comparison) {
	if c == nil && r.model == nil && r.leftOut["fit"] == "" {
		r.Verdict = noFit
		return
	}
	r.begin("Did the fit work?")
	if reason := r.leftOut["fit"]; c == nil && reason != "" {
		r.Verdict = fmt.Sprintf("No verdict. The results of fit are left out, because %s. "+
			"Run galaxynet fit, or score the model with galaxynet loss.", reason)
		r.add(item{Text: r.Verdict, Grade: "poor"})
	} else if c == nil {
		r.Verdict = noFit + " Run galaxynet fit, or score a model with galaxynet loss."
		r.add(item{Text: r.Verdict})
	} else {
		r.verdict(c)
		r.begin("Where does it miss?")
		r.misses(c)
	}
	r.begin("Over what range can it be trusted?")
	r.ranges(c)

	// The answers fit on one screen, and their tables and figures follow.
	details := &section{Title: "The answers in detail"}
	for _, s := range r.Sections {
		details.Items = append(details.Items, s.Items[1:]...)
		s.Items = s.Items[:1]
	}
	r.Sections = append(r.Sections, details)
}

func (r *report) verdict(c *comparison) {
	t := c.lossTable()
	v := c.judge()
	grade := [...]string{verdict.Yes: "good", verdict.Partly: "fair", verdict.No: "poor"}[v.Grade]
	r.Verdict = v.String()
	if c.command == "loss" {
		r.Verdict = fmt.Sprintf("There was no fit, but the agreement of what galaxynet loss scored is %s. %s", grade, v.Reasons())
	}
	r.add(item{Text: r.Verdict, Grade: grade})
	if c.command == "fit" && c.HeldOut == nil {
		r.add(item{Text: "The loss is of the cells that the network was fitted to. " +
			"To see how well it predicts others, fit with CrossValidation=5."})
	}
	r.add(item{Table: t, Text: fmt.Sprintf("The paper had %d cells, of other haloes and in other bins, so compare per cell: "+
		"it reached %.2f. A fit has worked up to %g per cell, and partly up to %d, unless one statistic misses on its own.",
		published.Cells, published.Loss[total]/published.Cells, verdict.GoodLoss, verdict.FairLoss)})
	r.draw(c.command, "overview", "", "All statistics at a glance. Cells are drawn at the centres of their bins.", overview.Draw(c.plain()))
}

func (c *comparison) lossTable() *pageTable {
	t := &pageTable{Header: []string{
		"Statistic", "Cells", "Loss", "Per cell", "At the start", "Held out", cmp.Or(c.scored, "Labels"), "Paper's fit", "Paper's EMERGE",
	}}
	add := func(title, name string) {
		loss, n := c.loss(name, modelOf)
		scored, _ := c.loss(name, func(own cell) float64 { return own.others[ofScored] })
		if n > 0 {
			t.add(title, strconv.Itoa(n), fixed(loss, 1), fixed(loss/float64(n), 2),
				fixed(c.Start.of(name), 1), fixed(c.HeldOut.of(name), 1), fixed(scored, 1),
				fixed(cmp.Or(published.Loss[name], nan), 0), fixed(cmp.Or(published.EmergeLoss[name], nan), 0))
		}
	}
	for s := range obs.Statistics {
		add(s.Traits().Title, s.String())
	}
	add("Total", total)
	return t
}

func (c *comparison) judge() verdict.Verdict {
	var cells []verdict.Cell
	for _, own := range c.cells {
		cells = append(cells, verdict.Cell{
			Statistic: own.Statistic, Redshift: own.redshift, LogMass: own.logMass,
			Observed: own.Observed, Sigma: own.Sigma, Model: own.Model,
		})
	}
	var heldOut *loss.Score
	if c.HeldOut != nil {
		heldOut = new(loss.Score)
		for s := range obs.Statistics {
			if c.HeldOut[s.String()] != "" {
				heldOut[s] = c.HeldOut.of(s.String())
			}
		}
	}
	return verdict.Judge(cells, heldOut, obs.Given(c.keys.Observations))
}

func (r *report) misses(c *comparison) {
	worst := slices.DeleteFunc(slices.Clone(c.cells), func(own cell) bool { return math.Abs(own.pull()) <= 2 })
	slices.SortStableFunc(worst, func(a, b cell) int { return cmp.Compare(math.Abs(b.pull()), math.Abs(a.pull())) })
	far := 0
	t := &pageTable{Header: []string{"Statistic", "z", "log stellar mass", "rp [Mpc]", "Observed", "Model", "Miss"}}
	for i, own := range worst {
		if !(math.Abs(own.pull()) <= 3) {
			far++
		}
		if i < mostMisses {
			t.add(own.Statistic.Traits().Title, fmt.Sprint(own.redshift), fixed(own.logMass, 1),
				fixed(own.radius, 3), withError(own.Observed, own.Sigma), fixed(own.Model, decimalsOf(own.Sigma)), own.miss())
		}
	}
	text := fmt.Sprintf("Of %d cells, %d miss by more than 2σ and %d by more than 3σ. Chance alone would give %.1f and %.1f.",
		len(c.cells), len(worst), far, 0.0455*float64(len(c.cells)), 0.0027*float64(len(c.cells)))
	if len(worst) == 0 {
		r.add(item{Text: text, Grade: "plain"})
		return
	}
	r.add(item{Text: fmt.Sprintf("%s The worst is %s: %s.", text, worst[0].place(), t.Rows[0][len(t.Header)-1]), Grade: "plain"})
	r.add(item{Table: t, Text: "The worst cells. Mass functions and rates are logarithms, in the units of the figures."})
}

func (c cell) miss() string {
	if c.pull() > 0 {
		return fixed(c.pull(), 1) + "σ too high"
	}
	return fixed(-c.pull(), 1) + "σ too low"
}

func (c cell) place() string {
	title := c.Statistic.Traits().Title
	text := fmt.Sprintf("the %s%s at z = %g", strings.ToLower(title[:1]), title[1:], c.redshift)
	if !math.IsNaN(c.logMass) {
		text += ", log stellar mass " + fixed(c.logMass, 1)
	}
	if !math.IsNaN(c.radius) {
		text += fmt.Sprintf(", rp = %.2g Mpc", c.radius)
	}
	return text
}
