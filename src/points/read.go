package points

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unsafe"

	"github.com/sbinet/npyio/npy"

	"galaxynet/src/catalogue"
	"galaxynet/src/mpi"
	"galaxynet/src/pairs"
	"galaxynet/src/raw"
	"galaxynet/src/table"
)

// reader reads a rank's share of a file of points.
type reader struct {
	path    string
	boxSize float64
	world   mpi.Comm
	threads int
	overlap *catalogue.Overlap
}

// read gives this rank's share of a file. Every rank calls it, and gets the same error.
func read(path string, boxSize float64, world mpi.Comm, threads int) ([]pairs.Point, error) {
	r := reader{path, boxSize, world, threads, new(catalogue.Overlap)}
	points, err := r.read()
	if err = world.Agree(err); err == nil && r.overlap.Found(world) {
		err = fmt.Errorf("the points of %s fill a larger box than BoxSize %g; are they in Mpc, and it in Mpc/h?", path, boxSize)
	} else if err == nil && r.overlap.Short() {
		err = fmt.Errorf("the points of %s fill a smaller box than BoxSize %g; are they in Mpc/h, and it in Mpc? "+
			"To count them without periodic images, give over twice their box", path, boxSize)
	}
	return points, err
}

// place takes a point up to half a box outside for a periodic image, and any other for a mistake.
func (r reader) place(x, y, z float64) (pairs.Point, error) {
	if !(min(x, y, z) >= -r.boxSize/2 && max(x, y, z) <= 1.5*r.boxSize) {
		return pairs.Point{}, fmt.Errorf("the point (%g, %g, %g) is not in a box of BoxSize %g", x, y, z, r.boxSize)
	}
	return pairs.Place(x, y, z, r.boxSize), nil
}

func (r reader) read() ([]pairs.Point, error) {
	signature, err := catalogue.Signature(r.path)
	if err != nil {
		return nil, err
	}
	if strings.HasPrefix(signature, string(npy.Magic[:])) {
		return r.readNumPy()
	}
	return r.readText()
}

func (r reader) readText() (points []pairs.Point, err error) {
	t, err := table.OpenNumbers(r.path, "x", "y", "z")
	if err != nil {
		return nil, err
	}
	x, y, z := t.Column("x"), t.Column("y"), t.Column("z")
	from, to := r.world.Share(t.Size)
	type row struct {
		pairs.Point
		x, y, z float64
	}
	err = table.Read(t, table.Range{From: from, To: to}, r.threads, func(s *table.Scanner, p *row) {
		s.Finite(&x)
		s.Finite(&y)
		s.Finite(&z)
		var err error
		p.x, p.y, p.z = s.Float(&x), s.Float(&y), s.Float(&z)
		if p.Point, err = r.place(p.x, p.y, p.z); err != nil {
			s.Fail(err)
		}
	}, func(b *table.Batch[row]) error {
		for _, p := range b.Rows {
			points = append(points, p.Point)
			r.overlap.Add(p.x, p.y, p.z, r.boxSize)
		}
		return nil
	})
	return points, err
}

func (r reader) readNumPy() ([]pairs.Point, error) {
	file, err := os.Open(r.path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it was only read
	array, err := npy.NewReader(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", r.path, err)
	}
	start, err := file.Seek(0, io.SeekCurrent)
	end, err2 := file.Seek(0, io.SeekEnd)
	kind := array.Header.Descr
	if err = cmp.Or(err, err2); err != nil {
		return nil, err
	}
	if len(kind.Shape) != 2 || kind.Shape[1] != 3 || kind.Shape[0] < 0 || kind.Type != "<f4" && kind.Type != "<f8" {
		return nil, fmt.Errorf("%s holds %v of %s, but must hold N x 3 of float32 or float64", r.path, kind.Shape, kind.Type)
	}
	rows := int64(kind.Shape[0])
	if (end-start)/3/int64(kind.Type[2]-'0') < rows {
		return nil, errors.New(r.path + " is cut off")
	}
	data := io.NewSectionReader(file, start, end-start)
	if kind.Type == "<f4" {
		return readArray[float32](r, data, rows, kind.Fortran)
	}
	return readArray[float64](r, data, rows, kind.Fortran)
}

func readArray[T float32 | float64](r reader, data io.ReaderAt, rows int64, byColumn bool) ([]pairs.Point, error) {
	const rowsAtOnce = 1 << 13
	first, end := r.world.Share(rows)
	points, values, size := make([]pairs.Point, end-first), make([]T, 3*rowsAtOnce), int64(unsafe.Sizeof(T(0)))
	fill := func(values []T, from int64) error {
		_, err := data.ReadAt(raw.Bytes(values), from*size)
		return err
	}
	for part := range slices.Chunk(points, rowsAtOnce) {
		n, perRow, perAxis := len(part), 3, 1
		var err error
		if byColumn {
			perRow, perAxis = 1, n
			err = cmp.Or(fill(values[:n], first), fill(values[n:2*n], rows+first), fill(values[2*n:3*n], 2*rows+first))
		} else {
			err = fill(values[:3*n], 3*first)
		}
		for i := 0; i < n && err == nil; i, first = i+1, first+1 {
			p := values[i*perRow:]
			x, y, z := float64(p[0]), float64(p[perAxis]), float64(p[2*perAxis])
			if part[i], err = r.place(x, y, z); err == nil {
				r.overlap.Add(x, y, z, r.boxSize)
			}
		}
		if err != nil {
			return nil, fmt.Errorf("%s, row %d (from 0): %w", r.path, first-1, err)
		}
	}
	return points, nil
}
