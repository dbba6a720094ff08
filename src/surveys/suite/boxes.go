package suite

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"galaxynet/src/formats/table"
)

const filesColumn = "HaloFiles"

// Boxes is a table of halo boxes.
type Boxes struct {
	Path   string   // of the table, or "" for the one box of the key HaloFiles
	Names  []string // of their parameters
	Files  []string // by box, as in the key HaloFiles
	Values [][]float64
}

// Read reads a table. Anything above the line that names the column HaloFiles is a title, and a column of text is a remark.
func Read(path string) (*Boxes, error) {
	header, rows, err := table.ReadWithPaths(path, filesColumn)
	if err != nil {
		return nil, err
	}
	if rows == nil {
		return nil, fmt.Errorf("%s must have a header with the column %s, and then a row for each box", path, filesColumn)
	}
	b := &Boxes{Path: path, Values: make([][]float64, len(rows))}
	for column, name := range header {
		hasNumber := func(row table.Line) bool { return row.Cells[column] != "" && !table.IsText(row.Cells[column]) }
		switch {
		case strings.EqualFold(name, filesColumn):
			for _, row := range rows {
				b.Files = append(b.Files, row.Cells[column])
			}
		case name != "" && slices.ContainsFunc(rows, hasNumber):
			if err := b.addParameter(name, rows, column); err != nil {
				return nil, fmt.Errorf("%s, %w", path, err)
			}
		}
	}
	return b, nil
}

func (b *Boxes) addParameter(name string, rows []table.Line, column int) error {
	b.Names = append(b.Names, name)
	for box, row := range rows {
		value, err := strconv.ParseFloat(row.Cells[column], 64)
		if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
			return fmt.Errorf("line %d: %s is %.40q, which is not a number", row.Number, name, row.Cells[column])
		}
		b.Values[box] = append(b.Values[box], value)
	}
	return nil
}

// CSV is the table as Read takes it.
func (b *Boxes) CSV() ([]byte, error) {
	text, err := table.CSV([][]string{append(slices.Clone(b.Names), filesColumn)})
	for i, files := range b.Files {
		for _, value := range b.Values[i] {
			text = fmt.Append(text, value, ",")
		}
		text = fmt.Appendf(text, "\"%s\"\n", strings.ReplaceAll(files, `"`, `""`)) // Read splits at spaces too
	}
	return text, err
}

// Describe names a box in a message.
func (b *Boxes) Describe(box int) string {
	if b.Path == "" {
		return filesColumn
	}
	return fmt.Sprintf("%s, box %d (from 0)", b.Path, box)
}

// Column finds a parameter of the boxes, in any letter case. It is -1 if there is none.
func (b *Boxes) Column(name string) int {
	return slices.IndexFunc(b.Names, func(column string) bool { return strings.EqualFold(column, name) })
}
