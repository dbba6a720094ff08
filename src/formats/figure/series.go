package figure

import (
	"image/color"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

func (s Series) colour() color.Color {
	if s.Colour == nil {
		return Black
	}
	return s.Colour
}

func (s Series) pen() draw.LineStyle {
	switch s.Kind {
	case Line, Steps:
		return draw.LineStyle{Color: s.colour(), Width: 1.3}
	case Thin:
		return draw.LineStyle{Color: s.colour(), Width: 0.4}
	case Dashed, Upright, Level:
		return draw.LineStyle{Color: s.colour(), Width: 1, Dashes: []vg.Length{4, 2.5}}
	default:
		return draw.LineStyle{Color: s.colour(), Width: 0.7}
	}
}

func (s Series) glyph() draw.GlyphStyle {
	switch {
	case s.Square:
		return draw.GlyphStyle{Color: s.colour(), Radius: 2.2, Shape: draw.BoxGlyph{}}
	case s.Kind == Rings:
		return draw.GlyphStyle{Color: s.colour(), Radius: 3.2, Shape: draw.RingGlyph{}}
	case s.Kind == Dots:
		return draw.GlyphStyle{Color: s.colour(), Radius: 1.2, Shape: draw.CircleGlyph{}}
	}
	return draw.GlyphStyle{Color: s.colour(), Radius: 2, Shape: draw.CircleGlyph{}}
}

// frame places values on a canvas.
type frame struct {
	draw.Canvas
	plot *plot.Plot
}

// place is false for what an axis cannot show. Values far outside are brought nearer.
func (f frame) place(x, y float64) (point vg.Point, shown bool) {
	share := func(axis *plot.Axis, value float64) (float64, bool) {
		if _, log := axis.Scale.(plot.LogScale); !finite(value) || log && value <= 0 {
			return 0, false
		}
		const farthest = 1e3 // lengths of the axis
		return max(-farthest, min(axis.Norm(value), farthest)), true
	}
	across, hasX := share(&f.plot.X, x)
	up, hasY := share(&f.plot.Y, y)
	return vg.Point{X: f.X(across), Y: f.Y(up)}, hasX && hasY
}

// runs are the stretches of points between gaps, along each list of y.
func (f frame) runs(x []float64, ys ...[]float64) (runs [][][]vg.Point) {
	run := make([][]vg.Point, len(ys))
	for i := range len(x) + 1 {
		points := make([]vg.Point, len(ys))
		whole := true
		for k, y := range ys {
			point, shown := f.place(at(x, i), at(y, i))
			points[k] = point
			whole = whole && shown
		}
		if whole {
			for k, point := range points {
				run[k] = append(run[k], point)
			}
		} else if run[0] != nil {
			runs = append(runs, run)
			run = make([][]vg.Point, len(ys))
		}
	}
	return runs
}

func (f frame) stroke(pen draw.LineStyle, x, y []float64) {
	for _, run := range f.runs(x, y) {
		f.StrokeLines(pen, f.ClipLinesXY(run[0])...)
		if len(run[0]) == 1 { // a line of one point would not show
			f.DrawGlyph(draw.GlyphStyle{Color: pen.Color, Radius: 3, Shape: draw.CrossGlyph{}}, run[0][0])
		}
	}
}

func (f frame) fill(colour color.Color, x, low, high []float64) {
	for _, run := range f.runs(x, low, high) {
		slices.Reverse(run[1])
		f.FillPolygon(colour, f.ClipPolygonXY(slices.Concat(run...)))
	}
}

// Plot draws the series.
func (s Series) Plot(c draw.Canvas, p *plot.Plot) {
	f := frame{c, p}
	pair := func(a, b float64) []float64 { return []float64{a, b} }
	switch s.Kind {
	case Line, Dashed, Thin:
		f.stroke(s.pen(), s.X, s.Y)
	case Band:
		f.fill(translucent(s.colour()), s.X, s.Low, s.High)
	case Steps:
		var outline Series
		for i, y := range s.Y {
			outline.Add(at(s.X, i), y)
			outline.Add(at(s.X, i+1), y)
		}
		f.stroke(s.pen(), outline.X, outline.Y)
	case Level:
		for _, y := range s.Y {
			f.stroke(s.pen(), pair(p.X.Min, p.X.Max), pair(y, y))
		}
	default:
		for i, x := range s.X {
			y := at(s.Y, i)
			switch point, shown := f.place(x, y); {
			case s.Kind == Upright:
				f.stroke(s.pen(), pair(x, x), pair(p.Y.Min, p.Y.Max))
			case !shown:
			case s.Kind == Bars:
				f.fill(s.colour(), pair(x-s.Width/2, x+s.Width/2), pair(0, 0), pair(y, y))
			case s.Kind == Labels:
				style := lettering(smallType)
				style.Color = s.colour()
				style.XAlign, style.YAlign = text.XCenter, text.YCenter
				c.FillText(style, point, s.Text[i])
			default:
				if finite(at(s.Low, i) + at(s.High, i)) {
					f.stroke(s.pen(), pair(x, x), pair(max(s.Low[i], p.Y.Min), max(s.High[i], p.Y.Min)))
				}
				c.DrawGlyph(s.glyph(), point)
			}
		}
	}
}

// Thumbnail draws the series' sign in a legend.
func (s Series) Thumbnail(c *draw.Canvas) {
	middle := c.Center()
	const halfHeight = 3
	bottom, top := middle.Y-halfHeight, middle.Y+halfHeight
	box := []vg.Point{{X: c.Min.X, Y: bottom}, {X: c.Max.X, Y: bottom}, {X: c.Max.X, Y: top}, {X: c.Min.X, Y: top}}
	switch s.Kind {
	case Points, Rings, Dots:
		c.DrawGlyphNoClip(s.glyph(), middle)
	case Band:
		c.FillPolygon(translucent(s.colour()), box)
	case Bars:
		c.FillPolygon(s.colour(), box)
	default:
		c.StrokeLine2(s.pen(), c.Min.X, middle.Y, c.Max.X, middle.Y)
	}
}
