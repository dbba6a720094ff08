package catalogue

import (
	"fmt"
	"regexp"
	"strconv"

	"galaxynet/src/formats/table"
	"galaxynet/src/formats/textfile"
	"galaxynet/src/haloes/schema"
)

// finderText is Rockstar's lists, Consistent Trees' hlists, and any other table with their names, such as CosmoSim's.
var finderText = format{recognises: isTable, open: openFinderText}

func isTable(c *Candidate) bool {
	_, err := c.Table()
	return err == nil
}

func openFinderText(c *Candidate, threads int) (*file, error) {
	f, err := openText(c)
	if err != nil {
		return nil, err
	}
	f.finder = new(NewFinderTable(f.table))
	f.fields = f.finder.Fields
	if f.fields&schema.DefinedTwice != 0 {
		f.attributes[hlistDefinitions] = stated{value: 1, path: f.Path}
	}
	if f.finder.Scale.Index >= 0 {
		// A table without an hlist's header comes from a database, and may mix any snapshots.
		f.mixed = f.attributes[boxSize].path == ""
		if !f.mixed {
			f.findHlistScale()
		}
	}
	f.read = f.textReader(threads, f.finderParser)
	return f, nil
}

var hlistName = regexp.MustCompile(`hlist_(\d+\.\d+)\.list[^/]*$`)

// findHlistScale takes the scale factor, which an hlist's header lacks, from its first row or else from its name.
func (f *file) findHlistScale() {
	const fiveDecimals = 5e-6
	word := ""
	if first := textfile.Fields(f.table.FirstRow.Text); f.finder.Scale.Index < len(first) {
		word = first[f.finder.Scale.Index]
	} else if match := hlistName.FindStringSubmatch(f.Path); match != nil {
		word = match[1]
	}
	if scale, err := strconv.ParseFloat(word, 64); err == nil {
		f.attributes[scaleFactor] = stated{value: scale, rounding: fiveDecimals, path: f.Path}
	}
}

func (f *file) finderParser(fields schema.Fields) rowParser {
	scale := float32(f.attributes[scaleFactor].value)
	parse := f.finder.parser(fields, f.Factors(f.hubble), f.limits, scale)
	return func(s *table.Scanner, row *schema.Row) {
		if parse(s, row) != scale {
			s.Reject(&f.finder.Scale, fmt.Sprintf("%g as in the first row; an hlist holds one snapshot", scale))
		}
	}
}
