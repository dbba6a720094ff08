package catalogue

import (
	"fmt"
	"maps"
	"slices"

	"galaxynet/src/mpi"
	"galaxynet/src/spool"
	"galaxynet/src/table"
)

// MostSnapshots is the most that trees, or a table of several, may hold.
const MostSnapshots = 2000

// NewRows returns an empty list of a snapshot's rows.
func NewRows(scratch *spool.File) *spool.List[Row] { return spool.NewList[Row](scratch, 1<<17) }

// Spooled is a snapshot of which each rank already holds its rows. They came from the paths.
func Spooled(header Header, fields Fields, paths []string, rows *spool.List[Row]) *Snapshot {
	s := &Snapshot{Header: header, Fields: fields, spooled: rows}
	for _, path := range paths {
		s.files = append(s.files, &file{Statement: NewStatement(path), fields: fields})
	}
	return s
}

type rowAtScale struct {
	Row
	scale float32
}

// sortOut reads tables that may mix snapshots, and sorts their rows by scale factor.
func sortOut(files []*file, header Header, by Readers) (snapshots []*Snapshot, err error) {
	type occurrence struct {
		scale float32
		file  int32
	}
	var lengths []int64
	for _, f := range files {
		lengths = append(lengths, f.length)
	}
	lists, seen := map[float32]*spool.List[Row]{}, map[occurrence]bool{}
	for i, part := range by.World.Shares(lengths) {
		f := files[i]
		parse := f.finder.parser(f.fields, f.Factors(f.hubble), 0)
		var run []Row
		err = table.Read(f.table, table.Range{From: part[0], To: part[1]}, by.Threads,
			func(s *table.Scanner, row *rowAtScale) { row.scale = parse(s, &row.Row) },
			func(b *table.Batch[rowAtScale]) (err error) {
				for rest := b.Rows; len(rest) > 0 && err == nil; rest = rest[len(run):] {
					scale := rest[0].scale
					for run = run[:0]; len(run) < len(rest) && rest[len(run)].scale == scale; {
						run = append(run, rest[len(run)].Row)
					}
					if seen[occurrence{scale, int32(i)}] = true; lists[scale] == nil {
						lists[scale] = NewRows(by.Scratch)
					}
					if err = lists[scale].Append(run...); len(lists) > MostSnapshots {
						err = fmt.Errorf("%s has over %d values of scale: is it a light cone?", f.Path, MostSnapshots)
					}
				}
				return err
			})
		if err != nil {
			break
		}
	}
	if err := by.World.Agree(err); err != nil {
		return nil, err
	}

	for _, o := range mpi.Gather(by.World, nil, slices.Collect(maps.Keys(seen))) {
		if seen[o] = true; lists[o.scale] == nil {
			lists[o.scale] = NewRows(by.Scratch)
		}
	}
	for _, scale := range slices.Sorted(maps.Keys(lists)) {
		header.Scale = float64(scale)
		s := &Snapshot{Header: header, Fields: HaloFields, spooled: lists[scale]}
		for i, f := range files {
			if seen[occurrence{scale, int32(i)}] {
				s.add(f)
			}
		}
		snapshots = append(snapshots, s)
	}
	return snapshots, nil
}
