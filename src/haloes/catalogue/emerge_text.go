package catalogue

import (
	"math/bits"
	"slices"

	"galaxynet/src/formats/table"
	"galaxynet/src/haloes/schema"
)

// emergeText is EMERGE's catalogues as text, whose columns have the names and units of our fields.
var emergeText = format{recognises: isEmergeText, open: openEmergeText}

// isEmergeText asks for two of our names, because a halo finder's table may share one. A table with Mvir, and without Halo_mass,
// is a halo finder's whatever else it has.
func isEmergeText(c *Candidate) bool {
	t, err := c.Table()
	if err != nil {
		return false
	}
	_, fields := emergeColumns(t)
	hasFindersMass := NewFinderTable(t).Fields.Has(schema.HaloMass)
	return bits.OnesCount32(uint32(fields)) >= 2 && (fields.Has(schema.HaloMass) || !hasFindersMass)
}

func emergeColumns(t *table.Table) (columns [schema.FieldCount]table.Column, fields schema.Fields) {
	for field := range schema.FieldCount {
		columns[field] = t.Column(field.String())
		if columns[field].Index >= 0 {
			fields |= field.Set()
		}
	}
	return columns, fields
}

func openEmergeText(c *Candidate, threads int) (*file, error) {
	f, err := openText(c)
	if err != nil {
		return nil, err
	}
	columns, fields := emergeColumns(f.table)
	f.fields = fields
	f.read = f.textReader(threads, func(fields schema.Fields) rowParser { return f.emergeParser(&columns, fields) })
	return f, nil
}

func (f *file) emergeParser(columns *[schema.FieldCount]table.Column, fields schema.Fields) rowParser {
	wanted := slices.Collect(fields.All())
	scale := float32(f.attributes[scaleFactor].value)
	return func(s *table.Scanner, row *schema.Row) {
		for _, field := range wanted {
			column := &columns[field]
			switch field {
			case schema.HaloID:
				row.HaloID = s.Int(column)
			case schema.UpID:
				row.UpID = s.Int(column)
			default:
				row.Values[field] = float32(s.Float(column))
			}
		}
		row.Values[schema.Concentration] = WithoutProfile(row.Values[schema.Concentration])
		if impossible := f.limits.CheckRow(&row.Values, fields, scale); impossible != nil {
			s.Reject(&columns[impossible.Field], impossible.Wanted)
		}
	}
}
