package pointfile

import (
	"fmt"
	"slices"

	"galaxynet/src/clustering/pairs"
	"galaxynet/src/formats/table"
)

const (
	mostColumns = 100 // tells an array of N x 4 or so from one of 3 x N
	rowsAtOnce  = 1 << 12
)

func (f *file) readNumPy() ([]pairs.Point, error) {
	const axes = len(axisNames)
	array, err := table.OpenArray(f.path)
	if err != nil {
		return nil, err
	}
	defer array.Close()
	transposed := array.Rows == axes && array.Columns > axes
	if array.Columns < axes || array.Columns > mostColumns || transposed {
		return nil, fmt.Errorf("%s holds %v of %s, but must hold a row of x y z for each point, in float32 or float64",
			f.path, array.Shape, array.Type)
	}
	f.noteUnnamed(array.Columns)
	first, end := f.World.Share(int64(array.Rows))
	points := make([]pairs.Point, end-first)
	values := make([]float64, axes*rowsAtOnce)
	row := int(first)
	for part := range slices.Chunk(points, rowsAtOnce) {
		if err := array.Read(values[:axes*len(part)], row, axes); err != nil {
			return nil, err
		}
		for i := range part {
			position := [axes]float64(values[axes*i:])
			if part[i], err = f.Box.Place(position); err != nil {
				return nil, fmt.Errorf("%s, row %d (from 0): %w", f.path, row, err)
			}
			f.overlap.Add(position, f.Box.Sides)
			row++
		}
	}
	return points, nil
}
