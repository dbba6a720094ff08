// Package trees reads merger trees, checks them, and keeps each rank's share in a scratch file.
package trees

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"galaxynet/src/formats/params"
	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/haloes/ids"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/machine/mpi"
	"galaxynet/src/machine/spool"
)

// Limits of a tree.
const (
	MostID     = 1<<62 - 1
	mostHaloes = 1<<31 - 1
)

// Halo is one row of a tree. A tree lists its haloes by rising scale factor, so its root is last.
type Halo struct {
	catalogue.Found
	Descendant int32 // its place in the tree, or -1 for the root
	Main       bool  // it is its descendant's main progenitor
	file       int32
}

// Share is one rank's trees.
type Share struct {
	Header schema.Header // without a scale factor
	Paths  []string
	Scales []float32 // of all snapshots on all ranks, rising
	Haloes *spool.List[Halo]
	// Trees and Rows count those of all ranks.
	Trees, Rows int64
}

// file is a file of trees in any format.
type file struct {
	*catalogue.Statement
	trees int64 // that it announces, or -1
	size  int64
	// read passes on the trees that start in a range of the file's bytes.
	read func(from, to int64, how reading, visit func([]record) error) error
}

// reading is what a file's reader needs from the run.
type reading struct {
	factors catalogue.Factors
	limits  *catalogue.Limits
	threads int
}

func openFiles(paths []string, simulation *params.Simulation) (files []*file, header schema.Header, err error) {
	var statements []*catalogue.Statement
	for _, path := range paths {
		f, err := openFile(path)
		if err != nil {
			return nil, header, err
		}
		files = append(files, f)
		statements = append(statements, f.Statement)
	}
	header, err = catalogue.Settle(statements, simulation)
	return files, header, err
}

// Read shares out the trees, in their order, and fills in the keys of the simulation. Every rank
// calls it, and gets the same error.
func Read(paths []string, simulation *params.Simulation, by catalogue.Readers) (*Share, error) {
	files, header, err := openFiles(paths, simulation)
	if err = by.World.Agree(err); err != nil {
		return nil, err
	}
	const runBytes = 1 << 19
	share := &Share{Header: header, Paths: paths, Haloes: spool.NewList[Halo](by.Scratch, runBytes)}
	l := newLinker()
	limits := catalogue.NewLimits(header.BoxSize)
	register := ids.NewRegister(by.Scratch.Folder)
	defer register.Close()
	var sizes []int64
	for _, f := range files {
		sizes = append(sizes, f.size)
	}
	found := make([]int64, len(files))
	for i, part := range by.World.Shares(sizes) {
		if f := files[i]; err == nil && part[0] < part[1] {
			how := reading{f.Factors(header.Cosmology.H), limits, by.Threads}
			err = f.read(part[0], part[1], how, func(records []record) error {
				tree, err := l.link(records, int32(i))
				if err != nil {
					return fmt.Errorf("%s: %w", f.Path, err)
				}
				found[i]++
				return cmp.Or(register.Add(l.ids), share.Haloes.Append(tree...))
			})
		}
	}
	if err = by.World.Agree(err); err != nil {
		return nil, err
	}
	if err := share.checkIDs(by.World, register); err != nil {
		return nil, err
	}
	by.World.Sum(found)
	for i, f := range files {
		share.Trees += found[i]
		if f.trees >= 0 && found[i] != f.trees {
			return nil, fmt.Errorf("%s announces %d trees but holds %d%s: it is cut off, or was edited",
				f.Path, f.trees, found[i], share.lastRoot(by.World, int32(i)))
		}
	}
	share.Rows = by.World.Total(share.Haloes.Len)
	if share.Rows == 0 {
		return nil, fmt.Errorf("%s holds no tree", paths[0])
	}
	scales := by.World.Gather(nil, slices.Collect(maps.Keys(l.scales)))
	slices.Sort(scales)
	share.Scales = slices.Compact(scales)
	if len(share.Scales) > catalogue.MostSnapshots {
		return nil, fmt.Errorf("%s: %w", paths[0], errManyScales)
	}
	return share, nil
}

// matching gathers, for a message, the last few of each rank's haloes that pass a test.
func (s *Share) matching(world mpi.Comm, most int, test func(*Halo) bool) (haloes []Halo) {
	for run, err := range s.Haloes.All() {
		if err != nil {
			break // the message then has less to say
		}
		for i := range run {
			if test(&run[i]) {
				haloes = append(haloes[max(0, len(haloes)+1-most):], run[i])
			}
		}
	}
	return world.Gather(nil, haloes)
}

func (s *Share) lastRoot(world mpi.Comm, file int32) string {
	roots := s.matching(world, 1, func(h *Halo) bool { return h.file == file && h.Descendant < 0 })
	if len(roots) == 0 {
		return ""
	}
	return fmt.Sprintf(", the last that of halo %d", roots[len(roots)-1].ID)
}

// Blame names a halo's file before a message about it.
func (s *Share) Blame(h *Halo, problem string) error {
	return fmt.Errorf("%s: halo %d %s", s.Paths[h.file], h.ID, problem)
}
