package table

import (
	"fmt"
	"slices"
)

func (s *Sheet) readNumPy() error {
	a, err := OpenArray(s.Path)
	if err != nil {
		return err
	}
	defer a.Close()
	if cells := a.Rows * a.Columns; cells == 0 || cells > MostCells {
		return fmt.Errorf("%s holds %v of %s, but must be a table of 1 to %d numbers of 32 or 64 bits", s.Path, a.Shape, a.Type, MostCells)
	}
	const valuesAtOnce = 1 << 16
	rowsAtOnce := max(1, valuesAtOnce/a.Columns)
	values := make([]float64, a.Rows*a.Columns)
	for part := range slices.Chunk(values, rowsAtOnce*a.Columns) {
		if err := a.Read(part, len(s.Rows), a.Columns); err != nil {
			return err
		}
		s.Rows = slices.AppendSeq(s.Rows, slices.Chunk(part, a.Columns))
	}
	return nil
}

func (s *Sheet) readText() error {
	l, err := findLayout(s.Path, func(string) bool { return false })
	if err != nil {
		return err
	}
	if err := l.checkHeaderWidth(s.Path); err != nil {
		return err
	}
	s.nameColumns(l.namesAsWritten(), l.isText)
	for line, err := range rowsFrom(s.Path, l.firstBlankOrRow(), len(l.isText)) {
		if err != nil {
			return err
		}
		if line.Empty() {
			s.blanks = append(s.blanks, line.Number)
		} else if err := s.add(line, l.isText); err != nil {
			return fmt.Errorf("%s, line %d: %w", s.Path, line.Number, err)
		}
	}
	return nil
}

// nameColumns deals the names, which may be nil, to the columns of numbers and those of text.
func (s *Sheet) nameColumns(names []string, isText []bool) {
	for column := range isText {
		name := ""
		if names != nil {
			name = names[column]
		}
		if isText[column] {
			s.Labels = append(s.Labels, Labels{Name: name, IsID: NamesRows(name) || name == "" && column == 0})
		} else if names != nil {
			s.Names = append(s.Names, name)
		}
	}
}

func (s *Sheet) add(line Line, isText []bool) error {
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
		value, err := Value(cell)
		if err != nil {
			return err
		}
		row = append(row, value)
	}
	s.Rows = append(s.Rows, row)
	s.lines = append(s.lines, line.Number)
	return nil
}
