package table

import (
	"regexp"
	"slices"
	"strings"

	"galaxynet/src/formats/textfile"
)

var (
	// Brackets may hold a separator, as in Log_(Vmax/Vmax_max(Tdyn;Tmpeak)).
	bracketed  = regexp.MustCompile(`\([^\s(),;"]*[,;][^\s(),;"]*\)`)
	decoration = regexp.MustCompile(`^.*__|\(\d+\)$|[_*?#]`)
)

// Normalise makes one name of Acc_Rate_1*Tdyn(67) and MDPL2__Rockstar__accRate_1Tdyn.
func Normalise(name string) string { return strings.ToLower(decoration.ReplaceAllString(name, "")) }

// knownNames are the normalised names of a header that was found by them. Each word names a column, unless the first row
// shows that each cell does: a name may have several words, and the index that pandas writes has none.
func (l *layout) knownNames(known func(string) bool) []string {
	byWords := namesByWords(l.header)
	var byCells []string
	for _, cell := range l.header.Cells {
		byCells = append(byCells, Normalise(strings.Join(textfile.Fields(cell), "")))
	}
	byCells = withoutEmptyEnd(byCells)
	row := l.firstRow
	shown := len(byCells) < len(byWords) || len(byCells) == len(row.words())
	if shown && row.fit(len(byCells)) && countKnown(byCells, known) >= leastKnown {
		return byCells
	}
	return byWords
}

func namesByWords(header Line) (names []string) {
	for _, word := range textfile.Fields(bracketed.ReplaceAllString(header.text, "()")) {
		names = append(names, Normalise(word))
	}
	return names
}

// withoutEmptyEnd drops the cell that a separator at the end of a line makes.
func withoutEmptyEnd(cells []string) []string {
	if len(cells) > 0 && cells[len(cells)-1] == "" {
		return cells[:len(cells)-1]
	}
	return cells
}

func countKnown(names []string, known func(string) bool) (found int) {
	for _, name := range names {
		if known(name) {
			found++
		}
	}
	return found
}

// Repeated is the first name that a list has twice, or "".
func Repeated(names []string) string {
	seen := map[string]bool{}
	for _, name := range names {
		if seen[name] && name != "" {
			return name
		}
		seen[name] = true
	}
	return ""
}

// Index finds a name as it is spelt, or else in any letter case. It is -1 if there is none.
func Index(names []string, name string) int {
	if exact := slices.Index(names, name); exact >= 0 {
		return exact
	}
	return slices.IndexFunc(names, func(own string) bool { return strings.EqualFold(own, name) })
}
