package infer

import (
	"encoding/csv"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"galaxynet/src/textfile"
)

// missing marks a number that is not there, in R, C or Python.
var missing = []string{"", "na", "n/a", "-nan", "null", "none"}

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

func isNumber(word string) bool {
	_, err := strconv.ParseFloat(word, 64)
	return err == nil
}

// numbers parses a row. wrong is its first word that is neither a number nor marks a missing one.
func numbers(words []string) (row []float64, wrong string) {
	row = make([]float64, len(words))
	for i, word := range words {
		var err error
		if row[i], err = strconv.ParseFloat(word, 64); err != nil {
			if row[i] = math.NaN(); !slices.Contains(missing, strings.ToLower(word)) && !textfile.IsFailedCell(word) {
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
		text := strings.TrimLeft(line.Text, " ")
		isComment := textfile.IsComment(text)
		if isComment {
			text = text[1:]
		}
		words := cells(text)
		blank := !slices.ContainsFunc(words, func(word string) bool { return word != "" })
		if blank && !isComment && strings.ContainsAny(text, `,;"`) && len(titles)+len(s.rows) > 0 {
			s.blanks = append(s.blanks, len(s.rows))
		}
		if blank || isComment && s.rows != nil {
			continue
		}
		underHeader := !isComment && titles != nil && len(titles[len(titles)-1]) == len(words) && isNumber(words[len(words)-1])
		if underHeader && len(words) > 1 && labelsRows(titles[len(titles)-1][0]) {
			words[0] = "0" // for any text; dropIndex removes it
		}
		row, wrong := numbers(words)
		switch title := wrong != "" && !isNumber(words[0]) && !textfile.IsFailedCell(words[0]) && !underHeader; {
		case s.rows == nil && len(titles) < mostTitles && (isComment || title || countsColumns(words) && !underHeader):
			titles, s.blanks = append(titles, words), nil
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

// readGroups takes any text for a label.
func readGroups(path string, simulations int) (labels []string, err error) {
	if binary, err := isNumPy(path); err != nil {
		return nil, err
	} else if binary {
		s, err := readSheet(path)
		if err != nil {
			return nil, err
		}
		for _, row := range s.rows {
			labels = append(labels, fmt.Sprint(row))
		}
	} else {
		indexed := false
		for line, err := range textfile.Lines(path) {
			if err != nil {
				return nil, err
			}
			if words := cells(line.Text); strings.Join(words, "") != "" && !textfile.IsComment(words[0]) {
				if indexed = indexed || words[0] == ""; indexed { // by pandas
					words = words[1:]
				}
				labels = append(labels, strings.Join(words, ","))
			}
		}
		if len(labels) == simulations+1 {
			labels = labels[1:]
		}
	}
	if len(labels) != simulations {
		return nil, fmt.Errorf("%s has %d rows, but needs one for each of the %d simulations, and at most a header", path, len(labels), simulations)
	}
	return labels, nil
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
