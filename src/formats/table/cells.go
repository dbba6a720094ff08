package table

import (
	"strconv"
	"strings"

	"galaxynet/src/formats/textfile"
)

// delimiters are tried in this order on a line whose words are not its values.
const delimiters = ",;\t "

// cell is the text between two delimiters, without the blanks around it.
type cell struct {
	offset int // in the line
	text   string
}

// splitCells cuts a line at a delimiter, except between quotes. A run of spaces is one delimiter.
func splitCells(line string, delimiter rune) (cells []cell) {
	start, quoted := 0, false
	for i, c := range line + string(delimiter) {
		if c == '"' {
			quoted = !quoted
		}
		if c != delimiter || quoted {
			continue
		}
		text := strings.TrimLeft(line[start:i], " ")
		if text != "" || delimiter != ' ' {
			cells = append(cells, cell{i - len(text), strings.TrimRight(text, " ")})
		}
		start = i + 1
	}
	return cells
}

// valueOffset is where the scanner is to read a cell. Several words are no number: in quotes they are read with the
// quotes, and so fail as one. Without, a first word that is a number shows a wrong delimiter or a decimal comma.
func (c cell) valueOffset() (offset int, valid bool) {
	words := textfile.Fields(c.text)
	if len(words) <= 1 {
		return c.offset + len(c.text) - len(strings.TrimLeft(c.text, ` "`)), true
	}
	return c.offset, c.text[0] == '"' || isText(words[0])
}

func isText(word string) bool {
	_, notNumber := strconv.ParseFloat(word, 64)
	return notNumber != nil
}

// nameByCells names the columns anew, if a name has several words and the header has a cell for each of the first row's.
func (t *Table) nameByCells(header string, known func(string) bool) {
	for _, delimiter := range delimiters {
		cells := splitCells(strings.Replace(header, "#", "", 1), delimiter)
		if len(cells) >= len(t.Names) || len(cells) != len(splitCells(t.FirstRow.Text, delimiter)) {
			continue
		}
		var names []string
		for _, c := range cells {
			names = append(names, Normalise(strings.Join(textfile.Fields(c.text), "")))
		}
		if countKnown(names, known) >= leastKnown {
			t.Names = names
			return
		}
	}
}

func countKnown(names []string, known func(string) bool) (found int) {
	for _, name := range names {
		if known(name) {
			found++
		}
	}
	return found
}
