package figure

import (
	"regexp"
	"strings"
	"sync"

	"codeberg.org/go-fonts/dejavu/dejavusans"
	"golang.org/x/image/font/opentype"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
)

// Sizes of type, in points.
const (
	smallType    vg.Length = 8
	ordinaryType vg.Length = 9
	titleType    vg.Length = 10.5
	scriptShare            = 0.72
)

// typeface has the Greek letters and the sign of the Sun.
var typeface = font.Font{Typeface: "DejaVu"}

var fonts = sync.OnceValue(func() *font.Cache {
	face, err := opentype.Parse(dejavusans.TTF)
	if err != nil {
		panic("figure: " + err.Error())
	}
	return font.NewCache(font.Collection{{Font: typeface, Face: face}})
})

func lettering(size vg.Length) text.Style {
	return text.Style{Color: Black, Font: font.From(typeface, size), Handler: scripted{Plain: text.Plain{Fonts: fonts()}}}
}

// restyle is for the text that gonum places, which it expects to sit lower.
func restyle(style *text.Style, size vg.Length) {
	const dropShare = 0.2
	style.Color = Black
	style.Font = font.From(typeface, size)
	style.Handler = scripted{Plain: text.Plain{Fonts: fonts()}, drop: dropShare * size}
}

// scripted sets text with subscripts and superscripts.
type scripted struct {
	text.Plain
	drop vg.Length
}

// scriptRises lift a subscript and a superscript above the baseline, as shares of the size of type.
var scriptRises = map[byte]vg.Length{'_': -0.2, '^': 0.36}

var script = regexp.MustCompile(`[_^]\{[^{}]*\}|[^_^]+|.`)

// Plain is a text without the braces of its scripts, for tables.
func Plain(marked string) string {
	return script.ReplaceAllStringFunc(marked, func(piece string) string {
		if isScript(piece) {
			return piece[:1] + piece[2:len(piece)-1]
		}
		return piece
	})
}

func isScript(piece string) bool { return len(piece) > 1 && strings.ContainsAny(piece[:1], "_^") }

// set passes each piece of a line to visit, and returns the line's width.
func (s scripted) set(line string, f font.Font, visit func(font.Face, vg.Point, string)) (width vg.Length) {
	for _, piece := range script.FindAllString(line, -1) {
		size, rise := f.Size, vg.Length(0)
		if isScript(piece) {
			rise = scriptRises[piece[0]] * size
			size *= scriptShare
			piece = piece[2 : len(piece)-1]
		}
		face := s.Fonts.Lookup(f, size)
		if visit != nil {
			visit(face, vg.Point{X: width, Y: rise}, piece)
		}
		width += face.Width(piece)
	}
	return width
}

func (s scripted) Box(line string, f font.Font) (width, height, depth vg.Length) {
	extents := s.Extents(f)
	return s.set(line, f, nil), extents.Ascent, extents.Descent
}

func (s scripted) Draw(c vg.Canvas, all string, style text.Style, origin vg.Point) {
	if strings.TrimSpace(all) == "" {
		return
	}
	c.Push()
	defer c.Pop()
	c.SetColor(style.Color)
	c.Translate(origin)
	c.Rotate(style.Rotation)
	extents := s.Extents(style.Font)
	baseline := style.Height(all)*vg.Length(1+style.YAlign) - extents.Ascent - s.drop
	for _, line := range s.Lines(all) {
		start := vg.Point{X: vg.Length(style.XAlign) * s.set(line, style.Font, nil), Y: baseline}
		s.set(line, style.Font, func(face font.Face, offset vg.Point, piece string) { c.FillString(face, start.Add(offset), piece) })
		baseline -= extents.Height
	}
}

// wrap breaks a text into lines.
func wrap(all string, style text.Style, width vg.Length) string {
	var lines []string
	for word := range strings.FieldsSeq(all) {
		if last := len(lines) - 1; last >= 0 && style.Width(lines[last]+" "+word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return strings.Join(lines, "\n")
}
