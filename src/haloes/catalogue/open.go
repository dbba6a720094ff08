// Package catalogue reads catalogues of haloes and galaxies in every format, and writes them in EMERGE's.
package catalogue

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"

	"galaxynet/src/formats/params"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/machine/mpi"
	"galaxynet/src/machine/spool"
)

// Readers are the ranks that read, with this rank's threads and scratch file.
type Readers struct {
	World   mpi.Comm
	Threads int
	Scratch *spool.File
}

// scratchFolder is where further scratch files go.
func (r Readers) scratchFolder() string {
	if r.Scratch == nil {
		return os.TempDir()
	}
	return r.Scratch.Folder
}

// Open finds the snapshots in some catalogues, in order of rising redshift, and fills in the keys
// of the simulation from their headers. Every rank calls it, and gets the same error.
func Open(paths []string, input params.Input, simulation *params.Simulation, by Readers) ([]*Snapshot, error) {
	files, header, err := openFiles(paths, input, simulation, by.Threads)
	if err = by.World.Agree(err); err != nil {
		return nil, err
	}
	snapshots, err := sortOut(slices.DeleteFunc(slices.Clone(files), func(f *file) bool { return !f.mixed }), header, by)
	if err != nil {
		return nil, err
	}
	byRedshift := map[float64]*Snapshot{}
	for _, f := range slices.DeleteFunc(files, func(f *file) bool { return f.mixed }) {
		header.Scale = float64(float32(f.attributes[scaleFactor].value))
		if byRedshift[header.Redshift()] == nil {
			s := &Snapshot{Header: header, Fields: f.fields}
			byRedshift[header.Redshift()] = s
			snapshots = append(snapshots, s)
		}
		s := byRedshift[header.Redshift()]
		s.add(f)
		s.dropOrphans = !input.Orphans && s.Fields.Has(schema.Type) && f.finder == nil
	}
	if snapshots == nil {
		return nil, fmt.Errorf("%s holds no halo", paths[0])
	}
	slices.SortStableFunc(snapshots, func(a, b *Snapshot) int { return cmp.Compare(b.Scale, a.Scale) })
	for i, s := range snapshots {
		s.turn = (float64(i) + 0.5) / float64(len(snapshots))
		s.scratchFolder = by.scratchFolder()
	}
	for _, s := range snapshots {
		if err := s.checkOneSet(); err != nil {
			// The files are most often copies of one another, which a repeated ID shows.
			return nil, errors.Join(err, s.findRepeats(by.World))
		}
	}
	return snapshots, by.World.Agree(checkParts(snapshots))
}

func openFiles(paths []string, input params.Input, simulation *params.Simulation, threads int) ([]*file, schema.Header, error) {
	var files []*file
	var statements []*Statement
	for _, path := range paths {
		f, err := openFile(path, threads)
		if err == nil {
			err = f.settleScale(input.ScaleFactor)
		}
		if err != nil {
			return nil, schema.Header{}, err
		}
		files = append(files, f)
		statements = append(statements, f.Statement)
	}
	header, err := Settle(statements, simulation)
	limits := NewLimits(header.BoxSize)
	for _, f := range files {
		f.hubble = header.Cosmology.H
		f.limits = limits
	}
	return files, header, err
}

func (f *file) settleScale(given float64) error {
	switch scale := &f.attributes[scaleFactor]; {
	case f.mixed && !math.IsNaN(given):
		return fmt.Errorf("ScaleFactor is %g, but the rows of %s state their own: leave it out, and choose snapshots by redshift",
			given, f.Path)
	case f.mixed:
	case scale.path == "" && math.IsNaN(given):
		return fmt.Errorf("%s does not state its %s: give ScaleFactor", f.Path, attributeNames[scaleFactor])
	case scale.path == "":
		scale.value = given
	case !math.IsNaN(given) && !scale.agrees(stated{value: given}):
		return fmt.Errorf("ScaleFactor is %g, but %s has %g", given, f.Path, scale.value)
	}
	return nil
}
