// Package suite lays out a set of simulations: their halo boxes, and their draws from the priors.
package suite

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"galaxynet/src/csvfile"
	"galaxynet/src/draw"
	"galaxynet/src/params"
	"galaxynet/src/prior"
	"galaxynet/src/textfile"
)

// The tables that one command leaves in the folder for the next.
const (
	TableName      = "boxes.csv" // from mock
	ParametersName = "parameters.csv"
	SummariesName  = "summaries.csv"
	GroupsName     = "groups.csv"
	ObservedName   = "observed.csv" // from summarise
)

const filesColumn = "HaloFiles"

// Boxes is a table of halo boxes.
type Boxes struct {
	Names  []string // of their parameters
	Files  []string // by box, as in the key HaloFiles
	Values [][]float64
}

var cell = regexp.MustCompile(`"(?:[^"]|"")*"|[^\s,;"]+`)

// Read reads a table. Anything above the line that names the column HaloFiles is a title.
func Read(path string) (*Boxes, error) {
	b, files := new(Boxes), -1
	for line, err := range textfile.Lines(path) {
		if err != nil {
			return nil, err
		}
		text := strings.TrimSpace(line.Text)
		isComment := textfile.IsComment(text)
		if isComment {
			text = text[1:]
		}
		cells := cell.FindAllString(text, -1)
		for i, c := range cells {
			if c[0] == '"' {
				cells[i] = strings.ReplaceAll(c[1:len(c)-1], `""`, `"`)
			}
		}
		cells = slices.DeleteFunc(cells, func(c string) bool { return c == "" })
		switch {
		case files < 0:
			if files = slices.IndexFunc(cells, func(c string) bool { return strings.EqualFold(c, filesColumn) }); files >= 0 {
				b.Names = slices.Delete(cells, files, files+1)
			}
		case !isComment && len(cells) > 0:
			if err := b.add(cells, files); err != nil {
				return nil, fmt.Errorf("%s, line %d: %w", path, line.Number, err)
			}
		}
	}
	if b.Files == nil {
		return nil, fmt.Errorf("%s must have a header with the column %s, and then a row for each box", path, filesColumn)
	}
	return b, nil
}

func (b *Boxes) add(cells []string, files int) error {
	if len(cells) != len(b.Names)+1 {
		return fmt.Errorf("%d values stand under %d columns; put quotes around files with a space or a comma", len(cells), len(b.Names)+1)
	}
	b.Files = append(b.Files, cells[files])
	values := make([]float64, len(b.Names))
	for i, text := range slices.Delete(cells, files, files+1) {
		var err error
		if values[i], err = strconv.ParseFloat(text, 64); err != nil || math.IsNaN(values[i]-values[i]) {
			return fmt.Errorf("%s is %.40q, which is not a number", b.Names[i], text)
		}
	}
	b.Values = append(b.Values, values)
	return nil
}

// CSV is the table as Read takes it.
func (b *Boxes) CSV() ([]byte, error) {
	text, err := csvfile.Table([][]string{append(slices.Clone(b.Names), filesColumn)})
	for i, files := range b.Files {
		for _, value := range b.Values[i] {
			text = fmt.Append(text, value, ",")
		}
		text = fmt.Appendf(text, "\"%s\"\n", strings.ReplaceAll(files, `"`, `""`)) // Read splits at spaces too
	}
	return text, err
}

// Priors reads that key, which may be empty. Each prior needs a name; those of keys are given their declared spelling.
func Priors(p *params.Parameters) (priors []prior.Prior, err error) {
	if p.Priors == "" {
		return nil, nil
	}
	if priors, err = prior.Parse(p.Priors); err == nil && priors[0].Name == "" {
		return nil, errors.New("the key Priors must name what each one varies, as in HOD_LogMmin:uniform(12.5,13.2)")
	}
	for i := range priors {
		if key := params.Variable(priors[i].Name, "Occupation", "Sample", "Suite", "Spectrum", "Simulation"); key != "" {
			priors[i].Name = key
		}
	}
	return priors, err
}

// Draw returns rows of values from Richtmyer's sequence, the multiples of the roots of the primes, with a
// random start. Any run of it covers the priors evenly.
func Draw(priors []prior.Prior, rows int, key draw.Key) [][]float64 {
	values, prime := make([][]float64, rows), int64(1)
	for i, p := range priors {
		for prime++; !big.NewInt(prime).ProbablyPrime(0); {
			prime++
		}
		for row := range values {
			_, u := math.Modf(key.Uniform(int64(i)) + float64(row)*math.Sqrt(float64(prime)))
			values[row] = append(values[row], p.Quantile(max(u, 1e-15)))
		}
	}
	return values
}
