package trees

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"galaxynet/src/formats/table"
	"galaxynet/src/formats/textfile"
	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/haloes/schema"
)

// consistentTrees is Consistent Trees' tree_*.dat, and tables of forests with its columns.
var consistentTrees = format{recognises: isTrees, open: openText}

// isTrees tells Consistent Trees' tree_*.dat from its hlists, which begin with the same columns. A table
// of forests has neither the count nor the #tree lines, but starts each row with its tree_id.
func isTrees(c *catalogue.Candidate) bool {
	t, err := c.Table()
	if err != nil {
		return false
	}
	isForests := t.Column("tree_id").Index == 0 && t.Column("desc_id").Index >= 0
	return isForests || t.Count >= 0 || slices.ContainsFunc(t.Comments, func(line textfile.Line) bool {
		words := textfile.Fields(line.Text)
		return len(words) == 2 && strings.EqualFold(words[0], "#tree")
	})
}

// measured are the fields that the rows of a tree must give.
const measured = schema.HaloFields &^ schema.History

type textFile struct {
	*table.Table
	finder                        catalogue.FinderTable
	descendant, progenitors, main table.Column
}

func openText(c *catalogue.Candidate) (*file, error) {
	t, err := c.Table()
	if err != nil {
		return nil, err
	}
	statement, err := catalogue.ReadStatement(t)
	if err != nil {
		return nil, err
	}
	text := &textFile{t, catalogue.NewFinderTable(t), t.Column("desc_id"), t.Column("num_prog"), t.Column("mmp?")}
	missing := catalogue.FinderNames(measured &^ text.finder.Fields)
	for _, column := range []table.Column{text.finder.Scale, text.descendant} {
		if column.Index < 0 {
			missing = append(missing, column.Name)
		}
	}
	if missing != nil {
		return nil, fmt.Errorf("%s has no column %s", c.Path, strings.Join(missing, ", "))
	}
	text.finder.Fields = measured
	return &file{Statement: statement, trees: t.Count, size: t.Size, read: text.read}, nil
}

func (t *textFile) parse(s *table.Scanner, how *reading, r *record) {
	t.finder.Parse(s, &how.factors, how.limits, &r.Found, new(schema.Row))
	if err := r.checkSize(); err != nil {
		s.Fail(err)
	}
	r.descendant = s.Int(&t.descendant)
	r.main = t.main.Index >= 0 && s.Int(&t.main) != 0
	r.progenitors = -1
	if t.progenitors.Index >= 0 {
		r.progenitors = int32(s.Int(&t.progenitors))
	}
}

// read takes each tree whose root, which is its first row, starts in the range.
func (t *textFile) read(from, to int64, how reading, visit func([]record) error) error {
	lines := table.Range{From: from, To: to, Overrun: true}
	var tree []record
	mine := lines.HoldsFirstRow(t.Table) // the rows before the first root are otherwise another rank's
	finishTree := func() error {
		if len(tree) == 0 {
			return nil
		}
		err := visit(tree)
		tree = tree[:0]
		return err
	}
	parse := func(s *table.Scanner, r *record) { t.parse(s, &how, r) }
	err := table.Read(t.Table, lines, how.threads, parse, func(b *table.Batch[record]) error {
		for i := range b.Rows {
			isRoot := b.Rows[i].descendant < 0
			if b.Beyond && (isRoot || !mine) {
				return io.EOF
			}
			if isRoot {
				if err := finishTree(); err != nil {
					return err
				}
				mine = true
			}
			if mine {
				tree = append(tree, b.Rows[i])
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return finishTree()
}
