// Package figure draws figures for a paper, each as PDF and PNG, with its numbers as CSV.
// Any text may hold _{subscripts} and ^{superscripts}, and a value that is not finite leaves a gap.
package figure

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
)

// Figure is a grid of panels. The names of their series make one legend above it.
type Figure struct {
	Title   string
	Panels  []Panel // row by row; one without a title or content leaves its place empty
	Columns int     // by default, one row
	// Width and Height are those of a panel, in inches. By default they suit the number of columns.
	Width, Height float64
	// Shared gives all panels the same ranges, and labels only the outer axes.
	Shared    bool
	Colours   *ColourScale // of the panels' densities
	Synthetic bool         // says so under the title
}

// Panel is one pair of axes.
type Panel struct {
	Title   string
	X, Y    Axis
	Density *Density
	Series  []Series // later ones lie on top
	// Gap says why there is nothing to show.
	Gap string
	// OwnLegend names this panel's series inside it, and not in the figure's legend.
	OwnLegend bool
}

// Axis spans the data, unless Min and Max differ.
type Axis struct {
	Label    string
	Min, Max float64
	Log      bool
	Names    []string // of the values 0, 1, 2 and so on, in place of numbers
	Bare     bool     // has ticks without numbers
	Hidden   bool

	length vg.Length // along which its numbers must fit side by side, or 0
}

// Kind is how a series is drawn.
type Kind int

// The kinds.
const (
	Line    Kind = iota
	Dashed       // a line
	Thin         // a line
	Points       // with error bars from Low to High, if those are given
	Rings        // open points
	Dots         // small points, for a background
	Band         // a translucent area from Low to High
	Bars         // from 0 to Y, of the series' Width
	Steps        // a histogram, whose X lists the edges and so is one longer than Y
	Upright      // dashed lines across the panel at each X
	Level        // dashed lines across the panel at each Y
	Labels       // Text, at each point
)

// Series is some points, and how they are drawn.
type Series struct {
	Name            string // in the legend; one without a name is left out of it
	Kind            Kind
	Colour          color.Color // by default black
	X, Y, Low, High []float64
	Width           float64
	Square          bool // points
	Text            []string
}

// Add appends a point.
func (s *Series) Add(x, y float64) { s.X, s.Y = append(s.X, x), append(s.Y, y) }

// AddRange appends a point with the ends of its error bar or band.
func (s *Series) AddRange(x, y, low, high float64) {
	s.Add(x, y)
	s.Low, s.High = append(s.Low, low), append(s.High, high)
}

// Drawn leaves out the series without points, which would be in the legend only.
func Drawn(all ...Series) []Series {
	return slices.DeleteFunc(all, func(s Series) bool { return s.X == nil })
}

// Curve is a line through a function.
func Curve(name string, colour color.Color, from, to float64, f func(x float64) float64) Series {
	const steps = 80
	s := Series{Name: name, Colour: colour}
	for i := range steps + 1 {
		x := from + (to-from)*float64(i)/steps
		s.Add(x, f(x))
	}
	return s
}

// Histogram counts the values in equal bins from low to high.
func Histogram(name string, colour color.Color, values []float64, low, high float64, bins int) Series {
	s := Series{Name: name, Kind: Steps, Colour: colour, Y: make([]float64, bins)}
	for i := range bins + 1 {
		s.X = append(s.X, low+(high-low)*float64(i)/float64(bins))
	}
	for _, value := range values {
		if low <= value && value <= high && low < high {
			s.Y[min(int((value-low)/(high-low)*float64(bins)), bins-1)]++
		}
	}
	return s
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// at is an element, or NaN beyond the end.
func at(values []float64, i int) float64 {
	if i < len(values) {
		return values[i]
	}
	return math.NaN()
}
