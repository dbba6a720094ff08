package table

import (
	"encoding/csv"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"galaxynet/src/formats/textfile"
)

// Line is a line of a table, split into its cells.
type Line struct {
	Number    int64
	Cells     []string
	Comment   bool // it starts with #, which the cells lack
	delimited bool // by commas, semicolons or tabs, and not by spaces
}

// Empty reports whether all cells are.
func (l Line) Empty() bool {
	return !slices.ContainsFunc(l.Cells, func(cell string) bool { return cell != "" })
}

// Lines yields the lines that hold more than white space, and then any error.
func Lines(path string) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		for raw, err := range textfile.Lines(path) {
			if err != nil {
				yield(Line{}, err)
				return
			}
			if strings.TrimSpace(raw.Text) == "" {
				continue
			}
			text := strings.Trim(raw.Text, " ")
			line := Line{Number: raw.Number, Comment: textfile.IsComment(text)}
			if line.Comment {
				text = text[1:]
			}
			line.Cells, line.delimited = split(text)
			if !yield(line, nil) {
				return
			}
		}
	}
}

var quoted = regexp.MustCompile(`"[^"]*"`)

// split finds a line's cells. Only commas, semicolons and tabs can enclose an empty one.
func split(line string) (cells []string, delimited bool) {
	hasQuotes, bare := strings.Contains(line, `"`), line
	if hasQuotes {
		bare = quoted.ReplaceAllString(line, "")
	}
	separator := ' '
	for _, candidate := range ",;\t" { // the last that is there, as a comma may be decimal
		if strings.ContainsRune(bare, candidate) {
			separator = candidate
		}
	}
	delimited = separator != ' '
	if delimited {
		cells = strings.Split(line, string(separator))
	} else {
		cells = strings.Fields(line)
	}
	if hasQuotes {
		reader := csv.NewReader(strings.NewReader(line))
		reader.Comma = separator
		reader.LazyQuotes = true
		reader.TrimLeadingSpace = separator != '\t'
		if unquoted, err := reader.Read(); err == nil {
			cells = unquoted
		}
	}
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	return cells, delimited
}

func isNumber(cell string) bool {
	_, err := strconv.ParseFloat(cell, 64)
	return err == nil
}

// isMissing recognises a number that is not there, as R, C, Python or a spreadsheet marks it.
func isMissing(cell string) bool {
	return slices.Contains([]string{"", "na", "n/a", "-nan", "null", "none"}, strings.ToLower(cell)) || textfile.IsFailedCell(cell)
}

// misspeltNumber matches 1,5 and 1 000, and a number before a unit. A column of them is a mistake, and no column of text.
var misspeltNumber = regexp.MustCompile(`^[-+−]?(\d*[.,]\d[^./]*|\d[\d.,'\pZ]*(%|\pZ\S+)?)$`)

// IsText reports whether a cell is neither a number, however it is spelt, nor a mark of a missing one.
func IsText(cell string) bool {
	return !isNumber(cell) && !isMissing(cell) && !misspeltNumber.MatchString(cell)
}

var unit = regexp.MustCompile(`^(?i)([-–—]*|units?|unitless|dimensionless|[\[(].*|.*[/^].*|` +
	`(log\w* ?)?(m_?sun|[kmg]?pc|[km]?ev|dex|deg|degrees?|rad|radians?|[mg]?yr))$`)

// HoldsUnits reports whether a line has no number, and mostly units, or dashes in their place.
func (l Line) HoldsUnits() bool {
	units := 0
	for _, cell := range l.Cells {
		if unit.MatchString(cell) {
			units++
		}
	}
	return 2*units > len(l.Cells) && !slices.ContainsFunc(l.Cells, isNumber)
}
