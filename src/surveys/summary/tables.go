package summary

import (
	"fmt"

	"galaxynet/src/formats/table"
	"galaxynet/src/surveys/sky"
)

// Table is a result for people to read and plot: a row for each number, with its bin.
func (p *Plan) Table(r Result) []byte {
	text := []byte("summary,order,k_low,k_high,k_mean,modes,radius_low,radius_high,z_low,z_high,value\n")
	ends := func(pair [2]float64) string {
		if pair[1] == 0 {
			return ","
		}
		return fmt.Sprintf("%.8g,%.8g", pair[0], pair[1])
	}
	for i, e := range p.Entries {
		wave := ",,,,"
		if e.K.Modes > 0 {
			wave = fmt.Sprintf("%d,%.8g,%.8g,%.8g,%d", e.Order, e.K.Low, e.K.High, e.K.Mean, e.K.Modes)
		}
		text = fmt.Appendf(text, "%s,%s,%s,%s,%.8g\n", e.Kind, wave, ends(e.Radii), ends(e.Redshifts), r.Values[i])
	}
	return text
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
