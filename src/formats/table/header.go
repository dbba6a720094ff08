// Package table reads large text tables of numbers: in ranges, so that ranks can share a file,
// and on several threads.
package table

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"galaxynet/src/formats/textfile"
)

// mostHeaderLines ends the search for column names in something that is no table.
const mostHeaderLines = 1000

// leastKnown is the number of known names that make a line the header.
const leastKnown = 2

// Table is a file whose header has been read.
type Table struct {
	Path     string
	Names    []string        // as Normalise leaves them; nil if no line names the columns
	Comments []textfile.Line // the header's other lines
	FirstRow textfile.Line   // its Number is 0 if there is none
	// Count is a number that stands alone above the rows, as in Consistent Trees' files, or else -1.
	Count int64
	// Size is that of the file. Only a Direct one can be read from the middle at no cost.
	Size   int64
	Direct bool

	// hasText says that the first row holds words other than numbers. Counting a row's words is then no
	// check, because a name of two words makes up for an empty value.
	hasText bool
}

var (
	// Brackets may hold a separator, as in Log_(Vmax/Vmax_max(Tdyn;Tmpeak)).
	bracketed  = regexp.MustCompile(`\([^\s(),;"]*[,;][^\s(),;"]*\)`)
	decoration = regexp.MustCompile(`^.*__|\(\d+\)$|[_*?#]`)
	unnamed    = regexp.MustCompile(`^("")?[,;\t]`)
)

// Normalise makes one name of Acc_Rate_1*Tdyn(67) and MDPL2__Rockstar__accRate_1Tdyn.
func Normalise(name string) string { return strings.ToLower(decoration.ReplaceAllString(name, "")) }

// Open reads the header. The columns are named by its line with the most known names, if that has two.
func Open(path string, known func(name string) bool) (*Table, error) {
	t := &Table{Path: path, Count: -1}
	var header textfile.Line
	mostKnown := leastKnown - 1
	for line, err := range textfile.Lines(path) {
		if err != nil {
			return nil, err
		}
		words := textfile.Fields(line.Text)
		if len(words) == 0 {
			continue
		}
		if names, found := namesIn(line.Text, known); found > mostKnown {
			t.Names, header, mostKnown = names, line, found
			continue
		}
		if t.Names != nil && !textfile.IsComment(words[0]) {
			count, err := strconv.ParseInt(words[0], 10, 64)
			if len(words) > 1 || err != nil || count < 0 || t.Count >= 0 {
				t.FirstRow = line
				break
			}
			t.Count = count
			continue
		}
		if t.Comments = append(t.Comments, line); len(t.Comments) > mostHeaderLines {
			if t.Names != nil {
				return nil, fmt.Errorf("%s has over %d lines of comments before its first row", path, mostHeaderLines)
			}
			break
		}
	}
	t.hasText = slices.ContainsFunc(textfile.Fields(t.FirstRow.Text), isText)
	t.nameByCells(header.Text, known)
	for i, name := range t.Names {
		if known(name) && slices.Index(t.Names, name) < i {
			return nil, fmt.Errorf("%s, line %d: two columns are named %s", path, header.Number, name)
		}
	}
	if unnamed.MatchString(header.Text) && t.Names != nil && len(textfile.Fields(t.FirstRow.Text)) == len(t.Names)+1 {
		t.Names = slices.Insert(t.Names, 0, "") // the index that pandas writes
	}
	return t, t.measure()
}

func namesIn(line string, known func(string) bool) (names []string, found int) {
	for _, word := range textfile.Fields(bracketed.ReplaceAllString(strings.Replace(line, "#", "", 1), "()")) {
		names = append(names, Normalise(word))
	}
	found = countKnown(names, known)
	if found == 0 || strings.HasSuffix(names[0], ":") { // the latter explains a column
		return nil, 0
	}
	return names, found
}

func (t *Table) measure() error {
	text, err := textfile.Open(t.Path)
	if err != nil {
		return err
	}
	defer text.Close()
	info, err := text.File.Stat()
	if err == nil {
		t.Size, t.Direct = info.Size(), text.Direct
	}
	return err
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
