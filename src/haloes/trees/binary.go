package trees

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/haloes/schema"
)

// EMERGE's file is four little-endian blocks, each between two 32-bit lengths: the number of trees,
// their numbers of rows, their roots' IDs, and the rows. A row is three IDs, each plus one (its own,
// its descendant's and its host's), 16 bits each for progenitors and mmp, and eleven floats.
const (
	countsOffset = 16
	bytesBeyond  = 2 + 2 + 11*4 // the IDs of a row
)

var little = binary.LittleEndian

func isBinary(signature string) bool { return strings.HasPrefix(signature, "\x04\x00\x00\x00") }

// Expand lists the files that TreefileName names. As in EMERGE, NAME may stand for NAME.0, NAME.1
// and so on.
func Expand(value string) ([]string, error) {
	paths, err := catalogue.Expand("TreefileName", value)
	if err == nil {
		return paths, nil
	}
	entries, _ := os.ReadDir(filepath.Dir(value)) // without any, the first error stands
	var parts int
	for _, entry := range entries {
		if suffix, found := strings.CutPrefix(entry.Name(), filepath.Base(value)+"."); found {
			if _, notNumber := strconv.ParseUint(suffix, 10, 31); notNumber == nil {
				paths, parts = append(paths, fmt.Sprintf("%s.%d", value, parts)), parts+1 // a gap fails when it is opened
			}
		}
	}
	if parts == 0 {
		return nil, err
	}
	return paths, nil
}

type binaryFile struct {
	path              string
	trees, rowsOffset int64
	idSize            int
}

func openBinary(path string) (*file, error) {
	opened, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = opened.Close() }() // it was only read
	size, err := opened.Seek(0, io.SeekEnd)
	var start [4]int32
	if err == nil {
		err = binary.Read(io.NewSectionReader(opened, 0, countsOffset), little, &start)
	}
	f, rows := &binaryFile{path: path, trees: int64(start[1])}, int64(0)
	if err == nil {
		err = f.eachTree(opened, func(_, length int64) error { rows += length; return nil })
	}
	if err != nil || start[2] != 4 || f.trees < 0 {
		return nil, fmt.Errorf("%s is cut off or damaged, in its list of trees", path)
	}
	// The blocks' lengths overflow, and one is wrong for 64-bit IDs, so only the size tells their width.
	for _, f.idSize = range []int{4, 8} {
		f.rowsOffset = countsOffset + 4*f.trees + 8 + int64(f.idSize)*f.trees + 8
		if size == f.rowsOffset+rows*f.rowSize()+4 {
			return &file{Statement: catalogue.NewStatement(path), trees: f.trees, size: size, read: f.read}, nil
		}
	}
	return nil, fmt.Errorf("%s is cut off or damaged: its %d bytes are not those of %d haloes, with IDs of 32 or of 64 bits", path, size, rows)
}

func (f *binaryFile) rowSize() int64 { return int64(3*f.idSize + bytesBeyond) }

// eachTree passes on each tree's first row and number of rows.
func (f *binaryFile) eachTree(opened *os.File, visit func(first, length int64) error) error {
	counts := bufio.NewReader(io.NewSectionReader(opened, countsOffset, 4*max(0, f.trees)))
	var first int64
	var word [4]byte
	for range f.trees {
		if _, err := io.ReadFull(counts, word[:]); err != nil {
			return fmt.Errorf("%s: %w", f.path, err)
		}
		length := int64(little.Uint32(word[:]))
		if err := visit(first, length); err != nil {
			return err
		}
		first += length
	}
	return nil
}

func (f *binaryFile) read(from, to int64, how reading, visit func([]record) error) error {
	opened, err := os.Open(f.path)
	if err != nil {
		return err
	}
	defer func() { _ = opened.Close() }() // it was only read
	var rows *bufio.Reader
	var tree []record
	row := make([]byte, f.rowSize())
	return f.eachTree(opened, func(first, length int64) error {
		offset := f.rowsOffset + first*f.rowSize()
		if offset < from || offset >= to || length == 0 {
			return nil
		}
		if rows == nil {
			rows = bufio.NewReaderSize(io.NewSectionReader(opened, offset, math.MaxInt64-offset), 1<<18)
		}
		tree = slices.Grow(tree[:0], int(length))[:length]
		for i := range tree {
			if _, err := io.ReadFull(rows, row); err != nil {
				return fmt.Errorf("%s: %w", f.path, err)
			}
			f.decode(row, &tree[i])
			how.factors.Convert(&tree[i].Found)
			if err := tree[i].check(how.limits); err != nil {
				return fmt.Errorf("%s, row %d (from 0): %w", f.path, first+int64(i), err)
			}
		}
		return visit(tree)
	})
}

func (f *binaryFile) decode(row []byte, r *record) {
	for _, id := range []*int64{&r.ID, &r.descendant, &r.UpID} {
		if *id = int64(little.Uint32(row)) - 1; f.idSize == 8 {
			*id = int64(little.Uint64(row)) - 1
		}
		row = row[f.idSize:]
	}
	r.progenitors, r.main = int32(little.Uint16(row)), little.Uint16(row[2:]) != 0
	var values [11]float32
	for i := range values {
		values[i] = math.Float32frombits(little.Uint32(row[4+4*i:]))
	}
	values[3] = catalogue.WithoutProfile(values[3])
	r.Scale, r.Mass, r.Radius, r.Concentration, r.Spin = values[0], values[1], values[2], values[3], values[4]
	r.Position, r.Velocity = [3]float32(values[5:]), [3]float32(values[8:])
}

// check refuses the values that the reader of text would.
func (r *record) check(limits *catalogue.Limits) error {
	if !catalogue.IsScale(r.Scale) {
		return fmt.Errorf("halo %d has the scale factor %g", r.ID, r.Scale)
	}
	if err := r.checkSize(); err != nil {
		return err
	}
	var row schema.Row
	r.Describe(&row)
	if impossible := limits.CheckRow(&row.Values, measured, r.Scale); impossible != nil {
		return fmt.Errorf("halo %d: %w", r.ID, impossible)
	}
	return nil
}
