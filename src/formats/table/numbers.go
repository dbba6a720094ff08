package table

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// OpenNumbers opens a table that has these columns: either by name, or else these alone and in order.
func OpenNumbers(path string, names ...string) (*Table, error) {
	t, err := OpenNamed(path, names...)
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
		return nil, t.notNumbers("be just", names)
	}
	return t, nil
}

// NameLeading gives names to the first columns of a table that has no header with known names. Any further ones have none.
func (t *Table) NameLeading(names ...string) error {
	t.Names = slices.Clone(names)
	l := t.layout
	if l.firstRow.Number == 0 {
		if !l.named && slices.ContainsFunc(l.head, func(line Line) bool { return !line.Comment && !line.Empty() }) {
			return fmt.Errorf("%s has no row of numbers", t.Path)
		}
		return nil
	}
	if countsColumns(l.header.Cells) && !strings.Contains(l.firstRow.text, ".") {
		return fmt.Errorf("%s, line %d may number the columns, as pandas does, or be a row: add a header that names %s",
			t.Path, l.header.Number, strings.Join(names, " "))
	}
	values := l.firstRow.words()
	if t.hasText || strings.Contains(l.firstRow.text, `"`) {
		values = withoutEmptyEnd(l.firstRow.Cells)
	}
	if len(values) < len(names) || IsText(values[0]) || decimalComma.MatchString(l.firstRow.text) {
		return t.notNumbers("begin with", names)
	}
	t.Names = append(t.Names, make([]string, len(values)-len(names))...)
	return l.checkHeaderWidth(t.Path)
}

// decimalComma matches a comma within digits, in a line that separates its numbers otherwise or quotes them.
var decimalComma = regexp.MustCompile(`\d,\d+([eE][-+]?\d+)?(\s*;|\s+[-+\d])|\d(\s*;\s*|\s+)[-+]?\d+,\d|"[-+]?\d+,\d+"`)

func (t *Table) notNumbers(rule string, names []string) error {
	return fmt.Errorf("%s, line %d: a row must %s the numbers %s, with decimal points, unless a header names those columns",
		t.Path, t.FirstRow.Number, rule, strings.Join(names, " "))
}
