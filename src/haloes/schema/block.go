package schema

import "slices"

// BlockRows is the most rows that a Block holds.
const BlockRows = 4096

// Block is a run of rows, by column. Only the fields that were asked for hold values.
type Block struct {
	Rows         int
	Values       [HaloID][BlockRows + 16]float32 // the padding keeps columns in different cache sets
	HaloID, UpID [BlockRows]int64
}

// IDs is the column of a field that IsID.
func (b *Block) IDs(f Field) *[BlockRows]int64 {
	if f == HaloID {
		return &b.HaloID
	}
	return &b.UpID
}

// Keep leaves only the given rows, which rise.
func (b *Block) Keep(rows []int, fields Fields) {
	for f := range fields.All() {
		if f.IsID() {
			keep(b.IDs(f)[:], rows)
		} else {
			keep(b.Values[f][:], rows)
		}
	}
	b.Rows = len(rows)
}

func keep[T float32 | int64](column []T, rows []int) {
	for to, from := range rows {
		column[to] = column[from]
	}
}

// Row is one halo.
type Row struct {
	Values       [HaloID]float32
	HaloID, UpID int64
}

// Add appends as many rows as there is room for, and returns the rest.
func (b *Block) Add(rows []Row, fields Fields) (rest []Row) {
	n := min(len(rows), BlockRows-b.Rows)
	const rowsInCache = 128 // so many stay in the first-level cache while all their fields are copied
	for part := range slices.Chunk(rows[:n], rowsInCache) {
		for f := range (fields &^ HaloID.Set() &^ UpID.Set()).All() {
			column := b.Values[f][b.Rows:][:len(part)]
			for i := range column {
				column[i] = part[i].Values[f]
			}
		}
		for i := range part {
			b.HaloID[b.Rows+i], b.UpID[b.Rows+i] = part[i].HaloID, part[i].UpID
		}
		b.Rows += len(part)
	}
	return rows[n:]
}

// DropOrphans leaves the rows of the other Types.
func (b *Block) DropOrphans(fields Fields) {
	rows := make([]int, 0, BlockRows)
	for row, kind := range b.Values[Type][:b.Rows] {
		if kind != Orphan {
			rows = append(rows, row)
		}
	}
	b.Keep(rows, fields)
}

// Orphans counts the rows of that Type.
func (b *Block) Orphans() (orphans int) {
	for _, kind := range b.Values[Type][:b.Rows] {
		orphans += int(kind) / Orphan // 1 for an orphan and 0 for the lower Types, without a branch
	}
	return orphans
}
