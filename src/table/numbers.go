package table

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"galaxynet/src/textfile"
)

// OpenNumbers opens a table that has these columns: either by name, or else these alone and in order.
func OpenNumbers(path string, names ...string) (*Table, error) {
	t, err := Open(path, func(name string) bool { return slices.Contains(names, name) })
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(names, func(name string) bool { return t.Column(name).Index < 0 }) {
		return t, nil
	}
	t.Names, t.FirstRow = names, textfile.Line{}
	titles := 0
	for line, err := range textfile.Lines(path) {
		words := textfile.Fields(line.Text)
		if remark := slices.IndexFunc(words, textfile.IsComment); remark >= 0 {
			words = words[:remark]
		}
		if err != nil {
			return nil, err
		} else if len(words) == 0 {
			continue
		}
		_, notNumber := strconv.ParseFloat(words[0], 64)
		if titles++; notNumber != nil && titles < 10 && words[0][0] != '#' {
			continue
		}
		if t.FirstRow = line; len(words) != len(names) || notNumber != nil {
			return nil, fmt.Errorf("%s, line %d: a row must be just the numbers %s, with decimal points, unless a header names those columns",
				path, line.Number, strings.Join(names, " "))
		}
		return t, nil
	}
	if titles > 0 {
		return nil, fmt.Errorf("%s has no row of numbers", path)
	}
	return t, nil
}
