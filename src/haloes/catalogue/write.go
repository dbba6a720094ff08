package catalogue

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"unsafe"

	"galaxynet/src/formats/hdf5"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/machine/mpi"
)

// Write makes one HDF5 file from the blocks that produce passes to emit on every rank. The
// ranks' rows follow one another, and each rank writes its own at the same time as the others.
// rows is this rank's number of them; with UnknownRows they wait in a scratch file until every
// rank has counted. Write returns the total.
func Write(world mpi.Comm, path string, header schema.Header, fields schema.Fields, rows int64,
	produce func(emit func(*schema.Block) error) error) (total int64, err error) {
	members, rowSize := layOut(fields)
	var packed []byte
	var written int64
	produceInto := func(out io.Writer) error {
		return produce(func(block *schema.Block) error {
			packed = slices.Grow(packed[:0], block.Rows*rowSize)[:block.Rows*rowSize]
			pack(block, packed, fields, members, rowSize)
			written += int64(block.Rows)
			_, err := out.Write(packed)
			return err
		})
	}
	fill := produceInto
	if rows == UnknownRows {
		scratch, err := os.CreateTemp(filepath.Dir(path), ".rows*")
		if err == nil {
			defer func() { _ = scratch.Close() }() // it has been copied, or is not wanted
			err = errors.Join(os.Remove(scratch.Name()), produceInto(scratch))
		}
		if err := world.Agree(err); err != nil {
			return 0, err
		}
		rows = written
		fill = func(out io.Writer) error {
			_, rewinding := scratch.Seek(0, io.SeekStart)
			_, copying := io.Copy(out, scratch)
			return errors.Join(rewinding, copying)
		}
	}

	var before int64
	for rank, n := range world.Gather(nil, []int64{rows}) {
		total += n
		if rank < world.Rank {
			before += n
		}
	}
	offset := []int64{0}
	if err := world.OnRoot(func() (err error) {
		offset[0], err = hdf5.Create(path, dataset, total, rowSize, members, attributesOf(header))
		return err
	}); err != nil {
		return 0, err
	}
	world.Broadcast(0, offset)
	err = writeAt(path, offset[0]+before*int64(rowSize), fill)
	if err == nil && written != rows {
		err = fmt.Errorf("%s: %d rows were announced but %d came", path, rows, written)
	}
	return total, world.Agree(err)
}

// SetTrusted fills in the range of a file that was written with a Known one.
func SetTrusted(path string, r schema.MassRange) error {
	return cmp.Or(hdf5.Amend(path, dataset, hdf5.Attribute{Name: attributeNames[completeMass], Value: r.Low}),
		hdf5.Amend(path, dataset, hdf5.Attribute{Name: attributeNames[validMass], Value: r.High}))
}

func writeAt(path string, offset int64, fill func(io.Writer) error) error {
	out, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	if _, err = out.Seek(offset, io.SeekStart); err == nil {
		err = fill(out)
	}
	if err == nil {
		err = out.Sync() // on every rank, because each node caches its own rows
	}
	return errors.Join(err, out.Close())
}

func layOut(fields schema.Fields) (members []hdf5.Member, rowSize int) {
	for f := range fields.All() {
		m := hdf5.Member{Name: f.String(), Offset: rowSize, Size: 4, Kind: hdf5.Float}
		switch {
		case f.IsID():
			m.Size, m.Kind = 8, hdf5.Signed
		case f == schema.Type || f == schema.InRange:
			m.Size, m.Kind = 2, hdf5.Unsigned
		}
		members = append(members, m)
		rowSize += m.Size
	}
	return members, rowSize
}

func pack(b *schema.Block, rows []byte, fields schema.Fields, members []hdf5.Member, rowSize int) {
	const rowsInCache = 128 // so many stay in the first-level cache while all their members are filled
	for from := 0; from < b.Rows; from += rowsInCache {
		to := min(b.Rows, from+rowsInCache)
		next := members
		for f := range fields.All() {
			switch place := rows[from*rowSize+next[0].Offset:]; next[0].Kind {
			case hdf5.Signed:
				scatter[int64](place, b.IDs(f)[from:to], rowSize)
			case hdf5.Unsigned:
				scatter[uint16](place, b.Values[f][from:to], rowSize)
			default:
				scatter[float32](place, b.Values[f][from:to], rowSize)
			}
			next = next[1:]
		}
	}
}

func scatter[To, From number](rows []byte, column []From, rowSize int) {
	first := unsafe.Pointer(&rows[:(len(column)-1)*rowSize+1][0]) // checks the bounds once for all rows
	for i, value := range column {
		*(*To)(unsafe.Add(first, i*rowSize)) = To(value)
	}
}
