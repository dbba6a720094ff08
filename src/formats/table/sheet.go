package table

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
)

// MostCells bounds the memory of a table, which every rank holds.
const MostCells = 1 << 28

// leastCounted is the number of rows from which a run of whole numbers is no chance.
const leastCounted = 100

// Sheet is a table of numbers, in which those that are missing are NaN.
type Sheet struct {
	Path   string
	Names  []string // of the columns of numbers; nil without a header
	Rows   [][]float64
	Labels []Labels // the other columns

	lines  []int64 // of the rows; nil in an array
	blanks []int64 // the lines of only empty cells, which are left out
}

// Labels is a column of text, or of numbers that identify the rows.
type Labels struct {
	Name  string
	Cells []string
	IsID  bool // its name, place or values say that it identifies the rows
}

// ReadSheet reads a table that has at least one number.
func ReadSheet(path string) (*Sheet, error) {
	s := &Sheet{Path: path}
	binary, err := IsNumPy(path)
	if binary {
		err = s.readNumPy()
	} else if err == nil {
		err = s.readText()
	}
	if err != nil {
		return nil, err
	}
	if len(s.Rows) == 0 || s.Width() == 0 {
		return nil, fmt.Errorf("%s has no row of numbers, with decimal points", path)
	}
	if name := Repeated(s.Names); name != "" {
		return nil, fmt.Errorf("%s has two columns named %s: give each its own name", path, name)
	}
	s.dropEmptyEnd()
	s.setIDsApart()
	return s, nil
}

// Width is the number of columns of numbers.
func (s *Sheet) Width() int { return len(s.Rows[0]) }

// Name is a column's, or else its number.
func (s *Sheet) Name(column int) string {
	if s.Names != nil && s.Names[column] != "" {
		return s.Names[column]
	}
	return strconv.Itoa(column + 1)
}

// Place says where a row stands, for a message.
func (s *Sheet) Place(row int) string {
	if s.lines == nil {
		return fmt.Sprintf("%s, row %d (from 0)", s.Path, row)
	}
	return fmt.Sprintf("%s, line %d", s.Path, s.lines[row])
}

var idName = regexp.MustCompile(`^(?i)(unnamed: 0|index|idx|id|name|(row|run|sim|simulation)([_ ]?(id|index|name|number))?)$`)

// NamesRows reports whether a column of this name identifies the rows.
func NamesRows(name string) bool { return idName.MatchString(name) }

// setIDsApart makes labels of the columns that are named as IDs, and of a first one that has no name or counts the rows.
func (s *Sheet) setIDsApart() {
	for column := len(s.Names) - 1; column > 0; column-- {
		if NamesRows(s.Names[column]) {
			s.SetApart(column)
		}
	}
	unnamed := s.Names != nil && s.Names[0] == "" && !slices.ContainsFunc(s.Labels, func(l Labels) bool { return l.Name == "" })
	if unnamed || NamesRows(s.Name(0)) || countsRows(ColumnOf(s.Rows, 0)) {
		s.SetApart(0)
	}
}

// countsRows reports whether values are a run of whole numbers, in any order. It sorts them.
func countsRows(values []float64) bool {
	if len(values) < leastCounted || values[0] != math.Floor(values[0]) {
		return false
	}
	slices.Sort(values)
	for i, value := range values {
		if value != values[0]+float64(i) {
			return false
		}
	}
	return true
}

// SetApart turns a column of numbers into IDs, unless it is the only one.
func (s *Sheet) SetApart(column int) {
	if s.Width() == 1 {
		return
	}
	ids := Labels{IsID: true}
	for i, row := range s.Rows {
		ids.Cells = append(ids.Cells, strconv.FormatFloat(row[column], 'f', -1, 64))
		s.Rows[i] = slices.Delete(row, column, column+1)
	}
	if s.Names != nil {
		ids.Name = s.Names[column]
		s.Names = slices.Delete(s.Names, column, column+1)
	}
	s.Labels = append(s.Labels, ids)
}

// dropEmptyEnd removes the column that a separator at the end of each line makes.
func (s *Sheet) dropEmptyEnd() {
	last := s.Width() - 1
	hasNumber := func(row []float64) bool { return !math.IsNaN(row[last]) }
	if last > 0 && s.Names != nil && s.Names[last] == "" && !slices.ContainsFunc(s.Rows, hasNumber) {
		for i := range s.Rows {
			s.Rows[i] = s.Rows[i][:last]
		}
		s.Names = s.Names[:last]
	}
}

// Blanks is the number of lines of only empty cells. They may be spacers, or rows of NaN as pandas writes them.
func (s *Sheet) Blanks() int { return len(s.blanks) }

// KeepBlanks takes those lines for rows of NaN.
func (s *Sheet) KeepBlanks() {
	for _, line := range s.blanks {
		row, _ := slices.BinarySearch(s.lines, line)
		s.lines = slices.Insert(s.lines, row, line)
		s.Rows = slices.Insert(s.Rows, row, slices.Repeat([]float64{math.NaN()}, s.Width()))
		for i := range s.Labels {
			s.Labels[i].Cells = slices.Insert(s.Labels[i].Cells, row, "")
		}
	}
	s.blanks = nil
}

// ColumnOf is one value of each row.
func ColumnOf(rows [][]float64, column int) []float64 {
	values := make([]float64, len(rows))
	for i, row := range rows {
		values[i] = row[column]
	}
	return values
}

// Transpose is the columns of some rows.
func Transpose(rows [][]float64) (columns [][]float64) {
	for column := range rows[0] {
		columns = append(columns, ColumnOf(rows, column))
	}
	return columns
}
