package table

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"galaxynet/src/formats/textfile"
)

// Value is the number in a cell, or NaN if the cell marks it as missing.
func Value(cell string) (float64, error) {
	value, err := strconv.ParseFloat(cell, 64)
	switch {
	case err == nil:
		return value, nil
	case isMissing(cell):
		return math.NaN(), nil
	}
	return 0, fmt.Errorf("%.40q is not a number with a decimal point", cell)
}

func isNumber(cell string) bool {
	_, err := strconv.ParseFloat(cell, 64)
	return err == nil
}

func isNotNumber(cell string) bool { return !isNumber(cell) }

// isMissing recognises a number that is not there, as R, C, Python or a spreadsheet marks it.
func isMissing(cell string) bool {
	return slices.Contains([]string{"", "na", "n/a", "-nan", "null", "none"}, strings.ToLower(cell)) || textfile.IsFailedCell(cell)
}

// misspeltNumber matches cells of which a whole column is a mistake, and no column of text.
var misspeltNumber = regexp.MustCompile(`^[-+−]?(` +
	`\d*[.,]\d[^./]*|` + // 1,5 and 1.5kg
	`\d[\d.,'\pZ]*(%|\pZ\S+)?|` + // 1 000 and 15 kg
	`[\d.][-+\d.eE]*( +[-+]?[\d.][-+\d.eE]*)+)$`) // 1.5 -2.5, in a row that mixes separators

// IsText reports whether a cell is neither a number, however it is spelt, nor a mark of a missing one.
func IsText(cell string) bool {
	return !isNumber(cell) && !isMissing(cell) && !misspeltNumber.MatchString(cell)
}

// isNumeric reports whether a cell is meant as a number, even if it is misspelt.
func isNumeric(cell string) bool { return !IsText(cell) && !isMissing(cell) }
