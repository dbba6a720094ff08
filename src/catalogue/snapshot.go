package catalogue

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"galaxynet/src/hdf5"
	"galaxynet/src/mpi"
	"galaxynet/src/params"
)

// file is one catalogue file of any format.
type file struct {
	path       string
	attributes [attributeCount]stated
	fields     Fields
	// Ranks share a file by ranges of its length, which counts rows or else bytes. A compressed
	// file can only be read whole.
	length            int64
	countsRows, whole bool
	read              func(from, to int64, fields Fields, block *Block, visit func() error) error
}

// Snapshot is the haloes at one redshift, in one file or in the parts of a set.
type Snapshot struct {
	Header
	Fields Fields // that every file has
	files  []*file
	// turn is a fraction that differs between snapshots, so that files which are read whole
	// go to different ranks.
	turn float64
}

// Open finds the snapshots that HaloFiles names, in order of rising redshift, and fills in the
// keys of the simulation from their headers.
func Open(input params.Input, simulation *params.Simulation) ([]*Snapshot, error) {
	paths, err := expand(input)
	if err != nil {
		return nil, err
	}
	files := make([]*file, len(paths))
	for i, path := range paths {
		if files[i], err = openFile(path); err != nil {
			return nil, err
		}
	}
	common, err := settle(files, simulation)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(files, func(a, b *file) int {
		return cmp.Compare(b.attributes[scaleFactor].value, a.attributes[scaleFactor].value)
	})
	var snapshots []*Snapshot
	for _, f := range files {
		header := common
		header.Scale, header.MinStellarMass = float64(float32(f.attributes[scaleFactor].value)), math.Inf(-1)
		if len(snapshots) == 0 || snapshots[len(snapshots)-1].Redshift() != header.Redshift() {
			snapshots = append(snapshots, &Snapshot{Header: header, Fields: f.fields})
		}
		snapshots[len(snapshots)-1].add(f)
	}
	for i, s := range snapshots {
		s.turn = (float64(i) + 0.5) / float64(len(snapshots))
	}
	return snapshots, checkParts(snapshots)
}

func (s *Snapshot) add(f *file) {
	s.files = append(s.files, f)
	s.Fields &= f.fields
	s.Synthetic = s.Synthetic || f.attributes[synthetic].value != 0
	if least := f.attributes[minStellarMass]; least.path != "" && least.value > s.MinStellarMass {
		s.MinStellarMass = least.value
	}
}

func expand(input params.Input) (paths []string, err error) {
	switch {
	case input.HaloFiles == "" && input.TreefileName != "":
		return nil, errors.New("merger trees (TreefileName) cannot be read yet: give EMERGE's catalogues as HaloFiles")
	case input.HaloFiles == "":
		return nil, errors.New("no haloes: give HaloFiles, or make some with `galaxynet mock`")
	}
	globs := strings.Split(input.HaloFiles, ",")
	if matches, _ := filepath.Glob(input.HaloFiles); matches != nil {
		globs = []string{input.HaloFiles} // the comma belongs to a name
	}
	for _, glob := range globs {
		glob = strings.TrimSpace(glob)
		matches, err := filepath.Glob(glob)
		if _, missing := os.Stat(glob); missing == nil {
			matches = []string{glob}
		} else if err != nil || len(matches) == 0 {
			return nil, fmt.Errorf("HaloFiles: no file matches %q", glob)
		}
		for _, match := range matches {
			paths = append(paths, filepath.Clean(match))
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths), nil
}

func openFile(path string) (*file, error) {
	opened, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	signature, err := io.ReadAll(io.LimitReader(opened, int64(len(hdf5.Signature))))
	if err = errors.Join(err, opened.Close()); err != nil {
		return nil, err
	}
	f := &file{path: path}
	if string(signature) == hdf5.Signature {
		err = f.openHDF5()
	} else {
		err = f.openText()
	}
	if err != nil {
		return nil, err
	}
	return f, f.checkAttributes()
}

// Paths lists the snapshot's files.
func (s *Snapshot) Paths() (paths []string) {
	for _, f := range s.files {
		paths = append(paths, f.path)
	}
	return paths
}

// Require names the first file that lacks any of the fields, which are needed for the purpose.
func (s *Snapshot) Require(fields Fields, purpose string) error {
	for _, f := range s.files {
		if missing := fields &^ f.fields; missing != 0 {
			return fmt.Errorf("%s lacks %v, needed for %s", f.path, missing, purpose)
		}
	}
	return nil
}

// share calls visit for the range of each file that this rank reads. The ranks' shares follow
// one another in the order of the rows.
func (s *Snapshot) share(world mpi.Comm, visit func(f *file, from, to int64) error) error {
	var total int64
	for _, f := range s.files {
		total += f.length
	}
	start, end := world.Share(total)
	for _, f := range s.files {
		from, to := max(start, 0), min(end, f.length)
		if owner := int64(s.turn * float64(f.length)); f.whole && (owner < start || owner >= end) {
			to = from
		}
		if from < to {
			if err := visit(f, from, to); err != nil {
				return err
			}
		}
		start, end = start-f.length, end-f.length
	}
	return nil
}

// UnknownRows stands for a number of rows that only reading them can tell.
const UnknownRows = -1

// Rows is the number of rows that Read gives this rank, or UnknownRows on all ranks.
func (s *Snapshot) Rows(world mpi.Comm) (rows int64) {
	if !s.files[0].countsRows {
		return UnknownRows
	}
	for _, f := range s.files {
		rows += f.length
	}
	from, to := world.Share(rows)
	return to - from
}

// Read passes this rank's rows to visit, a block at a time. It makes no collective call.
func (s *Snapshot) Read(world mpi.Comm, fields Fields, visit func(*Block) error) error {
	if err := s.Require(fields, "this command"); err != nil {
		return err
	}
	block := new(Block)
	return s.share(world, func(f *file, from, to int64) error {
		return f.read(from, to, fields, block, func() error { return visit(block) })
	})
}
