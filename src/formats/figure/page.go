package figure

import (
	"cmp"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Lengths on the page, in points.
const (
	margin    vg.Length = 6
	barWidth  vg.Length = 56 // of the colour bar, with its label
	panelGap  vg.Length = 5
	signWidth vg.Length = 18 // of a series' sign in the legend
	signGap   vg.Length = 4  // between that and its name
	entryGap  vg.Length = 10 // between two series in the legend
	leading   vg.Length = 12 // from one line of the legend to the next
)

// page is a figure whose defaults and ranges are filled in.
type page struct {
	Figure
	rows          int
	width, height vg.Length
	heading       string
	legend        [][]Series // by line
}

func (f Figure) layOut() page {
	f.Panels = slices.Clone(f.Panels)
	f.Columns = max(1, min(cmp.Or(f.Columns, len(f.Panels)), len(f.Panels)))
	f.Width = cmp.Or(f.Width, max(2, 5/float64(f.Columns), 3.9-0.4*float64(f.Columns)))
	f.Height = cmp.Or(f.Height, min(3.5, 0.95*f.Width))
	p := page{Figure: f, rows: (len(f.Panels) + f.Columns - 1) / f.Columns}
	p.setAxes()
	p.width = vg.Length(float64(f.Columns)*f.Width)*vg.Inch + 2*margin
	if f.Colours != nil {
		p.width += barWidth
	}
	p.heading = f.Title
	if f.Synthetic {
		p.heading += " (synthetic haloes)"
	}
	p.heading = wrap(p.heading, lettering(titleType), p.width-2*margin)
	p.fillLegend()
	p.height = vg.Length(float64(p.rows)*f.Height)*vg.Inch + p.headHeight() + 2*margin
	return p
}

func (p *page) headHeight() vg.Length {
	return lettering(titleType).Height(p.heading) + vg.Length(len(p.legend))*leading + margin
}

func (p *page) setAxes() {
	var x, y []float64
	if p.Shared {
		for _, panel := range p.Panels {
			ownX, ownY := panel.extent()
			x, y = append(x, ownX...), append(y, ownY...)
		}
	}
	for i := range p.Panels {
		const legendShare = 0.4 // of the range in x, which is added for a panel's own legend
		const labelWidth = 0.4  // inches of the panel that the y axis takes
		panel := &p.Panels[i]
		room := 0.0
		if !p.Shared {
			x, y = panel.extent()
		}
		if panel.OwnLegend {
			room = legendShare
		}
		panel.X.length = vg.Length(p.Width-labelWidth) * vg.Inch
		panel.X.span(x, room)
		panel.Y.span(y, 0)
		if below := i + p.Columns; p.Shared && below < len(p.Panels) && !p.Panels[below].absent() {
			panel.X.Label, panel.X.Bare = "", true
		}
		if p.Shared && i%p.Columns > 0 {
			panel.Y.Label, panel.Y.Bare = "", true
		}
	}
}

func entryWidth(entries ...Series) (width vg.Length) {
	for _, s := range entries {
		width += signWidth + lettering(smallType).Width(s.Name) + (signGap + entryGap)
	}
	return width
}

func (p *page) fillLegend() {
	seen := map[string]bool{"": true}
	for _, panel := range p.Panels {
		for _, s := range panel.Series {
			if panel.OwnLegend || seen[s.Name] {
				continue
			}
			seen[s.Name] = true
			if p.legend == nil || entryWidth(p.legend[len(p.legend)-1]...)+entryWidth(s) > p.width {
				p.legend = append(p.legend, nil)
			}
			p.legend[len(p.legend)-1] = append(p.legend[len(p.legend)-1], s)
		}
	}
}

func (p *page) drawHead(c draw.Canvas) {
	title, entry := lettering(titleType), lettering(smallType)
	title.XAlign, title.YAlign = text.XCenter, text.YTop
	entry.YAlign = text.YCenter
	c.FillText(title, vg.Point{X: c.Center().X, Y: c.Max.Y}, p.heading)
	y := c.Max.Y - title.Height(p.heading) - 2 - leading/2
	for _, line := range p.legend {
		x := c.Center().X - entryWidth(line...)/2 + entryGap/2
		for _, s := range line {
			sign := vg.Rectangle{Min: vg.Point{X: x, Y: y}, Max: vg.Point{X: x + signWidth, Y: y}}
			s.Thumbnail(&draw.Canvas{Canvas: c.Canvas, Rectangle: sign})
			c.FillText(entry, vg.Point{X: x + signWidth + signGap, Y: y}, s.Name)
			x += entryWidth(s)
		}
		y -= leading
	}
}

func (p *page) draw(surface vg.Canvas) {
	c := draw.Crop(draw.NewCanvas(surface, p.width, p.height), margin, -margin, margin, -margin)
	p.drawHead(c)
	c.Max.Y -= p.headHeight()
	plots := make([][]*plot.Plot, p.rows)
	for row := range plots {
		plots[row] = make([]*plot.Plot, p.Columns)
	}
	ofMeans := false
	for i, panel := range p.Panels {
		if !panel.absent() {
			plots[i/p.Columns][i%p.Columns] = panel.plot(p.Colours)
		}
		ofMeans = ofMeans || panel.Density != nil && panel.Density.Means != nil
	}
	if p.Colours != nil {
		bar := p.Colours.bar(ofMeans)
		bar.draw(bar.plot(p.Colours), draw.Crop(c, c.Size().X-barWidth+10, 0, 28, -14))
		c.Max.X -= barWidth
	}
	for row, canvases := range plot.Align(plots, draw.Tiles{Rows: p.rows, Cols: p.Columns, PadX: panelGap, PadY: panelGap}, c) {
		for column, canvas := range canvases {
			if panel := plots[row][column]; panel != nil {
				p.Panels[row*p.Columns+column].draw(panel, canvas)
			}
		}
	}
}
