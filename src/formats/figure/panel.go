package figure

import (
	"fmt"
	"image/color"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

func (p Panel) absent() bool { return p.Title+p.Gap == "" && p.Series == nil && p.Density == nil }

// extent lists the values that the axes should span.
func (p Panel) extent() (x, y []float64) {
	for _, s := range p.Series {
		if s.Kind == Dots && len(p.Series) > 1 {
			continue
		}
		x = append(x, s.X...)
		y = slices.Concat(y, s.Y, s.Low, s.High)
		if s.Kind == Bars || s.Kind == Steps {
			y = append(y, 0)
		}
	}
	if d := p.Density; d != nil {
		for cell, count := range d.Counts {
			if count > 0 {
				column, row := float64(cell%d.X.Count), float64(cell/d.X.Count)
				x, y = append(x, d.X.At(column), d.X.At(column+1)), append(y, d.Y.At(row), d.Y.At(row+1))
			}
		}
	}
	return x, y
}

// span sets a range that was not given, with a margin and with some more room at the top.
func (a *Axis) span(values []float64, room float64) {
	if a.Min < a.Max && finite(a.Max-a.Min) && (!a.Log || a.Min > 0) {
		return
	}
	low, high := math.Inf(1), math.Inf(-1)
	for _, value := range values {
		limit := 1e100
		if a.Log {
			value = math.Log10(value)
			limit = 100
		}
		if math.Abs(value) < limit {
			low, high = min(low, value), max(high, value)
		}
	}
	margin := (high - low) / 20
	switch {
	case a.Names != nil:
		low, high = 0, float64(len(a.Names)-1)
		margin = 0.6
	case low > high:
		low, high = 0, 1
		margin = 0
	case margin < 1e-9*max(1e-90, math.Abs(high)):
		margin = max(0.1, math.Abs(high)/20)
	}
	a.Min, a.Max = low-margin, high+margin+room*(high-low)
	if a.Log {
		a.Min, a.Max = math.Pow(10, a.Min), math.Pow(10, a.Max)
	}
}

// Ticks marks round numbers, about four of them.
func (a Axis) Ticks(low, high float64) (ticks []plot.Tick) {
	add := func(value float64, label string) {
		if a.Bare {
			label = ""
		}
		if slack := 1e-9 * math.Abs(value); low-slack <= value && value <= high+slack {
			ticks = append(ticks, plot.Tick{Value: value, Label: label})
		}
	}
	number := func(x float64) string { return strings.ReplaceAll(strconv.FormatFloat(x+0, 'g', 10, 64), "-", "−") }
	switch decades := math.Log10(high) - math.Log10(low); {
	case a.Hidden:
	case a.Names != nil:
		for i, name := range a.Names {
			add(float64(i), name)
		}
	case a.Log && decades > 0.7:
		for power := math.Floor(math.Log10(low)); power <= math.Log10(high); power++ {
			for digit := 1.0; digit < 10; digit++ {
				value := digit * math.Pow(10, power)
				label := ""
				if decades < 2 && (digit <= 2 || digit == 5) {
					label = number(value)
				} else if digit == 1 && int(power)%int(1+decades/6) == 0 {
					label = fmt.Sprintf("10^{%s}", number(power))
				}
				if digit == 1 || decades < 8 {
					add(value, label)
				}
			}
		}
	default:
		// The step between numbers is 1, 2 or 5 times a power of ten, and there is a tick at every half step.
		const fewestSteps, mostTicks = 2.4, 16
		widest := (high - low) / fewestSteps
		unit := math.Pow(10, math.Floor(math.Log10(widest)))
		step := unit * []float64{1, 1, 2, 2, 2, 5, 5, 5, 5, 5, 5}[int(widest/unit)]
		for i := range mostTicks {
			half := math.Floor(2*low/step) + float64(i)
			label := ""
			if math.Mod(half, 2) == 0 {
				label = number(half * step / 2)
			}
			add(half*step/2, label)
		}
		a.thin(ticks, step/(high-low))
	}
	return ticks
}

// thin takes off every second number, if they would touch at a share of the axis apart.
func (a Axis) thin(ticks []plot.Tick, share float64) {
	tooWide := func(tick plot.Tick) bool { return lettering(smallType).Width(tick.Label)+4 > vg.Length(share)*a.length }
	first := slices.IndexFunc(ticks, func(tick plot.Tick) bool { return tick.Label != "" })
	if a.length > 0 && first >= 0 && slices.ContainsFunc(ticks, tooWide) {
		const ticksPerNumber = 2
		for i := first + ticksPerNumber; i < len(ticks); i += 2 * ticksPerNumber {
			ticks[i].Label = ""
		}
	}
}

func (a Axis) apply(axis *plot.Axis) {
	axis.Min, axis.Max = a.Min, a.Max
	axis.Padding = 0
	axis.Width = 0
	axis.Tick.Width = 0.6
	axis.Tick.Length = 4
	axis.Tick.Marker = a
	axis.Label.Padding = 4
	if a.Label != "" {
		axis.Label.Text = " " // room for the label
	}
	restyle(&axis.Label.TextStyle, ordinaryType)
	restyle(&axis.Tick.Label, smallType)
	axis.Color = color.Transparent // the box takes its place
	if a.Log {
		axis.Scale = plot.LogScale{}
	}
}

// plot needs the ranges to be set.
func (p Panel) plot(colours *ColourScale) *plot.Plot {
	made := plot.New()
	made.BackgroundColor = nil
	if p.Title != "" {
		made.Title.Text = " " // room for the title
		made.Title.Padding = 3
	}
	restyle(&made.Title.TextStyle, ordinaryType)
	restyle(&made.Legend.TextStyle, smallType)
	made.Legend.Top = true
	made.Legend.ThumbnailWidth = 12
	made.Legend.XOffs, made.Legend.YOffs = -4, -4
	p.X.apply(&made.X)
	p.Y.apply(&made.Y)
	if p.Density != nil {
		made.Add(shading{p.Density, colours})
	}
	for _, s := range p.Series {
		made.Add(s)
		if p.OwnLegend && s.Name != "" {
			made.Legend.Add(s.Name, s)
		}
	}
	return made
}

// draw draws the panel's plot and a box around its data, and centres the words on that, as gonum would not.
func (p Panel) draw(made *plot.Plot, outer draw.Canvas) {
	made.Draw(outer)
	c := made.DataCanvas(outer)
	if !p.X.Hidden || !p.Y.Hidden {
		c.SetLineStyle(draw.LineStyle{Color: Black, Width: 0.7})
		c.Stroke(c.Path())
	}
	title, style := lettering(ordinaryType), lettering(smallType)
	title.XAlign = text.XCenter
	c.FillText(title, vg.Point{X: c.Center().X, Y: c.Max.Y + 2}, p.Title)
	c.FillText(title, vg.Point{X: c.Center().X, Y: outer.Min.Y}, p.X.Label)
	title.Rotation = math.Pi / 2
	title.YAlign = text.YTop
	c.FillText(title, vg.Point{X: outer.Min.X, Y: c.Center().Y}, p.Y.Label)
	style.Color = Grey
	style.XAlign, style.YAlign = text.XCenter, text.YTop
	const inset = 5
	if words := wrap(p.Gap, style, c.Size().X-2*inset); words != "" {
		top := vg.Point{X: c.Center().X, Y: c.Max.Y - inset}
		box := style.Rectangle(words)
		c.SetColor(color.NRGBA{255, 255, 255, 200})
		c.Fill(vg.Rectangle{Min: box.Min.Add(top), Max: box.Max.Add(top)}.Path())
		c.FillText(style, top, words)
	}
}
