package figure

import (
	"bytes"
	"image/png"
	"strconv"

	"gonum.org/v1/plot/vg/vgimg"

	"galaxynet/src/commands/job"
	"galaxynet/src/formats/table"
)

const dotsPerInch = 200

// PNG is the figure at a resolution for print.
func (f Figure) PNG() ([]byte, error) { return f.raster(dotsPerInch) }

func (f Figure) raster(dots int) ([]byte, error) {
	p := f.layOut()
	canvas := vgimg.NewWith(vgimg.UseDPI(dots), vgimg.UseWH(p.width, p.height))
	p.draw(canvas)
	var file bytes.Buffer
	err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&file, canvas.Image())
	return file.Bytes(), err
}

// CSV has a row for each point, and for each cell of a density that holds any.
func (f Figure) CSV() ([]byte, error) {
	rows := [][]string{{"panel", "series", "x", "y", "low", "high", "count", "mean", "label"}}
	for i, panel := range f.Panels {
		name := Plain(panel.Title)
		if name == "" {
			name = Plain(panel.Y.Label)
		}
		if name == "" {
			name = strconv.Itoa(i + 1)
		}
		add := func(series, label string, values ...float64) {
			row := []string{table.Text(name), table.Text(Plain(series))}
			for k := range 6 {
				row = append(row, table.Number(at(values, k)))
			}
			rows = append(rows, append(row, table.Text(Plain(label))))
		}
		if panel.Gap != "" {
			add("gap", panel.Gap)
		}
		for _, s := range panel.Series {
			for k := range max(len(s.X), len(s.Y)) {
				x, y, label := at(s.X, k), at(s.Y, k), ""
				if place := int(x + 0.5); s.Kind == Labels {
					label = s.Text[k]
				} else if finite(x) && 0 <= place && place < len(panel.X.Names) {
					label = panel.X.Names[place]
				}
				if finite(x) || finite(y) {
					add(s.Name, label, x, y, at(s.Low, k), at(s.High, k))
				}
			}
		}
		if d := panel.Density; d != nil {
			for cell, count := range d.Counts {
				if none := at(nil, 0); count > 0 {
					add("density", "", d.X.At(float64(cell%d.X.Count)+0.5), d.Y.At(float64(cell/d.X.Count)+0.5), none, none, count, at(d.Means, cell))
				}
			}
		}
	}
	return table.CSV(rows)
}

// Named is a figure with the stem of its files' names.
type Named struct {
	Stem string
	Figure
}

var formats = []struct {
	extension string
	render    func(Figure) ([]byte, error)
}{{".png", Figure.PNG}, {".pdf", Figure.PDF}, {".csv", Figure.CSV}}

// Files names those of some figures.
func Files(stems ...string) (names []string) {
	for _, stem := range stems {
		for _, format := range formats {
			names = append(names, stem+format.extension)
		}
	}
	return names
}

// Write stages the three files of each figure, marked as synthetic if the job is, and returns the
// PNGs by stem on rank 0, whose threads draw them. Every rank calls it with the same stems.
func Write(j *job.Job, figures ...Named) (pictures map[string][]byte, err error) {
	defer j.Time("figures")()
	contents, failures := make([][]byte, len(figures)*len(formats)), make([]error, len(figures)*len(formats))
	if j.World.Rank == 0 {
		j.Pool.Run(len(contents), func(_, i int) {
			f := figures[i/len(formats)].Figure
			f.Synthetic = f.Synthetic || j.Synthetic()
			contents[i], failures[i] = formats[i%len(formats)].render(f)
		})
	}
	pictures = map[string][]byte{}
	for i, content := range contents {
		stem := figures[i/len(formats)].Stem
		if err := j.Write(stem+formats[i%len(formats)].extension, func() ([]byte, error) { return content, failures[i] }); err != nil {
			return nil, err
		}
		pictures[stem] = contents[i-i%len(formats)]
	}
	return pictures, nil
}
