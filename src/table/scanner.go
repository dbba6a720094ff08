package table

import (
	"bytes"
	"fmt"
	"math"
	"strconv"

	"galaxynet/kernels"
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
}

func (s *Scanner) start(t *Table) {
	s.table, s.line, s.word, s.err = t, 0, 0, nil
	s.words.Split(s.text)
}

func (s *Scanner) next() bool {
	for s.err == nil && s.line < len(s.words.LineEnds) {
		end := int(s.words.LineEnds[s.line])
		s.row, s.word, s.line = s.words.Starts[s.word:end], end, s.line+1
		if len(s.row) > 0 && s.text[s.row[0]] != '#' {
			return len(s.row) == len(s.table.Names) || s.mend()
		}
	}
	return false
}

// mend takes a row with a comment at its end, or with empty values between its delimiters.
func (s *Scanner) mend() bool {
	columns := len(s.table.Names)
	if len(s.row) > columns && s.text[s.row[columns]] == '#' {
		return true
	}
	start := bytes.LastIndexAny(s.text[:s.row[0]], "\r\n") + 1
	line := s.text[start:][:bytes.IndexAny(s.text[start:], "\r\n")]
	for _, delimiter := range []string{",", ";", "\t"} {
		noDecimalComma := delimiter == "," || !bytes.ContainsRune(line, ',')
		if len(s.row) < columns && bytes.Count(line, []byte(delimiter)) == columns-1 && noDecimalComma {
			s.delimited = s.delimited[:0]
			for value := range bytes.SplitSeq(line, []byte(delimiter)) {
				s.delimited = append(s.delimited, uint32(start+len(value)-len(bytes.TrimLeft(value, ` "`))))
				start += len(value) + 1
			}
			s.row = s.delimited
			return true
		}
	}
	s.Fail(fmt.Errorf("it has %d values, but the header names %d columns (is the file cut off, a value empty, or a comma decimal?)",
		len(s.row), columns))
	return false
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
func (s *Scanner) Word(c Column) string {
	text := s.text[s.row[c.Index]:]
	return string(text[:bytes.IndexAny(text, kernels.Separators+"\r\n")])
}

// Reject fails because of one value.
func (s *Scanner) Reject(c Column, wanted string) {
	s.Fail(fmt.Errorf("%s is %.40q, not %s", c.Name, s.Word(c), wanted))
}

// Float reads a value, which is NaN if it is no number.
func (s *Scanner) Float(c Column) float64 {
	if value, exact := quickFloat(s.text[s.row[c.Index]:]); exact {
		return value
	}
	value, err := strconv.ParseFloat(s.Word(c), 64)
	if err != nil {
		return math.NaN()
	}
	return value
}

// Finite reads a value that a float32 can hold.
func (s *Scanner) Finite(c Column) float64 {
	value := s.Float(c)
	if !(math.Abs(value) <= math.MaxFloat32) {
		s.Reject(c, "a finite number")
	}
	return value
}

// Int reads a whole number.
func (s *Scanner) Int(c Column) int64 {
	text := s.text[s.row[c.Index]:]
	sign := signLength(text)
	if value, end := digits(0, text, sign); kernels.IsGap[text[end]] && end > sign && end-sign <= 18 {
		return int64(value) * int64(1-2*sign)
	}
	if value, err := strconv.ParseInt(s.Word(c), 10, 64); err == nil {
		return value
	}
	// numpy.savetxt writes whole numbers as floats, which hold them exactly up to 2^53.
	value := s.Float(c)
	if value != math.Trunc(value) || math.Abs(value) >= 1<<53 {
		s.Reject(c, "a whole number")
	}
	return int64(value)
}

func signLength(text []byte) int {
	if text[0] == '-' {
		return 1
	}
	return 0
}

// digits adds those that stand at i to a number, and returns where they end.
func digits(number uint64, text []byte, i int) (uint64, int) {
	for ; text[i]-'0' < 10; i++ {
		number = 10*number + uint64(text[i]-'0')
	}
	return number, i
}

// quickFloat takes a number whose digits and power of ten are both exact in a float64, so that one
// operation rounds it correctly (Clinger 1990). That is nearly every number in a catalogue, and
// several times as fast as strconv. The text ends in a line end.
func quickFloat(text []byte) (value float64, exact bool) {
	sign := signLength(text)
	mantissa, end := digits(0, text, sign)
	count, power := end-sign, 0
	if text[end] == '.' {
		point := end + 1
		mantissa, end = digits(mantissa, text, point)
		count, power = count+end-point, point-end
	}
	if text[end]|0x20 == 'e' {
		first, negative := end+1, signLength(text[end+1:])
		if text[first] == '+' || negative == 1 {
			first++
		}
		var exponent uint64
		if exponent, end = digits(0, text, first); end == first || end-first > 3 {
			return 0, false
		}
		power += int(exponent) * (1 - 2*negative)
	}
	if !kernels.IsGap[text[end]] || count == 0 || count > 18 || mantissa > 1<<53 || power < -22 || power > 22 {
		return 0, false
	}
	if value = float64(int64(mantissa)); power < 0 {
		value /= powersOfTen[-power]
	} else {
		value *= powersOfTen[power]
	}
	return math.Float64frombits(math.Float64bits(value) | uint64(sign)<<63), true
}

var powersOfTen = func() (powers [23]float64) {
	for n := range powers {
		powers[n] = math.Pow10(n)
	}
	return powers
}()
