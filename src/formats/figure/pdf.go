package figure

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
	"strings"
	"time"

	"codeberg.org/go-fonts/dejavu/dejavusans"
	"codeberg.org/go-pdf/fpdf"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// pdfCanvas stands in for gonum's, which can set only Western European letters.
type pdfCanvas struct {
	*fpdf.Fpdf
	height vg.Length
	images int
}

// PDF has the figure's lines and text as such, with the font embedded.
func (f Figure) PDF() ([]byte, error) {
	p := f.layOut()
	size := fpdf.SizeType{Wd: p.width.Points(), Ht: p.height.Points()}
	c := &pdfCanvas{Fpdf: fpdf.NewCustom(&fpdf.InitType{UnitStr: "pt", Size: size}), height: p.height}
	c.SetCatalogSort(true) // with a fixed date, this keeps the file the same, but for the order of its pictures
	c.SetCreationDate(time.Unix(0, 0).UTC())
	c.SetModificationDate(time.Unix(0, 0).UTC())
	c.AddUTF8FontFromBytes("DejaVu", "", bytes.Clone(dejavusans.TTF)) // a copy, because fpdf writes to it
	c.AddPage()
	c.SetFont("DejaVu", "", ordinaryType.Points())
	c.emit("0 J 1 j") // flat ends, round corners
	p.draw(c)
	var file bytes.Buffer
	err := c.Output(&file)
	return file.Bytes(), err
}

func (c *pdfCanvas) emit(operator string, operands ...float64) {
	var line []byte
	for _, operand := range operands {
		line = fmt.Appendf(line, "%.3f ", operand)
	}
	c.RawWriteStr(string(line) + operator)
}

func (c *pdfCanvas) Push()                    { c.emit("q") }
func (c *pdfCanvas) Pop()                     { c.emit("Q") }
func (c *pdfCanvas) Translate(by vg.Point)    { c.emit("cm", 1, 0, 0, 1, by.X.Points(), by.Y.Points()) }
func (c *pdfCanvas) Scale(x, y float64)       { c.emit("cm", x, 0, 0, y, 0, 0) }
func (c *pdfCanvas) SetLineWidth(w vg.Length) { c.emit("w", w.Points()) }
func (c *pdfCanvas) Stroke(path vg.Path)      { c.trace(path, "S") }
func (c *pdfCanvas) Fill(path vg.Path)        { c.trace(path, "f") }

func (c *pdfCanvas) Rotate(angle float64) {
	sin, cos := math.Sincos(angle)
	c.emit("cm", cos, sin, -sin, cos, 0, 0)
}

func (c *pdfCanvas) SetLineDash(pattern []vg.Length, offset vg.Length) {
	c.emit(fmt.Sprintf("%.2f %.2f d", pattern, offset))
}

func (c *pdfCanvas) SetColor(colour color.Color) {
	n, _ := color.NRGBAModel.Convert(colour).(color.NRGBA) // which that model always gives
	for _, operator := range []string{"RG", "rg"} {
		c.emit(operator, float64(n.R)/255, float64(n.G)/255, float64(n.B)/255)
	}
	c.SetAlpha(float64(n.A)/255, "Normal")
}

// trace knows the parts that figures have: no curves, and arcs only in small circles.
func (c *pdfCanvas) trace(path vg.Path, paint string) {
	const chords = 20
	for _, part := range path {
		x, y := part.Pos.X.Points(), part.Pos.Y.Points()
		switch part.Type {
		case vg.MoveComp:
			c.emit("m", x, y)
		case vg.ArcComp:
			for i := range chords + 1 {
				sin, cos := math.Sincos(part.Start + part.Angle*float64(i)/chords)
				c.emit("l", x+part.Radius.Points()*cos, y+part.Radius.Points()*sin)
			}
		case vg.CloseComp:
			c.emit("h")
		default:
			c.emit("l", x, y)
		}
	}
	c.emit(paint)
}

func (c *pdfCanvas) FillString(face font.Face, at vg.Point, piece string) {
	c.SetFontSize(face.Font.Size.Points())
	c.Text(at.X.Points(), (c.height - at.Y).Points(), strings.Map(func(r rune) rune { return min(r, '\ufffd') }, piece))
}

func (c *pdfCanvas) DrawImage(place vg.Rectangle, picture image.Image) {
	var file bytes.Buffer
	c.SetError(png.Encode(&file, picture))
	c.images++
	name := fmt.Sprint(c.images)
	options := fpdf.ImageOptions{ImageType: "png", AllowNegativePosition: true}
	c.RegisterImageOptionsReader(name, options, &file)
	c.SetColor(Black) // which ends any translucence
	left, top := place.Min.X.Points(), (c.height - place.Max.Y).Points()
	c.ImageOptions(name, left, top, place.Size().X.Points(), place.Size().Y.Points(), false, options, 0, "")
}
