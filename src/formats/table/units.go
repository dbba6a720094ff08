package table

import (
	"regexp"
	"slices"
	"strings"
)

var (
	noUnit = regexp.MustCompile(`^(?i)([-–—]*|units?|unitless|dimensionless)$`)
	unit   = regexp.MustCompile(`^(?i)([\[(].*|.*[/^].*|(log\w* ?)?(m_?sun|[kmg]?pc|[km]?ev|dex|deg|degrees?|rad|radians?|[mg]?yr))$`)
)

// HoldsUnits reports whether a line has no number, and mostly units, or dashes in their place.
func (l Line) HoldsUnits() bool {
	if slices.ContainsFunc(l.Cells, isNumber) {
		return false
	}
	units := 0
	for _, cell := range l.Cells {
		if unit.MatchString(cell) || noUnit.MatchString(cell) {
			units++
		}
	}
	return 2*units > len(l.Cells)
}

// givesUnitsTo reports whether a line holds the units of a header above it. Straight under a list of names, any words do.
func (l Line) givesUnitsTo(header Line, straightUnder bool) bool {
	if l.HoldsUnits() && !header.HoldsUnits() {
		return true
	}
	return straightUnder && header.isListOfNames() && slices.ContainsFunc(l.Cells, IsText) && !slices.ContainsFunc(l.Cells, isNumber)
}

// isListOfNames reports whether a line is single words that differ, between delimiters. A title is not.
func (l Line) isListOfNames() bool {
	if l.Comment || !l.delimited || Repeated(l.Cells) != "" {
		return false
	}
	return !slices.Contains(l.Cells[1:], "") && !strings.Contains(strings.Join(l.Cells, ""), " ")
}

// Unit is what the row of units says of a column, without any brackets. It is "" if it says nothing.
func (t *Table) Unit(c Column) string {
	if c.Index < 0 || c.Index >= len(t.Units.Cells) {
		return ""
	}
	stated := strings.Trim(t.Units.Cells[c.Index], "[]()")
	if noUnit.MatchString(stated) {
		return ""
	}
	return stated
}
