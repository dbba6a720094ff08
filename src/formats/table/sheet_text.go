package table

import (
	"fmt"
	"math"
	"slices"
	"strconv"
)

// The layout is found from this many lines with numbers, or from this many in all.
const sampledRows, sampledLines = 100, 1100

func head(path string) (lines []Line, err error) {
	rows := 0
	for line, err := range Lines(path) {
		if err != nil {
			return nil, err
		}
		lines = append(lines, line)
		if !line.Comment && slices.ContainsFunc(line.Cells, isNumber) {
			rows++
		}
		if rows == sampledRows || len(lines) == sampledLines {
			break
		}
	}
	return lines, nil
}

func (s *Sheet) readText() error {
	lines, err := head(s.Path)
	if err != nil {
		return err
	}
	l, err := newLayout(s.Path, lines)
	if err != nil || len(l.isText) == 0 {
		return err
	}
	for column, isText := range l.isText {
		name := ""
		if l.names != nil {
			name = l.names[column]
		}
		if isText {
			s.Labels = append(s.Labels, Labels{Name: name, IsID: NamesRows(name) || name == "" && column == 0})
		} else if l.names != nil {
			s.Names = append(s.Names, name)
		}
	}
	for line, err := range Lines(s.Path) {
		switch {
		case err != nil:
			return err
		case line.Comment || line.Number < lines[l.firstRow].Number:
		case line.Empty():
			s.blanks = append(s.blanks, line.Number)
		default:
			if err := s.add(line, l.isText); err != nil {
				return fmt.Errorf("%s, line %d: %w", s.Path, line.Number, err)
			}
		}
	}
	return nil
}

func (s *Sheet) add(line Line, isText []bool) error {
	if len(line.Cells) != len(isText) {
		return fmt.Errorf("the row has %d cells, but others have %d", len(line.Cells), len(isText))
	}
	if len(s.Rows)*len(isText) > MostCells {
		return fmt.Errorf("a table may have %d numbers at most", MostCells)
	}
	row := make([]float64, 0, len(isText)-len(s.Labels))
	for column, cell := range line.Cells {
		if isText[column] {
			labels := &s.Labels[column-len(row)]
			labels.Cells = append(labels.Cells, cell)
			continue
		}
		value, err := strconv.ParseFloat(cell, 64)
		if err != nil {
			if !isMissing(cell) {
				return fmt.Errorf("%.40q is not a number with a decimal point", cell)
			}
			value = math.NaN()
		}
		row = append(row, value)
	}
	s.Rows = append(s.Rows, row)
	s.lines = append(s.lines, line.Number)
	return nil
}
