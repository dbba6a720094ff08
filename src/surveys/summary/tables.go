package summary

import (
	"slices"
	"strconv"

	"galaxynet/src/formats/table"
	"galaxynet/src/surveys/sky"
)

// Table is a result for people to read and plot: a row for each number, with its bin.
func (p *Plan) Table(r Result) ([]byte, error) {
	rows := [][]string{{"summary", "order", "k_low", "k_high", "k_mean", "modes", "radius_low", "radius_high", "z_low", "z_high", "value"}}
	for i, e := range p.Entries {
		bin := slices.Concat([]string{e.Kind}, e.waveCells(), rangeCells(e.Radii), rangeCells(e.Redshifts))
		rows = append(rows, append(bin, table.Number(r.Values[i])))
	}
	return table.CSV(rows)
}

// waveCells are empty unless the entry is a bin of a spectrum.
func (e Entry) waveCells() []string {
	cells := []string{strconv.Itoa(e.Order), table.Number(e.K.Low), table.Number(e.K.High), table.Number(e.K.Mean), strconv.Itoa(e.K.Modes)}
	if e.K.Modes == 0 {
		clear(cells)
	}
	return cells
}

// rangeCells are empty for an entry that has no such range.
func rangeCells(ends [2]float64) []string {
	if ends[1] == 0 {
		return []string{"", ""}
	}
	return table.Numbers(ends[:]...)
}

// VoidTable is the catalogue of a result's voids.
func (p *Plan) VoidTable(r Result) ([]byte, error) {
	names := []string{"x", "y", "z", "radius", "volume", "core_volume", "galaxies"}
	if p.survey != nil {
		names = append(names, "ra", "dec", "redshift")
	}
	var rows [][]float64
	for _, v := range r.Voids {
		row := []float64{v.Centre.X, v.Centre.Y, v.Centre.Z, v.Radius(), v.Volume, v.CoreVolume, float64(v.Galaxies)}
		if p.survey != nil {
			ra, dec := sky.Angles(v.Centre)
			row = append(row, ra, dec, p.Object(v.Centre).Redshift)
		}
		rows = append(rows, row)
	}
	return table.Exact(names, rows)
}
