package table

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const (
	// The layout is found from this many lines with numbers, or from this many in all.
	sampledRows, sampledLines = 100, 1100
	// mostComments is the number of comments that may lie above the first row.
	mostComments = 1000
	// leastKnown is the number of known names that make a line the header.
	leastKnown = 2
)

// layout is what the first lines of a table show of it. A Line that the table lacks has the Number 0.
type layout struct {
	head                    []Line // the lines that were read to find it
	header, units, firstRow Line
	count                   Line // a whole number that stands alone between header and rows

	named  bool   // the header was found by its names, and not by the table's shape
	isText []bool // by column, if it was found by its shape
}

// findLayout is how every reader finds the header, the units and the first row. The header is the line with the most known
// names, if that has two. Otherwise the table's shape decides. All other lines above the first row are titles or comments.
func findLayout(path string, known func(name string) bool) (*layout, error) {
	l := new(layout)
	mostKnown := leastKnown - 1
	rows := 0
	for line, err := range Lines(path) {
		if err != nil {
			return nil, err
		}
		l.head = append(l.head, line)
		if found := knownNamesIn(line, known); found > mostKnown {
			l.header = line
			l.named = true
			mostKnown = found
			continue
		}
		if l.named {
			l.placeUnderHeader(line)
			if l.firstRow.Number > 0 {
				break
			}
			if len(l.head) > mostComments {
				return nil, fmt.Errorf("%s has over %d lines of comments before its first row", path, mostComments)
			}
			continue
		}
		if !line.Comment && slices.ContainsFunc(line.Cells, isNumber) {
			rows++
		}
		if rows == sampledRows || len(l.head) == sampledLines {
			break
		}
	}
	if !l.named {
		l.findByShape()
	}
	return l, nil
}

// placeUnderHeader takes the latest line of the head for the units, the count or the first row, unless it is a comment.
func (l *layout) placeUnderHeader(line Line) {
	words := line.words()
	straightUnder := l.head[len(l.head)-2].Number == l.header.Number
	switch {
	case len(words) == 0:
	case line.Comment:
		if straightUnder && len(line.Cells) == len(l.header.Cells) && line.HoldsUnits() {
			l.units = line
		}
	case l.units.Number == 0 && line.givesUnitsTo(l.header, straightUnder):
		l.units = line
	case l.count.Number == 0 && len(words) == 1 && parseCount(words[0]) >= 0:
		l.count = line
	default:
		l.firstRow = line
	}
}

// parseCount is negative for a word that is no count.
func parseCount(word string) int64 {
	count, err := strconv.ParseInt(word, 10, 64)
	if err != nil {
		return noCount
	}
	return count
}

func knownNamesIn(line Line, known func(string) bool) int {
	names := namesByWords(line)
	if len(names) == 0 || strings.HasSuffix(names[0], ":") { // as in "#Mvir: Halo mass", which explains a column
		return 0
	}
	return countKnown(names, known)
}
