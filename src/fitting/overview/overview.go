// Package overview draws a model against the cells of the loss.
package overview

import (
	"fmt"
	"math"
	"slices"

	"galaxynet/src/fitting/loss"
	obs "galaxynet/src/fitting/observations"
	"galaxynet/src/formats/figure"
)

// Axes are those along which a statistic is drawn.
func Axes(statistic obs.Statistic) (x, y figure.Axis) {
	traits := statistic.Traits()
	x = map[obs.Axis]figure.Axis{
		obs.ByMass: {Label: figure.StellarMass}, obs.WholeBox: {Label: figure.Redshift}, obs.ByRadius: {Label: "r_{p} [Mpc]", Log: true},
	}[traits.Axis]
	return x, figure.Axis{Label: traits.Label, Log: traits.Scale == obs.Amplitude}
}

// Cell is one term of the loss. It is drawn at X, among the others of its Group.
type Cell struct {
	Statistic              obs.Statistic
	Group, X               float64
	Observed, Sigma, Model float64
}

// NewCell groups wp by mass, and the functions of mass by redshift.
func NewCell(statistic obs.Statistic, z, logMass, radius, observed, sigma, model float64) Cell {
	c := Cell{statistic, z, logMass, observed, sigma, model}
	switch statistic.Traits().Axis {
	case obs.ByRadius:
		c.Group, c.X = logMass, radius
	case obs.WholeBox:
		c.Group, c.X = 0, z
	}
	return c
}

// GroupName names a group of a statistic's cells.
func GroupName(statistic obs.Statistic, group float64) string {
	switch statistic.Traits().Axis {
	case obs.ByRadius:
		return MassName(group)
	case obs.WholeBox:
		return ""
	}
	return fmt.Sprint("z = ", group)
}

// MassName names a group of cells that share a log stellar mass.
func MassName(logMass float64) string { return fmt.Sprintf("log m_{∗} = %.1f", logMass) }

// Curves are the observations and the model in one group.
func Curves(cells []Cell, statistic obs.Statistic, group float64) (observed, model figure.Series) {
	observed.Kind = figure.Points
	for _, c := range cells {
		if c.Statistic == statistic && c.Group == group {
			observed.AddRange(c.X, c.Observed, c.Observed-c.Sigma, c.Observed+c.Sigma)
			model.Add(c.X, c.Model)
		}
	}
	return observed, model
}

// Groups lists those of some statistics, rising.
func Groups(cells []Cell, statistics ...obs.Statistic) (groups []float64) {
	for _, c := range cells {
		if slices.Contains(statistics, c.Statistic) {
			groups = append(groups, c.Group)
		}
	}
	slices.Sort(groups)
	return slices.Compact(groups)
}

// mostLegendLines fit in a panel.
const mostLegendLines = 16

// Draw has a panel for each statistic that has cells, and then any others.
func Draw(cells []Cell, others ...figure.Panel) figure.Figure {
	var score loss.Score
	for _, c := range cells {
		score[c.Statistic] += math.Pow((c.Observed-c.Model)/c.Sigma, 2)
	}
	f := figure.Figure{Columns: 3, Width: 3.7, Height: 3}
	f.Title = fmt.Sprintf("Model (lines) against observations (points): loss %.1f in %d cells", score.Total(), len(cells))
	for statistic := range obs.Statistics {
		traits, ranked := statistic.Traits(), Groups(cells, statistic)
		if traits.Axis == obs.ByMass { // so that a redshift has one colour in all panels
			ranked = Groups(cells, obs.Along(obs.ByMass)...)
		}
		panel := figure.Panel{Title: fmt.Sprintf("%s (loss %.1f)", traits.Title, score[statistic]), OwnLegend: traits.Axis != obs.WholeBox}
		panel.X, panel.Y = Axes(statistic)
		groups := Groups(cells, statistic)
		for i, group := range groups {
			observed, model := Curves(cells, statistic, group)
			model.Name = GroupName(statistic, group)
			if model.Name != "" {
				model.Colour = figure.Ranked(slices.Index(ranked, group), len(ranked))
			}
			observed.Colour = model.Colour
			if i%(1+(len(groups)-1)/mostLegendLines) != 0 {
				model.Name = ""
			}
			panel.Series = append(panel.Series, model, observed)
		}
		if panel.Series != nil {
			f.Panels = append(f.Panels, panel)
		}
	}
	f.Panels = append(f.Panels, others...)
	return f
}

// Comparison is a model against the observations, as a fit ends.
type Comparison struct {
	Cells     *loss.Cells
	Model     []float64 // by cell
	History   []float64 // the best loss after each step of a search, if there was one
	Synthetic bool
}

// PNG is the figure of Draw with the history, at a resolution for the screen.
func (c Comparison) PNG() ([]byte, error) {
	var cells []Cell
	for i, cell := range c.Cells.List {
		if cell.Statistic.Traits().Axis == obs.ByMass {
			cell.LogMass = cell.MeanMass()
		}
		cells = append(cells, NewCell(cell.Statistic, cell.Redshift, cell.LogMass, cell.Radius, cell.Observed, cell.Sigma, c.Model[i]))
	}
	var others []figure.Panel
	if history := (figure.Series{Y: c.History}); len(c.History) > 1 {
		for step := range c.History {
			history.X = append(history.X, float64(step+1))
		}
		others = []figure.Panel{{Title: "Search", X: figure.Axis{Label: "Step"},
			Y: figure.Axis{Label: "Best loss", Log: true}, Series: []figure.Series{history}}}
	}
	f := Draw(cells, others...)
	f.Synthetic = c.Synthetic
	return f.ScreenPNG()
}
