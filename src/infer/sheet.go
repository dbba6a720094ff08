package infer

import (
	"fmt"
	"math"
	"slices"
	"strconv"
)

// mostCells bounds the memory of a table, which every rank holds.
const mostCells = 1 << 28

// sheet is a whole table of numbers. Unlike a catalogue, it may have any columns, and empty cells.
type sheet struct {
	path   string
	names  []string // nil without a header
	rows   [][]float64
	blanks []int // rows of only empty cells are left out; each lay after this many others
}

func (s *sheet) width() int { return len(s.rows[0]) }

// name is a column's, or else its number.
func (s *sheet) name(column int) string {
	if s.names != nil && s.names[column] != "" {
		return s.names[column]
	}
	return strconv.Itoa(column + 1)
}

func columnOf(rows [][]float64, column int) []float64 {
	values := make([]float64, len(rows))
	for i, row := range rows {
		values[i] = row[column]
	}
	return values
}

func readSheet(path string) (*sheet, error) {
	s := &sheet{path: path}
	binary, err := isNumPy(path)
	if binary {
		err = s.readNumPy()
	} else if err == nil {
		err = s.readText()
	}
	if err == nil && len(s.rows) == 0 {
		err = fmt.Errorf("%s has no row that is all numbers, with decimal points", path)
	}
	if err == nil {
		s.dropIndex()
		s.dropEmptyEnd()
	}
	return s, err
}

func labelsRows(name string) bool {
	return indexFold([]string{"", "index", "id", "name", "run", "sim", "simulation"}, name) >= 0
}

// dropIndex removes a first column that only labels the rows, as pandas writes it, or counts them.
func (s *sheet) dropIndex() {
	labels := s.names != nil && labelsRows(s.names[0])
	counts := len(s.rows) >= leastSimulations
	for i, row := range s.rows {
		counts = counts && row[0] == s.rows[0][0]+float64(i)
	}
	if s.width() > 1 && (labels || counts) {
		for i := range s.rows {
			s.rows[i] = s.rows[i][1:]
		}
		s.names = s.names[min(1, len(s.names)):]
	}
}

// dropEmptyEnd removes the column that a separator at the end of each line makes.
func (s *sheet) dropEmptyEnd() {
	last := s.width() - 1
	if last > 0 && s.names != nil && s.names[last] == "" && !slices.ContainsFunc(columnOf(s.rows, last), finite) {
		for i := range s.rows {
			s.rows[i] = s.rows[i][:last]
		}
		s.names = s.names[:last]
	}
}

// withBlanks has NaN for the rows of empty cells, which is how pandas writes a row of NaN.
func (s *sheet) withBlanks() (rows [][]float64) {
	done := 0
	for _, place := range s.blanks {
		rows, done = append(append(rows, s.rows[done:place]...), slices.Repeat([]float64{math.NaN()}, s.width())), place
	}
	return append(rows, s.rows[done:]...)
}

func transpose(rows [][]float64) (columns [][]float64) {
	for column := range rows[0] {
		columns = append(columns, columnOf(rows, column))
	}
	return columns
}
