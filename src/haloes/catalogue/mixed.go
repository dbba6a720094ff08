package catalogue

import (
	"cmp"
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
	return spool.NewList[schema.Row](scratch, 1<<17)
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

// sortOut reads tables that may mix snapshots, and sorts their rows by scale factor.
func sortOut(files []*file, header schema.Header, by Readers) (snapshots []*Snapshot, err error) {
	type occurrence struct{ scale, file uint32 }
	var seen []occurrence
	lists := map[uint32]*spool.List[schema.Row]{}
	for i, part := range shares(by.World, files) {
		f, inFile := files[i], map[uint32]*spool.List[schema.Row]{}
		parse := f.finder.parser(f.fields, f.Factors(f.hubble), f.limits, 0)
		err = table.Read(f.table, table.Range{From: part[0], To: part[1]}, by.Threads,
			func(s *table.Scanner, row *rowAtScale) { row.scale = math.Float32bits(parse(s, &row.Row[0])) },
			func(b *table.Batch[rowAtScale]) error {
				for k := range b.Rows {
					row := &b.Rows[k]
					list := inFile[row.scale]
					if list == nil {
						list, seen = cmp.Or(lists[row.scale], NewRows(by.Scratch)), append(seen, occurrence{row.scale, uint32(i)})
						if inFile[row.scale], lists[row.scale] = list, list; len(lists) > MostSnapshots {
							return fmt.Errorf("%s has over %d values of scale: is it a light cone?", f.Path, MostSnapshots)
						}
					}
					if err := list.Append(row.Row[:]...); err != nil {
						return err
					}
				}
				return nil
			})
		if err != nil {
			break
		}
	}
	if err := by.World.Agree(err); err != nil {
		return nil, err
	}

	occurs := map[occurrence]bool{}
	for _, o := range by.World.Gather(nil, seen) {
		occurs[o], lists[o.scale] = true, cmp.Or(lists[o.scale], NewRows(by.Scratch))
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
