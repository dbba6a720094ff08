// Package pointfile reads anyone's points in a periodic box, from text or a NumPy array, and checks that they fill it.
package pointfile

import (
	"fmt"

	"galaxynet/src/clustering/pairs"
	"galaxynet/src/clustering/periodic"
	"galaxynet/src/formats/table"
	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/haloes/ids"
	"galaxynet/src/machine/mpi"
)

// Reader reads a rank's share of files of points.
type Reader struct {
	Box           periodic.Box
	Partial       bool   // the points need not fill it
	Remedy        string // ends the message that says they do not
	World         mpi.Comm
	Threads       int
	ScratchFolder string
	Tell          func(message string) // or nil
}

// file is one that is being read.
type file struct {
	Reader
	path      string
	areHaloes bool
	haloIDs   *ids.Register
	overlap   *catalogue.Overlap
}

// Read gives this rank's share of a file, which must hold some least number of points. Every rank calls it,
// and gets the same error.
func (r Reader) Read(path string, least int64) ([]pairs.Point, error) {
	f := &file{Reader: r, path: path, haloIDs: ids.NewRegister(r.ScratchFolder), overlap: new(catalogue.Overlap)}
	defer f.haloIDs.Close()
	points, err := f.readShare()
	if err = f.World.Agree(err); err != nil {
		return nil, err
	}
	total := f.World.Total(int64(len(points)))
	if total == 0 && least > 0 {
		return nil, fmt.Errorf("%s holds no point", path)
	}
	if total < least {
		return nil, fmt.Errorf("%s holds too few points for a pair: %d", path, total)
	}
	repeats, err := f.haloIDs.Repeats(f.World)
	if err != nil {
		return nil, err
	}
	if repeats.Count > 0 {
		return nil, fmt.Errorf("%s: halo %d appears twice: a duplicate ID; give each halo once", path, repeats.Least)
	}
	if f.overlap.Found(f.World) {
		return nil, fmt.Errorf("the points of %s fill a larger box than BoxSize %v; are they in Mpc, and it in Mpc/h?", path, f.Box)
	}
	if f.Partial {
		return points, nil
	}
	return points, f.checkFilled(points, total)
}

// noteUnnamed says that the columns after the third, which have no names, are not read.
func (f *file) noteUnnamed(columns int) {
	if columns > len(axisNames) && f.Tell != nil {
		f.Tell(fmt.Sprintf("%s has %d columns: the first three are x y z, and every point counts as 1", f.path, columns))
	}
}

func (f *file) readShare() ([]pairs.Point, error) {
	isArray, err := table.IsNumPy(f.path)
	if err != nil {
		return nil, err
	}
	if isArray {
		return f.readNumPy()
	}
	return f.readText()
}
