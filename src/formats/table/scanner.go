package table

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"galaxynet/kernels"
	"galaxynet/src/formats/textfile"
)

// Scanner gives the values of one row. Its first failure ends the reading.
type Scanner struct {
	table        *Table
	buffer, text []byte
	offset       int64 // of text in the file's

	words      kernels.Words
	line, word int      // the next of each
	row        []uint32 // where each value starts
	delimited  []uint32
	err        error

	// The columns that have been asked for are parsed together, as each row is reached.
	wanted []uint32
	values []float64 // by column; NaN if it was not, or is not a plain number
}

func (s *Scanner) start(t *Table) {
	s.table = t
	s.line, s.word = 0, 0
	s.err = nil
	if s.values == nil {
		s.values = slices.Repeat([]float64{math.NaN()}, len(t.Names))
	}
	s.words.Split(s.text)
}

func (s *Scanner) next() bool {
	for s.err == nil && s.line < len(s.words.LineEnds) {
		end := int(s.words.LineEnds[s.line])
		s.row = s.words.Starts[s.word:end]
		s.word = end
		s.line++
		if len(s.row) > 0 && (s.text[s.row[0]] != '#' || !s.isComment()) {
			if (len(s.row) != len(s.values) || s.table.hasText) && !s.mend() {
				return false
			}
			kernels.ParseNumbers(s.values, s.text, s.row, s.wanted)
			return true
		}
	}
	return false
}

func (s *Scanner) isComment() bool {
	const longestMark = len("#DIV/0!") + 1
	text := s.text[s.row[0]:]
	return textfile.IsComment(string(text[:min(len(text), longestMark)]))
}

// mend takes a row with a comment at its end, or with empty values or several words between its delimiters.
func (s *Scanner) mend() bool {
	columns := len(s.table.Names)
	if len(s.row) > columns && s.text[s.row[columns]] == '#' {
		return true
	}
	start := bytes.LastIndexAny(s.text[:s.row[0]], "\r\n") + 1
	line := string(s.text[start:][:bytes.IndexAny(s.text[start:], "\r\n")])
	for cells := range splitsOfWidth(line, columns) {
		if s.takeCells(line, start, cells) {
			return true
		}
	}
	if len(s.row) == columns {
		return true
	}
	s.Fail(fmt.Errorf("it has %d values, but the header names %d columns (is the file cut off, a value empty, or a comma decimal?)",
		len(s.row), columns))
	return false
}

// takeCells makes the row that of a line's cells, if they are valid. A cell of several words is no number: in quotes it is
// read with the quotes, and so fails as one. Without, a first word that is a number shows a wrong separator or a decimal comma.
func (s *Scanner) takeCells(line string, lineStart int, split splitLine) bool {
	s.delimited = s.delimited[:0]
	for i, cell := range split.cells {
		start := split.starts[i]
		if !strings.ContainsAny(cell, kernels.Separators) {
			start += strings.Index(line[start:], cell) // past a quote or blanks
		} else if words := textfile.Fields(cell); line[start] != '"' && len(words) > 0 && isNumber(words[0]) {
			return false
		}
		s.delimited = append(s.delimited, uint32(lineStart+start))
	}
	s.row = s.delimited
	return true
}

// Fail ends the reading with an error about this row.
func (s *Scanner) Fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

func (s *Scanner) failure() error {
	if s.err == nil {
		return nil
	}
	return s.table.errorAt(s.offset+int64(s.row[0]), s.err)
}

// Word is a value's text.
func (s *Scanner) Word(c *Column) string {
	text := s.text[s.row[c.Index]:]
	if text[0] == '"' { // several words, up to the closing quote
		return string(text[:bytes.IndexByte(text[1:], '"')+2])
	}
	return string(text[:bytes.IndexAny(text, kernels.Separators+"\r\n")])
}

// Reject fails because of one value.
func (s *Scanner) Reject(c *Column, wanted string) {
	s.Fail(fmt.Errorf("%s is %.40q, not %s", c.Name, s.Word(c), wanted))
}

// Float reads a value, which is NaN if it is no number.
func (s *Scanner) Float(c *Column) float64 {
	if value := s.values[c.Index]; !math.IsNaN(value) {
		return value
	}
	if !slices.Contains(s.wanted, uint32(c.Index)) {
		s.wanted = append(s.wanted, uint32(c.Index))
	}
	value, err := strconv.ParseFloat(s.Word(c), 64)
	if err != nil {
		return math.NaN()
	}
	return value
}

// Finite reads a value that a float32 can hold.
func (s *Scanner) Finite(c *Column) float32 {
	if value := s.values[c.Index]; value == value { //nolint:staticcheck // math.IsNaN would keep this from being inlined
		return float32(value)
	}
	return s.unusualFinite(c)
}

func (s *Scanner) unusualFinite(c *Column) float32 {
	value := s.Float(c)
	if !(math.Abs(value) <= math.MaxFloat32) {
		s.Reject(c, "a finite number")
	}
	return float32(value)
}

// exactInFloat is the size up to which a float64 holds every whole number.
const exactInFloat = 1 << 53

// Int reads a whole number, which numpy.savetxt writes as a float.
func (s *Scanner) Int(c *Column) int64 {
	if value := s.Float(c); math.Abs(value) < exactInFloat && float64(int64(value)) == value {
		return int64(value)
	}
	value, err := strconv.ParseInt(s.Word(c), 10, 64)
	if err != nil {
		s.Reject(c, "a whole number")
	}
	return value
}
