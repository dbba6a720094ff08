package figure

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"galaxynet/src/fitting/loss"
	obs "galaxynet/src/fitting/observations"
)

// Labels of axes that several figures have.
const (
	StellarMass = "log m_{∗} [M_{☉}]"
	PeakMass    = "log M_{peak} [M_{☉}]"
	Redshift    = "Redshift z"
)

// Statistics names each kind of observation, and its axes.
var Statistics = [obs.Statistics]struct {
	Title string
	X, Y  Axis
}{
	obs.SMF:   {"Stellar mass function", Axis{Label: StellarMass}, Axis{Label: "log Φ [Mpc^{−3} dex^{−1}]"}},
	obs.FQ:    {"Quenched fraction", Axis{Label: StellarMass}, Axis{Label: "Quenched fraction"}},
	obs.SSFR:  {"Specific SFR", Axis{Label: StellarMass}, Axis{Label: "log sSFR [yr^{−1}]"}},
	obs.CSFRD: {"Cosmic SFR density", Axis{Label: Redshift}, Axis{Label: "log ρ_{SFR} [M_{☉} yr^{−1} Mpc^{−3}]"}},
	obs.WP:    {"Projected correlation", Axis{Label: "r_{p} [Mpc]", Log: true}, Axis{Label: "w_{p} [Mpc]", Log: true}},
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
	switch statistic {
	case obs.WP:
		c.Group, c.X = logMass, radius
	case obs.CSFRD:
		c.Group, c.X = 0, z
	}
	return c
}

// GroupName names a group of a statistic's cells.
func GroupName(statistic obs.Statistic, group float64) string {
	switch statistic {
	case obs.WP:
		return fmt.Sprintf("log m_{∗} = %.1f", group)
	case obs.CSFRD:
		return ""
	}
	return fmt.Sprint("z = ", group)
}

// Curves are the observations and the model in one group.
func Curves(cells []Cell, statistic obs.Statistic, group float64) (observed, model Series) {
	observed.Kind = Points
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

// Overview has a panel for each statistic that has cells, and then any others.
func Overview(cells []Cell, others ...Panel) Figure {
	var score loss.Score
	for _, c := range cells {
		score[c.Statistic] += math.Pow((c.Observed-c.Model)/c.Sigma, 2)
	}
	f := Figure{Columns: 3, Width: 3.7, Height: 3}
	f.Title = fmt.Sprintf("Model (lines) against observations (points): loss %.1f in %d cells", score.Total(), len(cells))
	for statistic := range obs.Statistics {
		l, ranked := Statistics[statistic], Groups(cells, obs.SMF, obs.FQ, obs.SSFR)
		if statistic >= obs.CSFRD {
			ranked = Groups(cells, statistic)
		}
		panel := Panel{Title: fmt.Sprintf("%s (loss %.1f)", l.Title, score[statistic]), X: l.X, Y: l.Y, OwnLegend: statistic != obs.CSFRD}
		groups := Groups(cells, statistic)
		for i, group := range groups {
			observed, model := Curves(cells, statistic, group)
			if model.Name = GroupName(statistic, group); model.Name != "" {
				model.Colour = Ranked(slices.Index(ranked, group), len(ranked))
			}
			if observed.Colour = model.Colour; i%(1+(len(groups)-1)/mostLegendLines) != 0 {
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

// PNG is the Overview with the history, at a resolution for the screen.
func (c Comparison) PNG() ([]byte, error) {
	var cells []Cell
	for i, cell := range c.Cells.List {
		if cell.Statistic < obs.CSFRD {
			cell.LogMass = cell.MeanMass()
		}
		cells = append(cells, NewCell(cell.Statistic, cell.Redshift, cell.LogMass, cell.Radius, cell.Observed, cell.Sigma, c.Model[i]))
	}
	var others []Panel
	if history := (Series{Y: c.History}); len(c.History) > 1 {
		for step := range c.History {
			history.X = append(history.X, float64(step+1))
		}
		others = []Panel{{Title: "Search", X: Axis{Label: "Step"}, Y: Axis{Label: "Best loss", Log: true}, Series: []Series{history}}}
	}
	f := Overview(cells, others...)
	f.Synthetic = c.Synthetic
	return f.raster(120)
}

// FiveRedshifts chooses those nearest to the paper's columns, if there are more than five.
func FiveRedshifts(all []float64) (chosen []float64) {
	if len(all) <= 5 {
		return all
	}
	for _, z := range []float64{0.1, 0.5, 1, 2, 4} {
		chosen = append(chosen, slices.MinFunc(all, func(a, b float64) int { return cmp.Compare(math.Abs(a-z), math.Abs(b-z)) }))
	}
	return slices.Compact(chosen)
}
