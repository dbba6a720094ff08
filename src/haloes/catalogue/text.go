package catalogue

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"galaxynet/src/formats/hdf5"
	"galaxynet/src/formats/table"
	"galaxynet/src/formats/textfile"
	"galaxynet/src/haloes/schema"
)

var knownColumns = func() map[string]bool {
	known := map[string]bool{"scale": true}
	for f := range schema.FieldCount {
		for _, name := range append([]string{f.String()}, finderColumns[f]...) {
			known[table.Normalise(name)] = true
		}
	}
	return known
}()

// OpenTable reads the header of a text file of haloes, in any format.
func OpenTable(path string) (*table.Table, error) {
	if err := hdf5.RefuseUnreadFormat(path); err != nil {
		return nil, err
	}
	t, err := table.Open(path, func(name string) bool { return knownColumns[name] || radiusColumn.MatchString(name) })
	switch {
	case err != nil:
		return nil, err
	case t.Names != nil:
		DropUnwrittenColumns(t)
		return t, nil
	case len(t.Comments) == 0:
		return nil, fmt.Errorf("%s is empty", path)
	}
	return nil, fmt.Errorf("%s has no header that names its columns (such as Mvir and x, or Halo_mass), and is not HDF5 or EMERGE's trees", path)
}

// parentsValues is the length of the rows that Rockstar's find_parents writes: its first 33 columns, and PID.
const parentsValues = 34

// DropUnwrittenColumns mends the header of find_parents, which in Rockstar 0.99.9-RC3 names more columns than it writes.
func DropUnwrittenColumns(t *table.Table) {
	last := len(t.Names) - 1
	if last >= parentsValues && t.Names[1] == "descid" && t.Names[last] == "pid" && len(textfile.Fields(t.FirstRow.Text)) == parentsValues {
		t.Names = slices.Delete(t.Names, parentsValues-1, last)
	}
}

func (f *file) openText(threads int) error {
	t, err := OpenTable(f.Path)
	if err != nil {
		return err
	}
	if f.Statement, err = ReadStatement(t); err != nil {
		return err
	}
	f.length, f.whole, f.table = t.Size, !t.Direct, t
	parser := f.openEmergeText()
	if finder := NewFinderTable(t); finder.Fields.Has(schema.HaloMass) && !f.fields.Has(schema.HaloMass) || f.fields&(f.fields-1) == 0 {
		parser = f.openFinderText(finder)
	}
	f.read = func(from, to int64, fields schema.Fields, block *schema.Block, visit func() error) error {
		return inBlocks(fields, block, visit, func(emit func([]schema.Row) error) error {
			return table.Read(t, table.Range{From: from, To: to}, threads, parser(fields), func(b *table.Batch[schema.Row]) error { return emit(b.Rows) })
		})
	}
	return nil
}

// rowParser returns the function that reads some fields of a row.
type rowParser func(schema.Fields) func(*table.Scanner, *schema.Row)

func (f *file) openEmergeText() rowParser {
	var columns [schema.FieldCount]table.Column
	for field := range schema.FieldCount {
		if columns[field] = f.table.Column(field.String()); columns[field].Index >= 0 {
			f.fields |= field.Set()
		}
	}
	return func(fields schema.Fields) func(*table.Scanner, *schema.Row) {
		wanted := slices.Collect(fields.All())
		scale := float32(f.attributes[scaleFactor].value)
		return func(s *table.Scanner, row *schema.Row) {
			for _, field := range wanted {
				switch column := &columns[field]; field {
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
}

var hlistName = regexp.MustCompile(`hlist_(\d+\.\d+)\.list[^/]*$`)

func (f *file) openFinderText(finder FinderTable) rowParser {
	f.fields, f.finder = finder.Fields, &finder
	if f.fields&schema.DefinedTwice != 0 {
		f.attributes[hlistDefinitions] = stated{value: 1, path: f.Path}
	}
	// An hlist's header lacks the scale factor, which is in every row and in its name. A table
	// without such a header comes from a database, and may mix any snapshots.
	if f.mixed = finder.Scale.Index >= 0 && f.attributes[boxSize].path == ""; finder.Scale.Index >= 0 && !f.mixed {
		word := ""
		if first := textfile.Fields(f.table.FirstRow.Text); finder.Scale.Index < len(first) {
			word = first[finder.Scale.Index]
		} else if match := hlistName.FindStringSubmatch(f.Path); match != nil {
			word = match[1]
		}
		if scale, err := strconv.ParseFloat(word, 64); err == nil {
			f.attributes[scaleFactor] = stated{value: scale, rounding: 5e-6, path: f.Path}
		}
	}
	return func(fields schema.Fields) func(*table.Scanner, *schema.Row) {
		scale := float32(f.attributes[scaleFactor].value)
		parse := finder.parser(fields, f.Factors(f.hubble), f.limits, scale)
		return func(s *table.Scanner, row *schema.Row) {
			if parse(s, row) != scale {
				s.Reject(&finder.Scale, fmt.Sprintf("%g as in the first row; an hlist holds one snapshot", scale))
			}
		}
	}
}
