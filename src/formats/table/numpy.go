package table

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"

	"galaxynet/src/formats/hdf5"

	"github.com/sbinet/npyio/npy"
)

// IsNumPy reports whether a file is an .npy array.
func IsNumPy(path string) (bool, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() { // a pipe would lose its first bytes here
		return false, fmt.Errorf("%s is not a plain file", path)
	}
	signature, err := hdf5.FirstBytes(path)
	return strings.HasPrefix(signature, string(npy.Magic[:])), err
}

// readNumPy takes a list for one column.
func (s *Sheet) readNumPy() error {
	content, err := os.ReadFile(s.Path)
	if err != nil {
		return err
	}
	unread := bytes.NewReader(content)
	array, err := npy.NewReader(unread)
	if err != nil {
		return fmt.Errorf("%s: %w", s.Path, err)
	}
	kind := array.Header.Descr
	read := map[string]func(*npy.Reader) ([]float64, error){
		"f4": readAs[float32], "f8": readAs[float64], "i4": readAs[int32], "i8": readAs[int64],
	}[strings.TrimLeft(kind.Type, "<>")]
	shape := append(slices.Clone(kind.Shape), 1, 1)
	rows, columns := shape[0], shape[1]
	if read == nil || len(kind.Shape) > 2 || min(rows, columns) < 1 || float64(rows)*float64(columns) > MostCells {
		return fmt.Errorf("%s holds %v of %s, but must be a table of 1 to %d numbers of 32 or 64 bits",
			s.Path, kind.Shape, kind.Type, MostCells)
	}
	if unread.Len()/int(kind.Type[len(kind.Type)-1]-'0') < rows*columns {
		return fmt.Errorf("%s is cut off", s.Path)
	}
	values, err := read(array)
	if err != nil {
		return fmt.Errorf("%s is cut off or damaged: %w", s.Path, err)
	}
	if kind.Fortran {
		values = slices.Concat(Transpose(slices.Collect(slices.Chunk(values, rows)))...)
	}
	s.Rows = slices.Collect(slices.Chunk(values, columns))
	return nil
}

func readAs[T float32 | float64 | int32 | int64](array *npy.Reader) ([]float64, error) {
	var stored []T
	err := array.Read(&stored)
	values := make([]float64, len(stored))
	for i, value := range stored {
		values[i] = float64(value)
	}
	return values, err
}
