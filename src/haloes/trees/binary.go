package trees

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"

	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/haloes/schema"
)

// EMERGE's file is four little-endian blocks, each between two 32-bit lengths: the number of trees,
// their numbers of rows, their roots' IDs, and the rows. A row is three IDs, each plus one (its own,
// its descendant's and its host's), 16 bits each for progenitors and mmp, and eleven floats.
const (
	markerSize   = 4 // bytes of a block's length
	countSize    = 4 // bytes of a number of trees or rows
	countsOffset = markerSize + countSize + 2*markerSize
	idsInRow     = 3
	floatsInRow  = 11
	floatsOffset = 2 + 2 // after a row's IDs
	floatSize    = 4
)

var little = binary.LittleEndian

// emergeBinary is the trees that EMERGE's converter writes. They begin with the length of the first block.
var emergeBinary = format{
	recognises: func(c *catalogue.Candidate) bool { return strings.HasPrefix(c.Signature, "\x04\x00\x00\x00") },
	open:       openBinary,
}

type binaryFile struct {
	path              string
	trees, rowsOffset int64
	idSize            int
}

func openBinary(c *catalogue.Candidate) (*file, error) {
	path := c.Path
	opened, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = opened.Close() }() // it was only read
	size, err := opened.Seek(0, io.SeekEnd)
	var start struct{ OpeningMarker, Trees, ClosingMarker, NextMarker int32 }
	if err == nil {
		err = binary.Read(io.NewSectionReader(opened, 0, countsOffset), little, &start)
	}
	f := &binaryFile{path: path, trees: int64(start.Trees)}
	var rows int64
	if err == nil {
		err = f.eachTree(opened, func(_, length int64) error { rows += length; return nil })
	}
	if err != nil || start.ClosingMarker != countSize || f.trees < 0 {
		return nil, fmt.Errorf("%s is cut off or damaged, in its list of trees", path)
	}
	// The blocks' lengths overflow, and one is wrong for 64-bit IDs, so only the size tells their width.
	for _, f.idSize = range []int{4, 8} {
		f.rowsOffset = countsOffset + countSize*f.trees + 2*markerSize + int64(f.idSize)*f.trees + 2*markerSize
		if size == f.rowsOffset+rows*f.rowSize()+markerSize {
			return &file{Statement: catalogue.NewStatement(path), trees: f.trees, size: size, read: f.read}, nil
		}
	}
	return nil, fmt.Errorf("%s is cut off or damaged: its %d bytes are not those of %d haloes, with IDs of 32 or of 64 bits",
		path, size, rows)
}

func (f *binaryFile) rowSize() int64 {
	return int64(idsInRow*f.idSize + floatsOffset + floatsInRow*floatSize)
}

// eachTree passes on each tree's first row and number of rows.
func (f *binaryFile) eachTree(opened *os.File, visit func(first, length int64) error) error {
	counts := bufio.NewReader(io.NewSectionReader(opened, countsOffset, countSize*max(0, f.trees)))
	var first int64
	var word [countSize]byte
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
	const bufferSize = 1 << 18
	var rows *bufio.Reader
	var tree []record
	row := make([]byte, f.rowSize())
	return f.eachTree(opened, func(first, length int64) error {
		offset := f.rowsOffset + first*f.rowSize()
		if offset < from || offset >= to || length == 0 {
			return nil
		}
		if rows == nil {
			rows = bufio.NewReaderSize(io.NewSectionReader(opened, offset, math.MaxInt64-offset), bufferSize)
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
		if f.idSize == 8 {
			*id = int64(little.Uint64(row)) - 1
		} else {
			*id = int64(little.Uint32(row)) - 1
		}
		row = row[f.idSize:]
	}
	r.progenitors = int32(little.Uint16(row))
	r.main = little.Uint16(row[2:]) != 0
	var values [floatsInRow]float32
	for i := range values {
		values[i] = math.Float32frombits(little.Uint32(row[floatsOffset+floatSize*i:]))
	}
	r.Scale = values[0]
	r.Mass = values[1]
	r.Radius = values[2]
	r.Concentration = catalogue.WithoutProfile(values[3])
	r.Spin = values[4]
	r.Position = [3]float32(values[5:8])
	r.Velocity = [3]float32(values[8:11])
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
