package infer

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/sbinet/npyio/npy"

	"galaxynet/src/catalogue"
	"galaxynet/src/textfile"
)

// mostCells bounds the memory of a table, which every rank holds.
const mostCells = 1 << 28

// sheet is a whole table of numbers. Unlike a catalogue, it may have any columns, and empty cells.
type sheet struct {
	path  string
	names []string // nil without a header
	rows  [][]float64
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

func isNumPy(path string) (bool, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() { // a pipe would lose its first bytes here
		return false, fmt.Errorf("%s is not a plain file", path)
	}
	signature, err := catalogue.Signature(path)
	return strings.HasPrefix(signature, string(npy.Magic[:])), err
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
		err = fmt.Errorf("%s has no row of numbers", path)
	}
	if err == nil {
		s.dropIndex()
	}
	return s, err
}

// dropIndex removes a first column that only labels the rows, as pandas writes it, or counts them.
func (s *sheet) dropIndex() {
	labels := s.names != nil && slices.Contains([]string{"", "index", "id", "run", "sim", "simulation"}, strings.ToLower(s.names[0]))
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

// cells splits a line. Only commas, semicolons and tabs can enclose an empty cell.
func cells(line string) []string {
	for _, separator := range "\t;," {
		if !strings.ContainsRune(line, separator) {
			continue
		}
		words := strings.Split(line, string(separator))
		if strings.Contains(line, `"`) {
			reader := csv.NewReader(strings.NewReader(line))
			reader.Comma, reader.LazyQuotes, reader.TrimLeadingSpace = separator, true, separator != '\t'
			if quoted, err := reader.Read(); err == nil {
				words = quoted
			}
		}
		for i := range words {
			words[i] = strings.TrimSpace(words[i])
		}
		return words
	}
	return textfile.Fields(line)
}

// numbers parses a row. wrong is its first word that is neither a number nor marks a missing one.
func numbers(words []string) (row []float64, wrong string) {
	row = make([]float64, len(words))
	for i, word := range words {
		var err error
		if row[i], err = strconv.ParseFloat(word, 64); err != nil {
			if row[i] = math.NaN(); !slices.Contains([]string{"", "na", "n/a", "#n/a", "-nan", "null", "none"}, strings.ToLower(word)) {
				return nil, word
			}
		}
	}
	return row, ""
}

// readText takes the last line above the numbers that has as many cells for their header.
func (s *sheet) readText() error {
	const mostTitles = 1000
	var titles [][]string
	for line, err := range textfile.Lines(s.path) {
		if err != nil {
			return err
		}
		text, isComment := strings.CutPrefix(strings.TrimLeft(line.Text, " "), "#")
		words := cells(text)
		if !slices.ContainsFunc(words, func(word string) bool { return word != "" }) || isComment && s.rows != nil {
			continue
		}
		row, wrong := numbers(words)
		switch _, notNumber := strconv.ParseFloat(words[len(words)-1], 64); {
		case s.rows == nil && len(titles) < mostTitles && (isComment || wrong != "" && notNumber != nil || countsColumns(words)):
			titles = append(titles, words)
		case s.rows == nil && wrong != "" && !strings.ContainsAny(text, "\t;,") && len(titles) < mostTitles && wrong == words[0]:
			titles = append(titles, words)
		case wrong != "":
			return fmt.Errorf("%s, line %d: %.40q is not a number with a decimal point", s.path, line.Number, wrong)
		case s.rows != nil && len(row) != s.width():
			return fmt.Errorf("%s, line %d: the row has %d cells, but the first has %d", s.path, line.Number, len(row), s.width())
		case len(s.rows)*len(row) > mostCells:
			return fmt.Errorf("%s has over %d numbers", s.path, mostCells)
		default:
			s.rows = append(s.rows, row)
		}
	}
	for _, title := range titles {
		if s.rows != nil && len(title) == s.width() {
			s.names = title
		}
	}
	if s.names != nil && countsColumns(s.names) { // they say nothing, and InferParameters counts from 1
		unnamed := s.names[0] == ""
		if s.names = make([]string, s.width()); !unnamed {
			s.names = nil
		}
	}
	return nil
}

// countsColumns recognises the header 0,1,2 that pandas gives to columns without names.
func countsColumns(words []string) bool {
	if words[0] == "" {
		words = words[1:]
	} else if len(words) == 1 {
		return false
	}
	for i, word := range words {
		if word != strconv.Itoa(i) {
			return false
		}
	}
	return len(words) > 0
}

// readNumPy takes a list for one column.
func (s *sheet) readNumPy() error {
	content, err := os.ReadFile(s.path)
	if err != nil {
		return err
	}
	array, err := npy.NewReader(bytes.NewReader(content))
	if err != nil {
		return fmt.Errorf("%s: %w", s.path, err)
	}
	kind := array.Header.Descr
	read := map[string]func(*npy.Reader) ([]float64, error){
		"f4": readAs[float32], "f8": readAs[float64], "i4": readAs[int32], "i8": readAs[int64],
	}[strings.TrimLeft(kind.Type, "<>")]
	shape := append(slices.Clone(kind.Shape), 1, 1)
	rows, columns := shape[0], shape[1]
	if read == nil || len(kind.Shape) > 2 || min(rows, columns) < 1 || float64(rows)*float64(columns) > mostCells {
		return fmt.Errorf("%s holds %v of %s, but must be a table of 1 to %d numbers of 32 or 64 bits", s.path, kind.Shape, kind.Type, mostCells)
	}
	if len(content)/int(kind.Type[len(kind.Type)-1]-'0') < rows*columns {
		return fmt.Errorf("%s is cut off", s.path)
	}
	values, err := read(array)
	if err != nil {
		return fmt.Errorf("%s is cut off or damaged: %w", s.path, err)
	}
	if kind.Fortran {
		values = slices.Concat(transpose(slices.Collect(slices.Chunk(values, rows)))...)
	}
	s.rows = slices.Collect(slices.Chunk(values, columns))
	return nil
}

func transpose(rows [][]float64) (columns [][]float64) {
	for column := range rows[0] {
		columns = append(columns, columnOf(rows, column))
	}
	return columns
}

func readAs[T float32 | float64 | int32 | int64](array *npy.Reader) ([]float64, error) {
	var stored []T
	err := array.Read(&stored)
	values := make([]float64, len(stored))
	for i, value := range stored {
		values[i] = float64(value)
	}
	return values, err
}
