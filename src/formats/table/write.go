package table

import (
	"bytes"
	"encoding/csv"
	"math"
	"strconv"
	"strings"
)

// CSV is a CSV file.
func CSV(rows [][]string) ([]byte, error) {
	var file bytes.Buffer
	err := csv.NewWriter(&file).WriteAll(rows)
	return file.Bytes(), err
}

// Number is a value in such a file, which is empty if it is not finite.
func Number(x float64) string {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return ""
	}
	return strconv.FormatFloat(x, 'g', 8, 64)
}

// Numbers is Number for each of some values.
func Numbers(values ...float64) (texts []string) {
	for _, value := range values {
		texts = append(texts, Number(value))
	}
	return texts
}

// Text keeps a spreadsheet from taking a name for a formula.
func Text(name string) string {
	if name != "" && strings.ContainsAny(name[:1], "=+-@\t\r") {
		return "'" + name
	}
	return name
}

// Exact is a header and rows of numbers with all their digits, for a later command to read.
func Exact(names []string, rows [][]float64) ([]byte, error) {
	all, err := CSV([][]string{names})
	for _, row := range rows {
		for i, value := range row {
			if i > 0 {
				all = append(all, ',')
			}
			all = strconv.AppendFloat(all, value, 'g', -1, 64)
		}
		all = append(all, '\n')
	}
	return all, err
}
