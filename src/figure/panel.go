package figure

import (
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"

	obs "galaxynet/src/observations"
)

var black = color.Black

// palette runs from violet to red through colours that the colour-blind can tell apart: Paul
// Tol's discrete rainbow of ten.
var palette = []color.RGBA{
	{0x88, 0x2e, 0x72, 255}, {0x19, 0x65, 0xb0, 255}, {0x7b, 0xaf, 0xde, 255}, {0x4e, 0xb2, 0x65, 255}, {0xa5, 0xc4, 0x7f, 255},
	{0xdd, 0xcc, 0x3a, 255}, {0xf4, 0xa7, 0x36, 255}, {0xe8, 0x60, 0x1c, 255}, {0xdc, 0x05, 0x0c, 255}, {0x72, 0x19, 0x0e, 255},
}

const massLabel = "log stellar mass [Msun]"

var labels = [obs.Statistics]struct{ title, x, y string }{
	obs.SMF:   {"Stellar mass function", massLabel, "log Φ [1/Mpc³/dex]"},
	obs.FQ:    {"Quenched fraction", massLabel, "fraction"},
	obs.SSFR:  {"Specific star formation rate", massLabel, "log sSFR [1/yr]"},
	obs.CSFRD: {"Cosmic star formation rate density", "redshift", "log density [Msun/yr/Mpc³]"},
	obs.WP:    {"Projected correlation function", "log rp [Mpc]", "log wp [Mpc]"},
}

// series is the cells of one redshift or sample.
type series struct {
	name   string
	colour color.Color
	plotter.XYs
	plotter.YErrors
	model plotter.XYs
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// add leaves out what cannot be drawn, such as the log of a negative wp.
func (s *series) add(x, observed, low, high, model float64) {
	if finite(observed) {
		s.XYs = append(s.XYs, plotter.XY{X: x, Y: observed})
		s.YErrors = append(s.YErrors, struct{ Low, High float64 }{observed - low, high - observed})
	}
	if finite(model) {
		s.model = append(s.model, plotter.XY{X: x, Y: model})
	}
}

func (c Comparison) series(statistic obs.Statistic) (all []*series) {
	var redshifts, samples []float64
	for _, cell := range c.Cells.List {
		redshifts = append(redshifts, cell.Redshift)
		if cell.Statistic == obs.WP {
			samples = append(samples, cell.LogMass)
		}
	}
	colourOf := func(values []float64, value float64) color.Color {
		distinct := slices.Compact(slices.Sorted(slices.Values(values)))
		return palette[slices.Index(distinct, value)*(len(palette)-1)/max(1, len(distinct)-1)]
	}
	named := func(name string, colour color.Color) *series {
		if len(all) == 0 || all[len(all)-1].name != name {
			all = append(all, &series{name: name, colour: colour})
		}
		return all[len(all)-1]
	}
	for i, cell := range c.Cells.List {
		low, high := cell.Observed-cell.Sigma, cell.Observed+cell.Sigma
		switch {
		case cell.Statistic != statistic:
		case statistic == obs.WP:
			named(fmt.Sprintf("log m = %.1f", cell.LogMass), colourOf(samples, cell.LogMass)).add(math.Log10(cell.Radius),
				math.Log10(cell.Observed), math.Log10(max(low, cell.Observed/10)), math.Log10(high), math.Log10(c.Model[i]))
		case statistic == obs.CSFRD:
			named("", black).add(cell.Redshift, cell.Observed, low, high, c.Model[i])
		default:
			named(fmt.Sprint("z = ", cell.Redshift), colourOf(redshifts, cell.Redshift)).add(cell.MeanMass(), cell.Observed, low, high, c.Model[i])
		}
	}
	return all
}

func newPanel(title, x, y string) *plot.Plot {
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text, p.BackgroundColor = title, x, y, nil
	p.Legend.TextStyle.Font.Size, p.Legend.ThumbnailWidth, p.Legend.Top = 9, 12, true
	return p
}

func line(points plotter.XYs, colour color.Color) *plotter.Line {
	return &plotter.Line{XYs: points, LineStyle: draw.LineStyle{Color: colour, Width: 1.4}}
}

func (c Comparison) panel(statistic obs.Statistic) *plot.Plot {
	l := labels[statistic]
	p := newPanel(fmt.Sprintf("%s (loss %.1f)", l.title, c.Cells.Score(c.Model)[statistic]), l.x, l.y)
	for _, s := range c.series(statistic) {
		model := line(s.model, s.colour)
		p.Add(model, &plotter.YErrorBars{XYs: s.XYs, YErrors: s.YErrors, LineStyle: draw.LineStyle{Color: s.colour, Width: 0.7}},
			&plotter.Scatter{XYs: s.XYs, GlyphStyle: draw.GlyphStyle{Color: s.colour, Radius: 2.2, Shape: draw.CircleGlyph{}}})
		if len(s.model) == 1 { // a line of one point would not show
			p.Add(&plotter.Scatter{XYs: s.model, GlyphStyle: draw.GlyphStyle{Color: s.colour, Radius: 3, Shape: draw.CrossGlyph{}}})
		}
		if s.name != "" {
			p.Legend.Add(s.name, model)
		}
	}
	if statistic != obs.CSFRD {
		p.X.Max += 0.22 * (p.X.Max - p.X.Min) // room for the legend
	}
	return p
}

func historyPanel(history []float64) *plot.Plot {
	var points plotter.XYs
	for step, least := range history {
		points = append(points, plotter.XY{X: float64(step + 1), Y: least})
	}
	p := newPanel("Search", "step", "best loss")
	p.Add(line(points, black))
	p.Y.Min = 0
	return p
}
