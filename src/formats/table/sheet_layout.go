package table

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// layout is what the first lines of a table show of it.
type layout struct {
	isText   []bool   // by column
	names    []string // nil without a header
	firstRow int      // among those lines; the others above it are titles, the header and units
}

// newLayout finds no columns in lines without a number.
func newLayout(path string, lines []Line) (l layout, err error) {
	lines = markCountingHeader(lines)
	l.isText = textColumns(lines)
	l.firstRow = slices.IndexFunc(lines, l.startsRows)
	if l.firstRow < 0 { // every row has a mistake, which reading the first will name
		l.firstRow = slices.IndexFunc(lines, l.resemblesRow)
	}
	if l.firstRow < 0 {
		return layout{}, nil
	}
	header := l.findHeader(lines[:l.firstRow])
	if flawed := slices.IndexFunc(lines[header+1:l.firstRow], l.resemblesRow); flawed >= 0 {
		l.firstRow = header + 1 + flawed
	}
	if header >= 0 {
		l.names = lines[header].Cells
	} else if l.firstRow > 0 && isListOfNames(lines[l.firstRow-1]) {
		above := lines[l.firstRow-1]
		return l, fmt.Errorf("%s, line %d: the header has %d names, but the rows have %d cells",
			path, above.Number, len(above.Cells), len(l.isText))
	}
	for l.firstRow > header+1 && header >= 0 && lines[l.firstRow-1].Empty() { // the first simulations failed
		l.firstRow--
	}
	if l.names != nil && countsColumns(l.names) { // they say nothing, and users count from 1
		indexed := l.names[0] == ""
		l.names = nil
		if indexed {
			l.names = make([]string, len(l.isText))
		}
	}
	return l, nil
}

// textColumns takes the lines with numbers that have the commonest width, and finds the columns in which most have text.
func textColumns(lines []Line) []bool {
	byWidth, width := map[int][]Line{}, 0
	for _, line := range lines {
		if !line.Comment && slices.ContainsFunc(line.Cells, isNumeric) {
			n := len(line.Cells)
			byWidth[n] = append(byWidth[n], line)
			lead := len(byWidth[n]) - len(byWidth[width])
			if lead > 0 || lead == 0 && slices.ContainsFunc(byWidth[width][0].Cells, IsText) { // in a tie, a line with text is a title
				width = n
			}
		}
	}
	isText := make([]bool, width)
	for column := range isText {
		texts, numbers := 0, 0
		for _, line := range byWidth[width] {
			if cell := line.Cells[column]; isNumeric(cell) {
				numbers++
			} else if IsText(cell) {
				texts++
			}
		}
		isText[column] = texts > numbers
	}
	return isText
}

func isNumeric(cell string) bool { return !IsText(cell) && !isMissing(cell) }

// startsRows reports whether a line can be nothing but a row.
func (l *layout) startsRows(line Line) bool {
	if line.Comment || line.Empty() {
		return false
	}
	for column, cell := range line.Cells {
		inTextColumn := len(line.Cells) == len(l.isText) && l.isText[column]
		if IsText(cell) && !inTextColumn {
			return false
		}
	}
	return true
}

// resemblesRow reports whether a line has the rows' width, and a number where they have one.
func (l *layout) resemblesRow(line Line) bool {
	if line.Comment || len(line.Cells) != len(l.isText) {
		return false
	}
	for column, cell := range line.Cells {
		if isNumber(cell) && !l.isText[column] {
			return true
		}
	}
	return false
}

// findHeader takes the last line of the rows' width, unless that holds the units of the one above. It is -1 if there is none.
func (l *layout) findHeader(lines []Line) int {
	header := -1
	for i, line := range lines {
		if len(line.Cells) != len(l.isText) || line.Empty() || l.resemblesRow(line) {
			continue
		}
		underNames := header >= 0 && (line.HoldsUnits() && !lines[header].HoldsUnits() || isListOfNames(lines[header]) && header == i-1)
		if !underNames {
			header = i
		}
	}
	return header
}

// isListOfNames reports whether a line is single words that differ, between delimiters. A title is not.
func isListOfNames(line Line) bool {
	if line.Comment || !line.delimited || len(slices.Compact(slices.Sorted(slices.Values(line.Cells)))) < len(line.Cells) {
		return false
	}
	return !slices.Contains(line.Cells[1:], "") && !strings.Contains(strings.Join(line.Cells, ""), " ")
}

// markCountingHeader makes a comment of a first line 0,1,2 that has rows under it, so that it is not taken for one of them.
func markCountingHeader(lines []Line) []Line {
	first := slices.IndexFunc(lines, func(line Line) bool { return !line.Comment })
	if first >= 0 && first+1 < len(lines) && countsColumns(lines[first].Cells) {
		lines = slices.Clone(lines)
		lines[first].Comment = true
	}
	return lines
}

// countsColumns recognises the header 0,1,2 that pandas gives to columns without names.
func countsColumns(cells []string) bool {
	if len(cells) < 2 {
		return false
	}
	if cells[0] == "" {
		cells = cells[1:]
	}
	for i, cell := range cells {
		if cell != strconv.Itoa(i) {
			return false
		}
	}
	return true
}
