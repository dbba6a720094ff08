package table

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unsafe"

	"github.com/sbinet/npyio/npy"

	"galaxynet/src/formats/signature"
)

// IsNumPy reports whether a file is an .npy array.
func IsNumPy(path string) (bool, error) {
	if info, err := os.Stat(path); err == nil && info.Mode()&(os.ModeDir|os.ModeDevice) != 0 {
		return false, fmt.Errorf("%s is not a plain file", path)
	}
	start, err := signature.Read(path)
	return strings.HasPrefix(start, signature.NumPy), err
}

// Array is an open .npy file, of which any rows can be read. A list is one column.
type Array struct {
	Shape         []int
	Type          string // as NumPy spells it, such as <f8
	Rows, Columns int    // 0 unless it is a table of numbers that can be read

	file     *os.File
	data     *io.SectionReader
	byColumn bool // Fortran's order
	numbers  numberType
	// Buffers, for a run of values as the file has them, and for one that Read must pick from.
	bytes []byte
	run   []float64
}

// numberType is one of the kinds of number that an array may hold.
type numberType struct {
	size    int
	convert func(values []float64, bytes []byte)
}

var numberTypes = map[string]numberType{
	"f4": {4, convert[float32]}, "f8": {8, convert[float64]}, "i4": {4, convert[int32]}, "i8": {8, convert[int64]},
}

func convert[T float32 | float64 | int32 | int64](values []float64, bytes []byte) {
	stored := unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(bytes))), len(values))
	for i, value := range stored {
		values[i] = float64(value)
	}
}

// OpenArray reads the header of an .npy file, and checks that all the rows follow it.
func OpenArray(path string) (*Array, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	a := &Array{file: file}
	if err := a.readHeader(); err != nil {
		a.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if a.Columns > 0 && a.data.Size()/int64(a.Columns)/int64(a.numbers.size) < int64(a.Rows) {
		a.Close()
		return nil, fmt.Errorf("%s is cut off", path)
	}
	return a, nil
}

// Close releases the file, which was only read.
func (a *Array) Close() { _ = a.file.Close() }

func (a *Array) readHeader() error {
	reader, err := npy.NewReader(a.file)
	if err != nil {
		return err
	}
	start, err := a.file.Seek(0, io.SeekCurrent)
	if err != nil {
		return err
	}
	end, err := a.file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	header := reader.Header.Descr
	a.Shape = header.Shape
	a.Type = header.Type
	a.byColumn = header.Fortran
	a.data = io.NewSectionReader(a.file, start, end-start)
	a.numbers = numberTypes[strings.TrimLeft(a.Type, "<>")]
	sides := append(slices.Clone(a.Shape), 1, 1)
	if a.numbers.size > 0 && len(a.Shape) <= 2 && slices.Min(sides) >= 0 {
		a.Rows, a.Columns = sides[0], sides[1]
	}
	return nil
}

// Read fills values with the leading columns of some rows, a row after another, from a first one on.
func (a *Array) Read(values []float64, firstRow, columns int) error {
	rows := len(values) / columns
	switch {
	case a.byColumn:
		a.run = slices.Grow(a.run[:0], rows)[:rows]
		for column := range columns {
			if err := a.readRun(a.run, column*a.Rows+firstRow); err != nil {
				return err
			}
			for row, value := range a.run {
				values[row*columns+column] = value
			}
		}
	case columns < a.Columns:
		a.run = slices.Grow(a.run[:0], rows*a.Columns)[:rows*a.Columns]
		if err := a.readRun(a.run, firstRow*a.Columns); err != nil {
			return err
		}
		for row := range rows {
			copy(values[row*columns:][:columns], a.run[row*a.Columns:])
		}
	default:
		return a.readRun(values, firstRow*columns)
	}
	return nil
}

// readRun fills values with those that follow one another in the file, from a first one on.
func (a *Array) readRun(values []float64, first int) error {
	size := a.numbers.size
	a.bytes = slices.Grow(a.bytes[:0], len(values)*size)[:len(values)*size]
	if _, err := a.data.ReadAt(a.bytes, int64(first*size)); err != nil {
		return fmt.Errorf("%s is cut off or damaged: %w", a.file.Name(), err)
	}
	if bigEndian := a.Type[0] == '>'; bigEndian {
		for number := range slices.Chunk(a.bytes, size) {
			slices.Reverse(number)
		}
	}
	a.numbers.convert(values, a.bytes)
	return nil
}
