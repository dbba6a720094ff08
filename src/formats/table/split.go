package table

import (
	"encoding/csv"
	"iter"
	"regexp"
	"strings"
	"sync"
)

// separators are tried in this order. A comma comes late because it may be decimal, and a space because it may lie within a cell.
const separators = "\t;, "

var quoted = regexp.MustCompile(`"[^"]*"`)

// separatorOf is the first separator that a line has outside quotes.
func separatorOf(line string) rune {
	if strings.Contains(line, `"`) {
		line = quoted.ReplaceAllString(line, "")
	}
	for _, separator := range separators {
		if strings.ContainsRune(line, separator) {
			return separator
		}
	}
	return ' '
}

// splitLine is a line's cells, without their quotes and the blanks around them.
type splitLine struct {
	cells  []string
	starts []int // where each lies in the line, with its opening quote
}

// split cuts a line at a separator. A run of spaces is one separator, so only the others can enclose an empty cell.
func split(line string, separator rune) (s splitLine) {
	line = strings.TrimRight(line, " ")
	if strings.Contains(line, `"`) {
		if s, err := splitQuoted(line, separator); err == nil {
			return s
		}
	}
	if separator == ' ' {
		s.cells = strings.Fields(line)
	} else {
		s.cells = strings.Split(line, string(separator))
	}
	s.starts = make([]int, len(s.cells))
	next := 0
	for i, padded := range s.cells {
		start := next + strings.Index(line[next:], padded)
		s.cells[i] = strings.TrimSpace(padded)
		s.starts[i] = start
		next = start + len(padded) + len(string(separator))
	}
	return s
}

// lineReader is a csv.Reader that is given one line after another, and so keeps its buffers.
type lineReader struct {
	*csv.Reader
	line strings.Reader
}

var lineReaders = sync.Pool{New: func() any {
	r := new(lineReader)
	r.Reader = csv.NewReader(&r.line)
	r.LazyQuotes = true
	r.FieldsPerRecord = -1 // any number
	return r
}}

func splitQuoted(line string, separator rune) (s splitLine, err error) {
	reader := lineReaders.Get().(*lineReader)
	defer lineReaders.Put(reader)
	reader.line.Reset(line)
	reader.Comma = separator
	reader.TrimLeadingSpace = separator != '\t'
	if s.cells, err = reader.Read(); err != nil {
		return s, err
	}
	s.starts = make([]int, len(s.cells))
	for i, padded := range s.cells {
		_, column := reader.FieldPos(i)
		s.cells[i] = strings.TrimSpace(padded)
		s.starts[i] = column - 1
	}
	return s, nil
}

// splitsOfWidth yields the ways to split a row into a known number of cells. A comma or semicolon may end the row.
func splitsOfWidth(line string, width int) iter.Seq[splitLine] {
	return func(yield func(splitLine) bool) {
		for _, separator := range separators {
			if separator != ' ' && !strings.ContainsRune(line, separator) {
				continue
			}
			s := split(line, separator)
			if len(s.cells) == width+1 && s.cells[width] == "" && separator != '\t' {
				s = splitLine{s.cells[:width], s.starts[:width]}
			}
			if len(s.cells) == width && !yield(s) {
				return
			}
		}
	}
}
