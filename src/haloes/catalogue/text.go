package catalogue

import (
	"fmt"
	"slices"

	"galaxynet/src/formats/signature"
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

// openTable reads the header of a text file of haloes, in any format.
func openTable(path string) (*table.Table, error) {
	if err := signature.RequireText(path); err != nil {
		return nil, err
	}
	t, err := table.Open(path, func(name string) bool { return knownColumns[name] || radiusColumn.MatchString(name) })
	switch {
	case err != nil:
		return nil, err
	case t.Names != nil:
		DropUnwrittenColumns(t)
		return t, nil
	case len(t.Comments) == 0 && t.FirstRow.Number == 0:
		return nil, fmt.Errorf("%s is empty", path)
	}
	return nil, fmt.Errorf("%s has no header that names its columns (such as Mvir and x, or Halo_mass), "+
		"and is not HDF5 or EMERGE's trees", path)
}

// parentsValues is the length of the rows that Rockstar's find_parents writes: its first 33 columns, and PID.
const parentsValues = 34

// DropUnwrittenColumns mends the header of find_parents, which in Rockstar 0.99.9-RC3 names more columns than it writes.
func DropUnwrittenColumns(t *table.Table) {
	last := len(t.Names) - 1
	isParents := last >= parentsValues && t.Names[1] == "descid" && t.Names[last] == "pid"
	if isParents && len(textfile.Fields(t.FirstRow.Text)) == parentsValues {
		t.Names = slices.Delete(t.Names, parentsValues-1, last)
	}
}

// openText opens what all formats in text share: the header, and what its comments state.
func openText(c *Candidate) (*file, error) {
	t, err := c.Table()
	if err != nil {
		return nil, err
	}
	statement, err := ReadStatement(t)
	if err != nil {
		return nil, err
	}
	return &file{Statement: statement, length: t.Size, whole: !t.Direct, table: t}, nil
}

// rowParser reads some fields of a row.
type rowParser func(*table.Scanner, *schema.Row)

// textReader reads the rows of a text file, with a parser for the fields that are asked for.
func (f *file) textReader(threads int, parserOf func(schema.Fields) rowParser) blockReader {
	return func(from, to int64, fields schema.Fields, block *schema.Block, visit func() error) error {
		return inBlocks(fields, block, visit, func(emit func([]schema.Row) error) error {
			emitBatch := func(b *table.Batch[schema.Row]) error { return emit(b.Rows) }
			return table.Read(f.table, table.Range{From: from, To: to}, threads, parserOf(fields), emitBatch)
		})
	}
}
