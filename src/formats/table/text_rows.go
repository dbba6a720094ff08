package table

import (
	"fmt"
	"strings"
)

// Rows of text look like titles and units, so these readers need to be told something by which to find them.

// ReadWithPaths reads a table that has a column of paths. Its header is the first line that names that column.
func ReadWithPaths(path, column string) (header []string, rows []Line, err error) {
	for line, err := range Lines(path) {
		switch {
		case err != nil:
			return nil, nil, err
		case header == nil:
			if Index(line.Cells, column) >= 0 {
				header = line.Cells
			}
		case line.Comment || line.Empty():
		case rows == nil && len(line.Cells) == len(header) && holdsUnitsBesidePath(line, Index(header, column)):
		case len(line.Cells) != len(header):
			return nil, nil, fmt.Errorf("%s, line %d: %d values stand under %d columns; put quotes around files with a space or a comma",
				path, line.Number, len(line.Cells), len(header))
		default:
			rows = append(rows, line)
		}
	}
	if name := Repeated(strings.Split(strings.ToLower(strings.Join(header, "\n")), "\n")); name != "" {
		return nil, nil, fmt.Errorf("%s has two columns named %s: give each its own name", path, name)
	}
	return header, rows, nil
}

// holdsUnitsBesidePath tells a row of units from one whose path may look like one.
func holdsUnitsBesidePath(line Line, files int) bool {
	return line.HoldsUnits() && !strings.ContainsAny(line.Cells[files], "./*")
}

// ReadLastRows reads a table that ends in so many rows of any text, and any header above them.
// It leaves out titles, which have another width than the rows, and a row of units.
func ReadLastRows(path string, count int) (rows [][]string, err error) {
	var lines []Line
	for line, err := range Lines(path) {
		if err != nil {
			return nil, err
		}
		if !line.Comment && !line.Empty() {
			lines = append(lines, line)
		}
	}
	if len(lines) == 0 {
		return nil, nil
	}
	above := max(len(lines)-count, 0)
	width := len(lines[len(lines)-1].Cells)
	for i, line := range lines {
		isTitle := len(line.Cells) != width || width > 1 && line.Cells[width-1] == ""
		switch {
		case i < above && (isTitle || len(rows) > 0 && line.HoldsUnits()):
		case len(line.Cells) != width:
			return nil, fmt.Errorf("%s, line %d: the row has %d cells, but the last has %d; put quotes around a label with a space",
				path, line.Number, len(line.Cells), width)
		default:
			rows = append(rows, line.Cells)
		}
	}
	return rows, nil
}
