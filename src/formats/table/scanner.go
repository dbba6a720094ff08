package table

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"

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
	s.table, s.line, s.word, s.err = t, 0, 0, nil
	if s.values == nil {
		s.values = slices.Repeat([]float64{math.NaN()}, len(t.Names))
	}
	s.words.Split(s.text)
}

func (s *Scanner) next() bool {
	for s.err == nil && s.line < len(s.words.LineEnds) {
		end := int(s.words.LineEnds[s.line])
		s.row, s.word, s.line = s.words.Starts[s.word:end], end, s.line+1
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
	text := s.text[s.row[0]:]
	return textfile.IsComment(string(text[:min(len(text), 8)]))
}

// mend takes a row with a comment at its end, or with empty values or several words between its delimiters.
func (s *Scanner) mend() bool {
	columns := len(s.table.Names)
	if len(s.row) > columns && s.text[s.row[columns]] == '#' {
		return true
	}
	start := bytes.LastIndexAny(s.text[:s.row[0]], "\r\n") + 1
	line := string(s.text[start:][:bytes.IndexAny(s.text[start:], "\r\n")])
	for _, delimiter := range delimiters {
		cells := splitCells(line, delimiter)
		if len(cells) == columns+1 && cells[columns].text == "" && delimiter != '\t' { // a delimiter ends the line
			cells = cells[:columns]
		}
		if len(cells) == columns && s.takeCells(start, cells) {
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

// takeCells makes the row that of a line's cells, if they are valid.
func (s *Scanner) takeCells(lineStart int, cells []cell) bool {
	s.delimited = s.delimited[:0]
	for _, c := range cells {
		offset, valid := c.valueOffset()
		if !valid {
			return false
		}
		s.delimited = append(s.delimited, uint32(lineStart+offset))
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
	if text[0] == '"' { // several words, which splitCells found to end in another quote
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

// Int reads a whole number. numpy.savetxt writes those as floats, which hold them up to 2^53.
func (s *Scanner) Int(c *Column) int64 {
	if value := s.Float(c); math.Abs(value) < 1<<53 && float64(int64(value)) == value {
		return int64(value)
	}
	value, err := strconv.ParseInt(s.Word(c), 10, 64)
	if err != nil {
		s.Reject(c, "a whole number")
	}
	return value
}
