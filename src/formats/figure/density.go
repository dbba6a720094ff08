package figure

import (
	"image"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Bins divide a range into parts of equal width.
type Bins struct {
	Low, High float64
	Count     int
}

// Index is the bin that holds a value, or -1.
func (b Bins) Index(x float64) int {
	if !(b.Low <= x && x < b.High) {
		return -1
	}
	return min(int((x-b.Low)/(b.High-b.Low)*float64(b.Count)), b.Count-1)
}

// At is the value at a place that is counted in bins.
func (b Bins) At(place float64) float64 { return b.Low + (b.High-b.Low)*place/float64(b.Count) }

// Centre is the middle of a bin.
func (b Bins) Centre(bin int) float64 { return b.At(float64(bin) + 0.5) }

// Density is a histogram in two dimensions, for linear axes.
type Density struct {
	X, Y   Bins
	Counts []float64 // a row of X for each Y
	// Means, if given, are those of a third quantity in each cell. They then choose the colour,
	// and the counts its strength.
	Means []float64
	// Linear shades by the counts, and not by their logarithm.
	Linear bool
}

// NewDensity returns an empty one.
func NewDensity(x, y Bins) *Density {
	return &Density{X: x, Y: y, Counts: make([]float64, x.Count*y.Count)}
}

// Add counts a point.
func (d *Density) Add(x, y float64) {
	if column, row := d.X.Index(x), d.Y.Index(y); column >= 0 && row >= 0 {
		d.Counts[row*d.X.Count+column]++
	}
}

// ColourScale is the bar beside the panels: for the densities' means, or for their log counts if
// they have none. Without one, each density is shaded up to its own highest count.
type ColourScale struct {
	Label    string
	Min, Max float64
}

// shading draws a density.
type shading struct {
	*Density
	scale *ColourScale
}

// Plot leaves out cells that do not lie wholly within the axes.
func (s shading) Plot(c draw.Canvas, p *plot.Plot) {
	const pixels = 6      // along a cell, so that viewers do not blur it
	const rounding = 1e-6 // of a cell
	inside := func(b Bins, axis plot.Axis) (from, to int) {
		place := func(x float64) float64 { return (x - b.Low) / (b.High - b.Low) * float64(b.Count) }
		return max(0, int(math.Ceil(place(axis.Min)-rounding))), min(b.Count, int(math.Floor(place(axis.Max)+rounding)))
	}
	left, right := inside(s.X, p.X)
	bottom, top := inside(s.Y, p.Y)
	if left >= right || bottom >= top {
		return
	}
	picture := image.NewRGBA(image.Rect(0, 0, pixels*(right-left), pixels*(top-bottom)))
	most := slices.Max(s.Counts)
	for row := bottom; row < top; row++ {
		for column := left; column < right; column++ {
			colour := s.colour(row*s.X.Count+column, most)
			for pixel := range pixels * pixels {
				picture.SetRGBA((column-left)*pixels+pixel%pixels, (top-1-row)*pixels+pixel/pixels, colour)
			}
		}
	}
	x, y := p.Transforms(&c)
	corner := func(column, row int) vg.Point {
		return vg.Point{X: x(s.X.At(float64(column))), Y: y(s.Y.At(float64(row)))}
	}
	c.DrawImage(vg.Rectangle{Min: corner(left, bottom), Max: corner(right, top)}, picture)
}

func (s shading) colour(cell int, most float64) color.RGBA {
	const faintest = 0.25 // share of its colour that a cell with a mean always has
	white := color.RGBA{255, 255, 255, 255}
	count := s.Counts[cell]
	strength := math.Log1p(count) / math.Log1p(most)
	switch {
	case !(count > 0) || s.Means != nil && !finite(s.Means[cell]):
		return white
	case s.Linear:
		return blend(blues, count/most)
	case s.scale == nil:
		return blend(blues, strength)
	case s.Means == nil:
		return blend(blues, s.scale.share(math.Log10(count)))
	}
	return mix(white, blend(plasma, s.scale.share(s.Means[cell])), min(1, faintest+strength))
}

func (s *ColourScale) share(value float64) float64 { return (value - s.Min) / max(s.Max-s.Min, 1e-300) }

// bar is the panel that explains the colours.
func (s *ColourScale) bar(ofMeans bool) Panel {
	const shades = 64
	d := NewDensity(Bins{0, 1, 1}, Bins{s.Min, s.Max, shades})
	for i := range shades {
		value := d.Y.Centre(i)
		if ofMeans {
			d.Counts[i] = 1
			d.Means = append(d.Means, value)
		} else {
			d.Counts[i] = math.Pow(10, value)
		}
	}
	return Panel{X: Axis{Max: 1, Hidden: true}, Y: Axis{Label: s.Label, Min: s.Min, Max: s.Max}, Density: d}
}
