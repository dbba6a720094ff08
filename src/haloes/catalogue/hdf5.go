package catalogue

import (
	"fmt"
	"unsafe"

	"galaxynet/src/formats/hdf5"
	"galaxynet/src/formats/signature"
	"galaxynet/src/haloes/schema"
)

const dataset = "/Galaxies"

// emergeHDF5 is EMERGE's catalogues and our own: one compound dataset, whose members have the names and units of our fields.
var emergeHDF5 = format{
	recognises: func(c *Candidate) bool { return c.Signature == signature.HDF5 },
	open:       openHDF5,
}

// hdf5File is a catalogue with the member that holds each of its fields.
type hdf5File struct {
	*file
	members [schema.FieldCount]hdf5.Member
}

func openHDF5(c *Candidate, _ int) (*file, error) {
	data, err := hdf5.Open(c.Path, dataset)
	if err != nil {
		return nil, err
	}
	defer data.Close()
	f := &hdf5File{file: &file{Statement: NewStatement(c.Path), length: data.Rows, countsRows: true}}
	f.read = f.readBlocks
	if err := f.readAttributes(data); err != nil {
		return nil, err
	}
	return f.file, f.findMembers(data)
}

func (f *hdf5File) readAttributes(data *hdf5.Table) error {
	for a, name := range attributeNames {
		value, found, err := data.Attribute(name)
		if err != nil {
			return fmt.Errorf("%s: cannot read the attribute %s: %w", f.Path, name, err)
		}
		if found {
			f.attributes[a] = stated{value: value, path: f.Path}
		}
	}
	name, found, err := data.TextAttribute(massDefinitionAttribute)
	if found && err == nil {
		f.massDefinition, err = schema.ParseMassDefinition(name)
	}
	if err != nil {
		return fmt.Errorf("%s: cannot read the attribute %s: %w", f.Path, massDefinitionAttribute, err)
	}
	return nil
}

func (f *hdf5File) findMembers(data *hdf5.Table) error {
	for _, m := range data.Members {
		field, known := schema.FieldNamed(m.Name)
		switch bits := 8 * m.Size; {
		case !known || m.Kind == hdf5.Other || bits > 64:
			continue
		case f.fields.Has(field):
			return fmt.Errorf("%s has two fields named %v", f.Path, field)
		case m.Kind == hdf5.Float && bits < 32:
			return fmt.Errorf("%s holds %v in %d bits: save it in 32 or 64", f.Path, field, bits)
		}
		f.members[field] = m
		f.fields |= field.Set()
	}
	return nil
}

func (f *hdf5File) readBlocks(from, to int64, fields schema.Fields, block *schema.Block, visit func() error) error {
	data, err := hdf5.Open(f.Path, dataset)
	if err != nil {
		return err
	}
	defer data.Close()
	buffer := make([]byte, int(min(schema.BlockRows, to-from))*data.RowSize)
	for first := from; first < to; first += schema.BlockRows {
		block.Rows = int(min(schema.BlockRows, to-first))
		rows := buffer[:block.Rows*data.RowSize]
		if err := data.Read(rows, first); err != nil {
			return fmt.Errorf("%s is cut off or damaged after row %d: %w", f.Path, first, err)
		}
		for field := range fields.All() {
			if field.IsID() {
				unpack(block.IDs(field)[:block.Rows], rows, f.members[field])
				continue
			}
			unpack(block.Values[field][:block.Rows], rows, f.members[field])
		}
		if fields.Has(schema.Concentration) {
			for row, value := range block.Values[schema.Concentration][:block.Rows] {
				block.Values[schema.Concentration][row] = WithoutProfile(value)
			}
		}
		if row, impossible := f.limits.CheckBlock(block, fields, float32(f.attributes[scaleFactor].value)); impossible != nil {
			return fmt.Errorf("%s, row %d (from 0): %w", f.Path, first+int64(row), impossible)
		}
		if err := visit(); err != nil {
			return err
		}
	}
	return nil
}

type number interface {
	float32 | float64 | int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64
}

// unpack copies one member of every row to a column.
func unpack[T float32 | int64](column []T, rows []byte, m hdf5.Member) {
	type storage struct {
		kind hdf5.Kind
		size int
	}
	map[storage]func([]T, []byte, int){
		{hdf5.Float, 4}: convert[T, float32], {hdf5.Float, 8}: convert[T, float64],
		{hdf5.Signed, 1}: convert[T, int8], {hdf5.Signed, 2}: convert[T, int16],
		{hdf5.Signed, 4}: convert[T, int32], {hdf5.Signed, 8}: convert[T, int64],
		{hdf5.Unsigned, 1}: convert[T, uint8], {hdf5.Unsigned, 2}: convert[T, uint16],
		{hdf5.Unsigned, 4}: convert[T, uint32], {hdf5.Unsigned, 8}: convert[T, uint64],
	}[storage{m.Kind, m.Size}](column, rows[m.Offset:], len(rows)/len(column))
}

func convert[To, From number](column []To, rows []byte, rowSize int) {
	first := unsafe.Pointer(&rows[:(len(column)-1)*rowSize+1][0]) // checks the bounds once for all rows
	for i := range column {
		column[i] = To(*(*From)(unsafe.Add(first, i*rowSize)))
	}
}
