package points

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"unsafe"

	"github.com/sbinet/npyio/npy"

	"galaxynet/src/clustering/pairs"
	"galaxynet/src/machine/raw"
)

// mostColumns tells an array of N x 4 or so from one of 3 x N.
const mostColumns = 100

func (r *reader) readNumPy() ([]pairs.Point, error) {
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
	isTable := len(kind.Shape) == 2 && kind.Shape[0] >= 0 && kind.Shape[1] >= 3 && kind.Shape[1] <= mostColumns
	if !isTable || kind.Shape[0] == 3 && kind.Shape[1] > 3 || kind.Type != "<f4" && kind.Type != "<f8" {
		return nil, fmt.Errorf("%s holds %v of %s, but must hold a row of x y z for each point, in float32 or float64",
			r.path, kind.Shape, kind.Type)
	}
	rows, columns := int64(kind.Shape[0]), kind.Shape[1]
	if (end-start)/int64(columns)/int64(kind.Type[2]-'0') < rows {
		return nil, errors.New(r.path + " is cut off")
	}
	r.noteUnnamed(columns)
	data := io.NewSectionReader(file, start, end-start)
	if kind.Type == "<f4" {
		return readArray[float32](r, data, rows, columns, kind.Fortran)
	}
	return readArray[float64](r, data, rows, columns, kind.Fortran)
}

func readArray[T float32 | float64](r *reader, data io.ReaderAt, rows int64, columns int, byColumn bool) ([]pairs.Point, error) {
	const rowsAtOnce = 1 << 13
	first, end := r.world.Share(rows)
	points, values, size := make([]pairs.Point, end-first), make([]T, columns*rowsAtOnce), int64(unsafe.Sizeof(T(0)))
	fill := func(values []T, from int64) error {
		_, err := data.ReadAt(raw.Bytes(values), from*size)
		return err
	}
	for part := range slices.Chunk(points, rowsAtOnce) {
		n, perRow, perAxis := len(part), columns, 1
		var err error
		if byColumn {
			perRow, perAxis = 1, n
			err = cmp.Or(fill(values[:n], first), fill(values[n:2*n], rows+first), fill(values[2*n:3*n], 2*rows+first))
		} else {
			err = fill(values[:columns*n], int64(columns)*first)
		}
		for i := 0; i < n && err == nil; i, first = i+1, first+1 {
			p := values[i*perRow:]
			position := [3]float64{float64(p[0]), float64(p[perAxis]), float64(p[2*perAxis])}
			if part[i], err = r.box.place(position); err == nil {
				r.overlap.Add(position, r.box.sides)
			}
		}
		if err != nil {
			return nil, fmt.Errorf("%s, row %d (from 0): %w", r.path, first-1, err)
		}
	}
	return points, nil
}
