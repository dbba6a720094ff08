package pointfile

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"galaxynet/src/clustering/pairs"
	"galaxynet/src/formats/signature"
	"galaxynet/src/formats/table"
	"galaxynet/src/formats/textfile"
	"galaxynet/src/haloes/catalogue"
)

const axisNames = "xyz"

// These match names as table.Normalise leaves them. A unit may follow a name, or stand as a word of its own.
var (
	coordinateName = regexp.MustCompile(`^(?:p|pos|position)?([xyz])(?:pos|position)?(?:[\[(].*[\])])?$`)
	weightName     = regexp.MustCompile(`^(w|wt|wgt|wfkp|wsys|wcomp|wtot|weight.*|.*weights?)$`)
	unitWord       = regexp.MustCompile(`^[\[(].*[\])]$`)
	skyName        = regexp.MustCompile(`^(ra|dec)$`)
)

// columns are those of a table of points that matter.
type columns struct {
	position [3]table.Column
	weights  []table.Column
	haloID   table.Column // of a halo finder's table
}

// openText finds the columns by their names, or else takes the first three.
func openText(path string) (*table.Table, columns, error) {
	if err := signature.RequireText(path); err != nil {
		return nil, columns{}, err
	}
	t, err := table.Open(path, func(name string) bool { return coordinateName.MatchString(name) || skyName.MatchString(name) })
	if err != nil {
		return nil, columns{}, err
	}
	t.Names = slices.DeleteFunc(t.Names, unitWord.MatchString)
	catalogue.DropUnwrittenColumns(t)
	c := findColumns(t)
	missing := slices.IndexFunc(c.position[:], func(c table.Column) bool { return c.Index < 0 })
	if missing < 0 {
		return t, c, nil
	}
	if t.Names != nil {
		return nil, c, fmt.Errorf("%s has no column %c: its header must name x, y and z", path, axisNames[missing])
	}
	if err := t.NameLeading("x", "y", "z"); err != nil {
		return nil, c, err
	}
	return t, findColumns(t), checkUnnamed(t)
}

func findColumns(t *table.Table) columns {
	c := columns{haloID: catalogue.HaloIDColumn(t)}
	for axis, letter := range axisNames {
		// A plain x counts before px, which may be a momentum.
		c.position[axis] = t.Column(string(letter))
		if c.position[axis].Index < 0 {
			c.position[axis].Index = slices.IndexFunc(t.Names, func(name string) bool {
				match := coordinateName.FindStringSubmatch(name)
				return match != nil && match[1] == string(letter)
			})
		}
	}
	for index, name := range t.Names {
		if weightName.MatchString(name) {
			c.weights = append(c.weights, table.Column{Index: index, Name: name})
		}
	}
	return c
}

// rowsOfAnIndex is how many rows must count 0, 1, 2... in their first column, for that to be no coordinate.
const rowsOfAnIndex = 10

// checkUnnamed refuses a table of over three columns, whose first numbers its rows or whose title speaks of weights.
func checkUnnamed(t *table.Table) error {
	if len(t.Names) == len(axisNames) {
		return nil
	}
	const remedy = "add a header that names the columns, with x, y and z among them"
	var first []int
	for line, err := range textfile.Lines(t.Path) {
		words := textfile.Fields(line.Text)
		if err != nil || len(words) == 0 {
			continue // reading the rows reports the error
		}
		if line.Number < t.FirstRow.Number {
			if slices.ContainsFunc(words, func(word string) bool { return weightName.MatchString(table.Normalise(word)) }) {
				return fmt.Errorf("%s, line %d: a column seems to hold weights, but pairs counts every point as 1: %s",
					t.Path, line.Number, remedy)
			}
			continue
		}
		number, err := strconv.Atoi(words[0])
		if err != nil || len(first) > 0 && number != first[len(first)-1]+1 {
			return nil
		}
		first = append(first, number)
		if len(first) == rowsOfAnIndex {
			return fmt.Errorf("%s: the first column numbers the rows, and so is not x: %s", t.Path, remedy)
		}
	}
	return nil
}

type textRow struct {
	point    pairs.Point
	position [3]float64
	haloID   int64
}

func (f *file) parseRow(s *table.Scanner, c *columns, row *textRow) {
	for axis := range c.position {
		s.Finite(&c.position[axis]) // refuses what is no number; the position keeps all its digits
		row.position[axis] = s.Float(&c.position[axis])
	}
	var err error
	if row.point, err = f.Box.Place(row.position); err != nil {
		s.Fail(err)
	}
	for i := range c.weights {
		if s.Float(&c.weights[i]) != 1 {
			s.Reject(&c.weights[i], "1, the weight that every point is counted with: remove or rename that column to count without weights")
		}
	}
	if f.areHaloes {
		row.haloID = s.Int(&c.haloID)
	}
}

func (f *file) readText() (points []pairs.Point, err error) {
	t, c, err := openText(f.path)
	if err != nil {
		return nil, err
	}
	if t.Names[len(t.Names)-1] == "" {
		f.noteUnnamed(len(t.Names))
	}
	f.areHaloes = c.haloID.Index >= 0
	from, to := f.World.Share(t.Size)
	parse := func(s *table.Scanner, row *textRow) { f.parseRow(s, &c, row) }
	var haloIDs []int64
	err = table.Read(t, table.Range{From: from, To: to}, f.Threads, parse, func(b *table.Batch[textRow]) error {
		haloIDs = haloIDs[:0]
		for _, row := range b.Rows {
			points = append(points, row.point)
			f.overlap.Add(row.position, f.Box.Sides)
			if f.areHaloes {
				haloIDs = append(haloIDs, row.haloID)
			}
		}
		return f.haloIDs.Add(haloIDs)
	})
	return points, err
}
