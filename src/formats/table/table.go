// Package table reads and writes tables, as text or as NumPy arrays.
//
// All text goes through one set of rules: findLayout tells titles, header, units and rows apart, split finds a line's cells,
// and Value their numbers. Three readers build on them:
//
//   - Open and Read parse a large table with known columns: in ranges, so that ranks can share it, and on several threads.
//   - Open and Table.Rows give the cells of a small table with known columns.
//   - ReadSheet holds a whole table with any columns.
package table

import (
	"fmt"
	"iter"
	"slices"

	"galaxynet/src/formats/textfile"
)

// noCount is the Count of a table that states none.
const noCount = -1

// Table is a file whose header has been read.
type Table struct {
	Path     string
	Names    []string        // as Normalise leaves them; nil if no line has the known names
	Units    Line            // the row of units; its Number is 0 if there is none
	Comments []textfile.Line // the titles and comments above the first row
	FirstRow textfile.Line   // its Number is 0 if there is none
	// Count is a number that stands alone above the rows, as in Consistent Trees' files, or else -1.
	Count int64
	// Size is that of the file. Only a Direct one can be read from the middle at no cost.
	Size   int64
	Direct bool

	layout *layout
	// hasText says that the first row holds words other than numbers. Counting a row's words is then no
	// check, because a name of two words makes up for an empty value.
	hasText bool
}

// Open reads the header. The columns are named by its line with the most known names, if that has two.
func Open(path string, known func(name string) bool) (*Table, error) {
	l, err := findLayout(path, known)
	if err != nil {
		return nil, err
	}
	t := &Table{Path: path, Units: l.units, Comments: l.comments(), FirstRow: l.firstRow.source, Count: noCount, layout: l}
	t.hasText = slices.ContainsFunc(l.firstRow.words(), isNotNumber)
	if l.count.Number > 0 {
		t.Count = parseCount(l.count.words()[0])
	}
	if l.named {
		t.Names = l.knownNames(known)
	}
	for i, name := range t.Names {
		if known(name) && slices.Index(t.Names, name) < i {
			return nil, fmt.Errorf("%s, line %d: two columns are named %s", path, l.header.Number, name)
		}
	}
	return t, t.measure()
}

// OpenNamed is Open with a list of the known names.
func OpenNamed(path string, names ...string) (*Table, error) {
	known := map[string]bool{}
	for _, name := range names {
		known[Normalise(name)] = true
	}
	return Open(path, func(name string) bool { return known[name] })
}

// comments are the lines above the first row, other than a header with known names and the count.
func (l *layout) comments() (comments []textfile.Line) {
	for _, line := range l.head {
		if line.Number == l.firstRow.Number {
			break
		}
		isHeader := l.named && line.Number == l.header.Number
		if !isHeader && line.Number != l.count.Number && !line.Empty() {
			comments = append(comments, line.source)
		}
	}
	return comments
}

func (t *Table) measure() error {
	text, err := textfile.Open(t.Path)
	if err != nil {
		return err
	}
	defer text.Close()
	info, err := text.File.Stat()
	if err != nil {
		return err
	}
	t.Size = info.Size()
	t.Direct = text.Direct
	return nil
}

// Column is a column's place and its name for messages.
type Column struct {
	Index int // -1 if there is none
	Name  string
}

// Column finds the first of several names that the table has.
func (t *Table) Column(names ...string) Column {
	for _, name := range names {
		if index := slices.Index(t.Names, Normalise(name)); index >= 0 {
			return Column{index, name}
		}
	}
	return Column{-1, names[0]}
}

// Rows yields the rows, each with a cell for every name or else Empty, and then any error.
func (t *Table) Rows() iter.Seq2[Line, error] {
	return rowsFrom(t.Path, t.FirstRow.Number, len(t.Names))
}

// rowsFrom yields the lines from one on that are no comments. From line 0 there are none.
func rowsFrom(path string, first int64, width int) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		if first == 0 {
			return
		}
		for line, err := range Lines(path) {
			if err == nil && (line.Comment || line.Number < first) {
				continue
			}
			if err == nil && !line.Empty() && !line.fit(width) {
				err = fmt.Errorf("%s, line %d: the row has %d cells, but others have %d", path, line.Number, len(line.Cells), width)
			}
			if !yield(line, err) || err != nil {
				return
			}
		}
	}
}

// errorAt names the line at an offset, which a reader that starts midway has to count first.
func (t *Table) errorAt(offset int64, cause error) error {
	var number int64
	for line, err := range textfile.Lines(t.Path) {
		if err != nil || line.Offset > offset {
			break
		}
		number = line.Number
	}
	return fmt.Errorf("%s, line %d: %w", t.Path, number, cause)
}
