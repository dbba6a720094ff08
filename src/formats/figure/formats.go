package figure

import (
	"bytes"
	"image/png"

	"gonum.org/v1/plot/vg/vgimg"
)

// Format is one of the files that a figure is written as.
type Format struct {
	Extension string
	Render    func(Figure) ([]byte, error)
}

// PNGExtension marks the format that a web page can show.
const PNGExtension = ".png"

// Formats lists them all.
var Formats = []Format{{PNGExtension, Figure.PNG}, {".pdf", Figure.PDF}, {".csv", Figure.CSV}}

// Named is a figure with the stem of its files' names.
type Named struct {
	Stem string
	Figure
}

// Files names those of some figures.
func Files(stems ...string) (names []string) {
	for _, stem := range stems {
		for _, format := range Formats {
			names = append(names, stem+format.Extension)
		}
	}
	return names
}

// PNG is the figure at a resolution for print.
func (f Figure) PNG() ([]byte, error) { return f.raster(printResolution) }

const printResolution = 200 // dots per inch

func (f Figure) raster(dotsPerInch int) ([]byte, error) {
	p := f.layOut()
	canvas := vgimg.NewWith(vgimg.UseDPI(dotsPerInch), vgimg.UseWH(p.width, p.height))
	p.draw(canvas)
	var file bytes.Buffer
	err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&file, canvas.Image())
	return file.Bytes(), err
}
