package points

import (
	"fmt"
	"strings"

	"github.com/sbinet/npyio/npy"

	"galaxynet/src/clustering/pairs"
	"galaxynet/src/formats/hdf5"
	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/haloes/ids"
	"galaxynet/src/machine/mpi"
)

// reader reads a rank's share of files of points.
type reader struct {
	box           box
	partial       bool   // the points need not fill it
	insist        string // the end of the message that says they do not
	world         mpi.Comm
	threads       int
	scratchFolder string
	tell          func(message string) // or nil

	// Of the file in hand.
	path      string
	areHaloes bool
	haloIDs   *ids.Register
	overlap   *catalogue.Overlap
}

// read gives this rank's share of a file, which must hold some least number of points. Every rank calls it,
// and gets the same error.
func (r reader) read(path string, least int64) ([]pairs.Point, error) {
	r.path = path
	r.overlap = new(catalogue.Overlap)
	r.haloIDs = ids.NewRegister(r.scratchFolder)
	defer r.haloIDs.Close()
	points, err := r.readShare()
	if err = r.world.Agree(err); err != nil {
		return nil, err
	}
	total := r.world.Total(int64(len(points)))
	if total == 0 && least > 0 {
		return nil, fmt.Errorf("%s holds no point", path)
	}
	if total < least {
		return nil, fmt.Errorf("%s holds too few points for a pair: %d", path, total)
	}
	repeats, err := r.haloIDs.Repeats(r.world)
	if err != nil {
		return nil, err
	}
	if repeats.Count > 0 {
		return nil, fmt.Errorf("%s: halo %d appears twice: a duplicate ID; give each halo once", path, repeats.Least)
	}
	if r.overlap.Found(r.world) {
		return nil, fmt.Errorf("the points of %s fill a larger box than BoxSize %v; are they in Mpc, and it in Mpc/h?", path, r.box)
	}
	if r.partial {
		return points, nil
	}
	return points, r.checkFilled(points, total)
}

// noteUnnamed says that the columns after the third, which have no names, are not read.
func (r *reader) noteUnnamed(columns int) {
	if columns > len(axisNames) && r.tell != nil {
		r.tell(fmt.Sprintf("%s has %d columns: the first three are x y z, and every point counts as 1", r.path, columns))
	}
}

func (r *reader) readShare() ([]pairs.Point, error) {
	signature, err := hdf5.FirstBytes(r.path)
	if err != nil {
		return nil, err
	}
	if strings.HasPrefix(signature, string(npy.Magic[:])) {
		return r.readNumPy()
	}
	return r.readText()
}
