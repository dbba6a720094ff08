package catalogue

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"galaxynet/src/formats/table"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/machine/spool"
)

// MostSnapshots is the most that trees, or a table of several, may hold.
const MostSnapshots = 2000

// NewRows returns an empty list of a snapshot's rows.
func NewRows(scratch *spool.File) *spool.List[schema.Row] {
	const runBytes = 1 << 17
	return spool.NewList[schema.Row](scratch, runBytes)
}

// Spooled is a snapshot of which each rank already holds its rows. They came from the paths,
// and their IDs are known to differ.
func Spooled(header schema.Header, fields schema.Fields, paths []string, rows *spool.List[schema.Row]) *Snapshot {
	s := &Snapshot{Header: header, Fields: fields, spooled: rows, distinct: true}
	for _, path := range paths {
		s.files = append(s.files, &file{Statement: NewStatement(path), fields: fields})
	}
	return s
}

type rowAtScale struct {
	Row   [1]schema.Row
	scale uint32 // its bits, which make a quicker key
}

// occurrence says that a file has rows of a scale factor.
type occurrence struct{ scale, file uint32 }

// scaleSorter deals one rank's rows to a list for each scale factor.
type scaleSorter struct {
	Readers
	lists map[uint32]*spool.List[schema.Row] // by the bits of the scale factor
	seen  []occurrence
}

func (sorter *scaleSorter) listOf(scale uint32) *spool.List[schema.Row] {
	if sorter.lists[scale] == nil {
		sorter.lists[scale] = NewRows(sorter.Scratch)
	}
	return sorter.lists[scale]
}

// read deals the rows in a range of a file.
func (sorter *scaleSorter) read(f *file, fileIndex uint32, part table.Range) error {
	parse := f.finder.parser(f.fields, f.Factors(f.hubble), f.limits, 0)
	parseRow := func(s *table.Scanner, row *rowAtScale) { row.scale = math.Float32bits(parse(s, &row.Row[0])) }
	inFile := map[uint32]*spool.List[schema.Row]{}
	return table.Read(f.table, part, sorter.Threads, parseRow, func(b *table.Batch[rowAtScale]) error {
		for k := range b.Rows {
			row := &b.Rows[k]
			list := inFile[row.scale]
			if list == nil {
				list = sorter.listOf(row.scale)
				inFile[row.scale] = list
				sorter.seen = append(sorter.seen, occurrence{row.scale, fileIndex})
				if len(sorter.lists) > MostSnapshots {
					return fmt.Errorf("%s has over %d values of scale: is it a light cone?", f.Path, MostSnapshots)
				}
			}
			if err := list.Append(row.Row[:]...); err != nil {
				return err
			}
		}
		return nil
	})
}

// sortOut reads tables that may mix snapshots, and sorts their rows by scale factor.
func sortOut(files []*file, header schema.Header, by Readers) (snapshots []*Snapshot, err error) {
	sorter := &scaleSorter{Readers: by, lists: map[uint32]*spool.List[schema.Row]{}}
	for i, part := range shares(by.World, files) {
		if err = sorter.read(files[i], uint32(i), table.Range{From: part[0], To: part[1]}); err != nil {
			break
		}
	}
	if err := by.World.Agree(err); err != nil {
		return nil, err
	}

	occurs := map[occurrence]bool{}
	lists := map[uint32]*spool.List[schema.Row]{} // of the scale factors that any rank has met
	for _, o := range by.World.Gather(nil, sorter.seen) {
		occurs[o] = true
		lists[o.scale] = sorter.listOf(o.scale)
	}
	for _, scale := range slices.Sorted(maps.Keys(lists)) {
		header.Scale = float64(math.Float32frombits(scale))
		s := &Snapshot{Header: header, Fields: schema.HaloFields, spooled: lists[scale]}
		for i, f := range files {
			if occurs[occurrence{scale, uint32(i)}] {
				s.add(f)
			}
		}
		snapshots = append(snapshots, s)
	}
	return snapshots, nil
}
