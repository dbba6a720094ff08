package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	"galaxynet/src/formats/table"
	"galaxynet/src/formats/textfile"
)

// fail keeps the first error, so that sections can read on without asking.
func (r *report) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

// has reports whether the folder holds a command's file, of the current generation, and notes it as an input.
func (r *report) has(command, name string) bool {
	if !r.isCurrent(command, name) {
		return false
	}
	if _, err := os.Stat(r.job.Path(name)); errors.Is(err, os.ErrNotExist) {
		return false
	}
	if !slices.Contains(r.inputs, r.job.Path(name)) {
		r.inputs = append(r.inputs, r.job.Path(name))
	}
	return true
}

// open is nil unless the folder has the file.
func (r *report) open(command, name string) *textfile.Reader {
	if !r.has(command, name) {
		return nil
	}
	file, err := textfile.Open(r.job.Path(name))
	if err != nil {
		r.fail(err)
	}
	return file
}

// summary is the members of COMMAND.json that a type has, or nil if the command has not run or is left out.
func summary[Results any](r *report, command string) *Results {
	file := r.open(command, command+".json")
	if file == nil {
		return nil
	}
	defer file.Close()
	results := new(Results)
	if err := json.NewDecoder(file).Decode(results); err != nil {
		r.fail(fmt.Errorf("%s is damaged, so run `galaxynet %s` again: %w", r.job.Path(command+".json"), command, err))
		return nil
	}
	return results
}

// record is a row of a table.
type record struct {
	texts   map[string]string
	numbers map[string]float64 // NaN where empty
}

// records reads the named columns of a command's table: those of words, and then those of numbers.
func (r *report) records(command, name, words, numbers string) []record {
	if !r.has(command, name) {
		return nil
	}
	records, err := readRecords(r.job.Path(name), strings.Fields(words), strings.Fields(numbers))
	if err != nil {
		r.fail(fmt.Errorf("%s is not as GalaxyNet wrote it: %w", r.job.Path(name), err))
	}
	return records
}

func readRecords(path string, words, numbers []string) (records []record, err error) {
	columns := slices.Concat(words, numbers)
	t, err := table.OpenNamed(path, columns...)
	if err != nil {
		return nil, err
	}
	index := map[string]int{}
	for _, column := range columns {
		index[column] = t.Column(column).Index
		if index[column] < 0 {
			return nil, fmt.Errorf("its header names no column %s", column)
		}
	}
	for line, err := range t.Rows() {
		if err != nil {
			return nil, err
		}
		if line.Empty() {
			continue
		}
		row := record{map[string]string{}, map[string]float64{}}
		for _, column := range columns {
			row.texts[column] = line.Cells[index[column]]
		}
		for _, column := range numbers {
			if row.numbers[column], err = table.Value(row.texts[column]); err != nil {
				return nil, fmt.Errorf("line %d: %s is %.40q, not a number", line.Number, column, row.texts[column])
			}
		}
		records = append(records, row)
	}
	return records, nil
}

// where keeps the records with a text in a column.
func where(records []record, column, text string) []record {
	return slices.DeleteFunc(slices.Clone(records), func(row record) bool { return row.texts[column] != text })
}

// with keeps those with a number in a column.
func with(records []record, column string, value float64) []record {
	return slices.DeleteFunc(slices.Clone(records), func(row record) bool { return row.numbers[column] != value })
}

// distinct lists a column's numbers, rising.
func distinct(records []record, column string) (values []float64) {
	for _, row := range records {
		if value := row.numbers[column]; !math.IsNaN(value) {
			values = append(values, value)
		}
	}
	slices.Sort(values)
	return slices.Compact(values)
}

// older reports whether one file was written before another.
func (r *report) older(name, than string) bool {
	first, err1 := os.Stat(r.job.Path(name))
	second, err2 := os.Stat(r.job.Path(than))
	return err1 == nil && err2 == nil && first.ModTime().Before(second.ModTime())
}
