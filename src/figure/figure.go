// Package figure draws a model against the observations.
package figure

import (
	"bytes"
	"fmt"
	"image/png"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"

	"galaxynet/src/loss"
	obs "galaxynet/src/observations"
)

// Comparison is what the figure shows.
type Comparison struct {
	Cells     *loss.Cells
	Model     []float64 // by cell
	History   []float64 // the best loss after each step of a search, if there was one
	Synthetic bool
}

const (
	panelWidth, panelHeight = 4.6 * vg.Inch, 3.7 * vg.Inch
	titleHeight             = 0.4 * vg.Inch
	mostColumns             = 3
	dotsPerInch             = 100
)

// PNG draws a panel for each statistic that has cells, and one for the history.
func (c Comparison) PNG() ([]byte, error) {
	var panels []*plot.Plot
	for statistic, n := range c.Cells.Count() {
		if n > 0 {
			panels = append(panels, c.panel(obs.Statistic(statistic)))
		}
	}
	if len(c.History) > 1 {
		panels = append(panels, historyPanel(c.History))
	}
	tiles := draw.Tiles{Cols: min(len(panels), mostColumns), Rows: (len(panels) + mostColumns - 1) / mostColumns, PadTop: titleHeight}
	tiles.PadX, tiles.PadY, tiles.PadLeft, tiles.PadRight, tiles.PadBottom = 14, 14, 8, 8, 8
	image := vgimg.NewWith(vgimg.UseDPI(dotsPerInch),
		vgimg.UseWH(vg.Length(max(2, tiles.Cols))*panelWidth, vg.Length(tiles.Rows)*panelHeight+titleHeight))
	canvas := draw.New(image)
	for i, panel := range panels {
		panel.Draw(tiles.At(canvas, i%tiles.Cols, i/tiles.Cols))
	}

	title := fmt.Sprintf("Model (lines) against observations (points): loss %.1f in %d cells", c.Cells.Score(c.Model).Total(), len(c.Cells.List))
	if c.Synthetic {
		title += ". SYNTHETIC HALOES"
	}
	canvas.FillText(text.Style{Color: black, Font: font.From(plot.DefaultFont, 14), XAlign: text.XCenter, YAlign: text.YTop, Handler: plot.DefaultTextHandler},
		vg.Point{X: canvas.Center().X, Y: canvas.Max.Y - 6}, title)
	var file bytes.Buffer
	err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&file, image.Image())
	return file.Bytes(), err
}
