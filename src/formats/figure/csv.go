package figure

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"galaxynet/src/formats/table"
)

// numberColumns lie between the names of a row's panel and series, and its label.
var numberColumns = []string{"x", "y", "low", "high", "count", "mean"}

// CSV has a row for each point, and for each cell of a density that holds any.
func (f Figure) CSV() ([]byte, error) {
	rows := [][]string{slices.Concat([]string{"panel", "series"}, numberColumns, []string{"label"})}
	for i, panel := range f.Panels {
		name := cmp.Or(Plain(panel.Title), Plain(panel.Y.Label), strconv.Itoa(i+1))
		rows = append(rows, panel.rows(name)...)
	}
	return table.CSV(rows)
}

func (p Panel) rows(name string) (rows [][]string) {
	add := func(series, label string, values ...float64) {
		row := []string{table.Text(name), table.Text(Plain(series))}
		for column := range numberColumns {
			row = append(row, table.Number(at(values, column)))
		}
		rows = append(rows, append(row, table.Text(Plain(label))))
	}
	if p.Gap != "" {
		add("gap", p.Gap)
	}
	for _, s := range p.Series {
		for i := range max(len(s.X), len(s.Y)) {
			if x, y := at(s.X, i), at(s.Y, i); finite(x) || finite(y) {
				add(s.Name, p.label(s, i), x, y, at(s.Low, i), at(s.High, i))
			}
		}
	}
	if d := p.Density; d != nil {
		for cell, count := range d.Counts {
			if count > 0 {
				x, y := d.X.Centre(cell%d.X.Count), d.Y.Centre(cell/d.X.Count)
				add("density", "", x, y, math.NaN(), math.NaN(), count, at(d.Means, cell))
			}
		}
	}
	return rows
}

// label is a point's text, or else the name that the axis has for its x, or else "".
func (p Panel) label(s Series, point int) string {
	if s.Kind == Labels {
		return s.Text[point]
	}
	x := at(s.X, point)
	if place := int(x + 0.5); finite(x) && 0 <= place && place < len(p.X.Names) {
		return p.X.Names[place]
	}
	return ""
}
