package table

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"galaxynet/src/formats/textfile"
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
	if err := t.NameLeading(names...); err != nil {
		return nil, err
	}
	if len(t.Names) > len(names) {
		return nil, t.notNumbers(t.FirstRow, "be just", names)
	}
	return t, nil
}

// mostTitles is the number of lines of text, other than comments, that may stand above a table without a header.
const mostTitles = 9

// NameLeading gives names to the first columns of a table without a header. Any further ones have none.
func (t *Table) NameLeading(names ...string) error {
	t.Names = slices.Clone(names)
	t.FirstRow = textfile.Line{}
	titles := 0
	for line, err := range textfile.Lines(t.Path) {
		if err != nil {
			return err
		}
		words := textfile.Fields(line.Text)
		if remark := slices.IndexFunc(words, textfile.IsComment); remark >= 0 {
			words = words[:remark]
		}
		if len(words) == 0 {
			continue
		}
		if titles++; isText(words[0]) && titles <= mostTitles && words[0][0] != '#' {
			continue
		}
		columns := countValues(line.Text, len(words))
		if isText(words[0]) || columns < len(names) {
			return t.notNumbers(line, "begin with", names)
		}
		t.FirstRow = line
		t.hasText = slices.ContainsFunc(words, isText)
		t.Names = append(t.Names, make([]string, columns-len(names))...)
		return nil
	}
	if titles > 0 {
		return fmt.Errorf("%s has no row of numbers", t.Path)
	}
	return nil
}

// countValues is the number of values in a line of some words, or 0 if its commas are decimal.
func countValues(line string, words int) int {
	line, _, _ = strings.Cut(line, " #")
	if decimalComma.MatchString(line) {
		return 0
	}
	if !strings.Contains(line, `"`) {
		return words
	}
	for _, delimiter := range delimiters {
		if cells := splitCells(line, delimiter); len(cells) > 1 {
			return len(cells)
		}
	}
	return words
}

// decimalComma matches a comma within digits, in a line that separates its numbers otherwise or quotes them.
var decimalComma = regexp.MustCompile(`\d,\d+([eE][-+]?\d+)?(\s*;|\s+[-+\d])|\d(\s*;\s*|\s+)[-+]?\d+,\d|"[-+]?\d+,\d+"`)

func (t *Table) notNumbers(line textfile.Line, rule string, names []string) error {
	return fmt.Errorf("%s, line %d: a row must %s the numbers %s, with decimal points, unless a header names those columns",
		t.Path, line.Number, rule, strings.Join(names, " "))
}
