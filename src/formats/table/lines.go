package table

import (
	"iter"
	"regexp"
	"slices"
	"strings"

	"galaxynet/src/formats/textfile"
)

// Line is a line of a table, split into its cells.
type Line struct {
	Number  int64
	Cells   []string
	Comment bool // it starts with #, which the cells lack

	source    textfile.Line
	text      string // without the # of a comment, or a remark after a row
	delimited bool   // by commas, semicolons or tabs, and not by spaces
}

// Lines yields the lines that hold more than white space, and then any error.
func Lines(path string) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		for source, err := range textfile.Lines(path) {
			if err != nil {
				yield(Line{}, err)
				return
			}
			if strings.TrimSpace(source.Text) != "" && !yield(newLine(source), nil) {
				return
			}
		}
	}
}

func newLine(source textfile.Line) Line {
	line := Line{Number: source.Number, source: source, text: strings.Trim(source.Text, " ")}
	// A spreadsheet may indent a comment, or save it in quotes.
	line.Comment = textfile.IsComment(strings.TrimLeft(line.text, "\t\""))
	if line.Comment {
		line.text = strings.Replace(line.text, "#", "", 1)
	} else {
		line.text = withoutRemark(line.text)
	}
	separator := separatorOf(line.text)
	line.delimited = separator != ' '
	line.Cells = split(line.text, separator).cells
	return line
}

var remarkStart = regexp.MustCompile(`[\d.]\s+#`)

// withoutRemark cuts off a comment that follows a number, outside quotes.
func withoutRemark(row string) string {
	if !strings.Contains(row, "#") {
		return row
	}
	for _, match := range remarkStart.FindAllStringIndex(row, -1) {
		inQuotes := strings.Count(row[:match[0]], `"`)%2 == 1
		if !inQuotes && textfile.IsComment(row[match[1]-1:]) {
			return row[:match[0]+1]
		}
	}
	return row
}

// Empty reports whether all cells are.
func (l Line) Empty() bool {
	return !slices.ContainsFunc(l.Cells, func(cell string) bool { return cell != "" })
}

// words are the pieces between separators of any kind, as the scanner of large tables first sees them.
func (l Line) words() []string { return textfile.Fields(l.text) }

// fit splits the line anew if it has another number of cells, and reports whether it then has that many.
func (l *Line) fit(width int) bool {
	if len(l.Cells) == width {
		return true
	}
	for s := range splitsOfWidth(l.text, width) {
		l.Cells = s.cells
		return true
	}
	return false
}
