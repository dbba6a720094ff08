package inference

import (
	"fmt"
	"slices"
	"strconv"

	"galaxynet/src/formats/table"
)

// readGroups gives each row of the parameters its group, for which any text serves.
func readGroups(path string, parameters *table.Sheet) (groups []string, err error) {
	header, rows, err := readCells(path, len(parameters.Rows))
	if err != nil {
		return nil, err
	}
	var ids []table.Labels
	groups = make([]string, len(rows))
	for column := range rows[0] {
		labels := table.Labels{IsID: true}
		if header != nil {
			labels.Name = header[column]
		}
		for _, row := range rows {
			labels.Cells = append(labels.Cells, row[column])
		}
		// Beside the groups there may be the simulations' own IDs, which would make a group of each row.
		if len(rows[0]) > 1 && len(distinct(labels.Cells)) == len(rows) {
			labels.IsID = table.NamesRows(labels.Name) || labels.Name == ""
			ids = append(ids, labels)
			continue
		}
		for row, cell := range labels.Cells {
			groups[row] += strconv.Quote(cell)
		}
	}
	if len(ids) == len(rows[0]) {
		groups = ids[0].Cells
	}
	return groups, checkIDs(parameters, path, ids)
}

// readCells takes a known number of rows from the end of a table. That tells a header from labels that are text.
func readCells(path string, count int) (header []string, rows [][]string, err error) {
	binary, err := table.IsNumPy(path)
	if binary {
		rows, err = arrayCells(path)
	} else if err == nil {
		rows, err = table.ReadLastRows(path, count)
	}
	if err != nil {
		return nil, nil, err
	}
	// A first row that recurs is one row too many, unless it is the 0 that pandas writes for a header.
	recurs := func(row []string) bool { return slices.Equal(row, rows[0]) && row[0] != "0" }
	if len(rows) == count+1 && !binary && !slices.ContainsFunc(rows[1:], recurs) {
		header = rows[0]
		rows = rows[1:]
	}
	if len(rows) != count {
		return nil, nil, fmt.Errorf("%s has %d rows, but needs one for each of the %d simulations, and at most a header",
			path, len(rows), count)
	}
	return header, rows, nil
}

func arrayCells(path string) (rows [][]string, err error) {
	array, err := table.ReadSheet(path)
	if err != nil {
		return nil, err
	}
	for _, row := range array.Rows {
		rows = append(rows, []string{fmt.Sprint(row)})
	}
	return rows, nil
}
