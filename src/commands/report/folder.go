package report

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"galaxynet/src/formats/textfile"
)

// fail keeps the first error, so that sections can read on without asking.
func (r *report) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

// open is nil if the folder lacks a command's file, or that belongs to another generation.
func (r *report) open(command, name string) *textfile.Reader {
	if !r.isCurrent(command, name) {
		return nil
	}
	file, err := textfile.Open(r.Path(name))
	if err == nil {
		if !slices.Contains(r.inputs, r.Path(name)) {
			r.inputs = append(r.inputs, r.Path(name))
		}
	} else if !errors.Is(err, os.ErrNotExist) {
		r.fail(err)
	}
	return file
}

// summary is the members of COMMAND.json that a type has, or nil if the command has not run or is left out.
func summary[Results any](r *report, command string) *Results {
	file, results := r.open(command, command+".json"), new(Results)
	if file == nil {
		return nil
	}
	defer file.Close()
	if err := json.NewDecoder(file).Decode(results); err != nil {
		r.fail(fmt.Errorf("%s is damaged, so run `galaxynet %s` again: %w", r.Path(command+".json"), command, err))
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
func (r *report) records(command, name, words, numbers string) (records []record) {
	file := r.open(command, name)
	if file == nil {
		return nil
	}
	defer file.Close()
	reader := csv.NewReader(file)
	header, err := reader.Read()
	for _, column := range strings.Fields(words + " " + numbers) {
		if err == nil && !slices.Contains(header, column) {
			err = fmt.Errorf("line 1 names no column %s", column)
		}
	}
	for err == nil {
		var fields []string
		if fields, err = reader.Read(); err != nil {
			break
		}
		row := record{map[string]string{}, map[string]float64{}}
		for i, column := range header {
			row.texts[column] = fields[i]
		}
		for column := range strings.FieldsSeq(numbers) {
			value, bad := strconv.ParseFloat(row.texts[column], 64)
			if row.texts[column] == "" {
				value = math.NaN()
			} else if line, _ := reader.FieldPos(0); bad != nil {
				err = fmt.Errorf("line %d: %s is %.40q, not a number", line, column, row.texts[column])
			}
			row.numbers[column] = value
		}
		records = append(records, row)
	}
	if !errors.Is(err, io.EOF) || header == nil {
		r.fail(fmt.Errorf("%s is not as GalaxyNet wrote it: %w", r.Path(name), err))
		return nil
	}
	return records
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
	first, err1 := os.Stat(r.Path(name))
	second, err2 := os.Stat(r.Path(than))
	return err1 == nil && err2 == nil && first.ModTime().Before(second.ModTime())
}
