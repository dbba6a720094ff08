package table

import (
	"fmt"
	"slices"
	"strconv"
)

// findByShape finds the header of a table with any names: it is a line of text as wide as the rows of numbers under it.
// In lines without a number it finds nothing.
func (l *layout) findByShape() {
	lines := markCountingHeader(l.head)
	l.isText = textColumns(lines)
	first := slices.IndexFunc(lines, l.startsRows)
	if first < 0 { // every row has a mistake, which reading the first will name
		first = slices.IndexFunc(lines, l.resemblesRow)
	}
	if first < 0 || len(l.isText) == 0 {
		l.isText = nil
		return
	}
	header := l.findHeader(lines[:first])
	isFlawedRow := func(line Line) bool { return l.resemblesRow(line) && (header >= 0 || !l.resemblesTitle(line)) }
	if flawed := slices.IndexFunc(lines[header+1:first], isFlawedRow); flawed >= 0 {
		first = header + 1 + flawed
	}
	l.firstRow = lines[first]
}

// checkHeaderWidth refuses a list of names above the rows that is no header only because of its width.
func (l *layout) checkHeaderWidth(path string) error {
	above := l.linesAboveRows()
	if l.header.Number > 0 || len(above) == 0 {
		return nil
	}
	if last := above[len(above)-1]; last.isListOfNames() {
		return fmt.Errorf("%s, line %d: the header has %d names, but the rows have %d cells",
			path, last.Number, len(last.Cells), len(l.isText))
	}
	return nil
}

func (l *layout) linesAboveRows() []Line {
	first := slices.IndexFunc(l.head, func(line Line) bool { return line.Number == l.firstRow.Number })
	return l.head[:max(first, 0)]
}

// firstBlankOrRow is the number of the line at which the rows begin, with any of only empty cells under a header:
// the first simulations may have failed.
func (l *layout) firstBlankOrRow() int64 {
	first := l.firstRow.Number
	for _, line := range slices.Backward(l.linesAboveRows()) {
		if l.header.Number == 0 || !line.Empty() {
			break
		}
		first = line.Number
	}
	return first
}

// namesAsWritten is nil without a header. The names 0,1,2 count as none, because they say nothing and users count from 1.
func (l *layout) namesAsWritten() []string {
	names := l.header.Cells
	switch {
	case !countsColumns(names):
		return names
	case names[0] == "": // which marks the column of pandas' index
		return make([]string, len(names))
	}
	return nil
}

// textColumns takes the lines with numbers that have the commonest width, and finds the columns in which most have text.
func textColumns(lines []Line) []bool {
	byWidth := map[int][]Line{}
	width := 0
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

// resemblesTitle reports whether a line has several words where the rows have numbers, as in "Run 3 of 2026", and starts with one.
// The line must have the rows' width.
func (l *layout) resemblesTitle(line Line) bool {
	words := 0
	for column, cell := range line.Cells {
		if IsText(cell) && !l.isText[column] {
			words++
		}
	}
	return words > 1 && IsText(line.Cells[0])
}

// findHeader takes the last line of the rows' width, unless that holds the units of the one above. It returns the header's
// index, or -1 if there is none.
func (l *layout) findHeader(lines []Line) int {
	header := -1
	for i, line := range lines {
		if len(line.Cells) != len(l.isText) || line.Empty() || l.resemblesRow(line) {
			continue
		}
		if header >= 0 && line.givesUnitsTo(l.header, header == i-1) {
			l.units = line
			continue
		}
		header = i
		l.header = line
		l.units = Line{}
	}
	return header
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
