package table

import (
	"errors"
	"io"
	"strings"

	"galaxynet/src/formats/textfile"
	"galaxynet/src/machine/threads"
)

// batchSize is enough text to hide the cost of waking a thread, and a little under whole chunks,
// so that the last seldom has to be read for one line.
const batchSize = 8*chunkSize - chunkSize/8

// Range is the lines that start in [From, To) of a file's bytes. In a compressed file the limits
// are rounded to whole chunks, in the same way by every reader.
type Range struct {
	From, To int64
	// Overrun reads on beyond To, until the user returns io.EOF.
	Overrun bool
}

// HoldsFirstRow reports whether no row comes before the range.
func (r Range) HoldsFirstRow(t *Table) bool {
	return r.From == 0 || t.Direct && r.From <= t.FirstRow.Offset
}

// Batch is a run of rows.
type Batch[Row any] struct {
	Rows   []Row
	Beyond bool // the end of the Range

	scanner  Scanner
	from, to int64
}

func (b *Batch[Row]) parseChunk(t *Table, parse func(*Scanner, *Row)) error {
	for b.scanner.start(t); b.scanner.next(); {
		b.Rows = append(b.Rows, *new(Row))
		parse(&b.scanner, &b.Rows[len(b.Rows)-1])
	}
	return b.scanner.failure()
}

// Read parses a range on several threads, and passes the batches to use in their order.
func Read[Row any](t *Table, r Range, workers int, parse func(*Scanner, *Row), use func(*Batch[Row]) error) error {
	if t.FirstRow.Number == 0 || r.From >= r.To || t.Direct && r.To <= t.FirstRow.Offset {
		return nil
	}
	text, err := textfile.Open(t.Path)
	if err != nil {
		return err
	}
	defer text.Close()
	if t.Direct {
		return readDirect(t, text, r, workers, parse, use)
	}
	return readInTurn(t, text, r, workers, parse, use)
}

// withByteBefore makes up the byte before the first, where a chunker is to start at that.
func withByteBefore(source io.Reader, start int64) io.Reader {
	if start == 0 {
		return io.MultiReader(strings.NewReader("\n"), source)
	}
	return source
}

// readDirect lets each thread read its own part of the file.
func readDirect[Row any](t *Table, text *textfile.Reader, r Range, workers int, parse func(*Scanner, *Row), use func(*Batch[Row]) error) error {
	place := max(r.From, t.FirstRow.Offset)
	return threads.Pipeline(workers, func(b *Batch[Row]) error {
		if b.Beyond = place >= r.To; b.Beyond && !r.Overrun || place >= t.Size {
			return io.EOF
		}
		if b.from, b.to = place, place+chunkSize/2; !b.Beyond {
			b.to = min(place+batchSize, r.To)
		}
		place = b.to
		return nil
	}, func(b *Batch[Row]) (err error) {
		c := &chunker{Table: t, source: withByteBefore(io.NewSectionReader(text.File, max(b.from-1, 0), t.Size), b.from), offset: b.from - 1, end: b.to}
		for b.Rows = b.Rows[:0]; err == nil; {
			if err = c.next(&b.scanner); err == nil {
				err = b.parseChunk(t, parse)
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		return err
	}, use)
}

// readInTurn decompresses from the start, on one thread, and leaves the parsing to the others.
func readInTurn[Row any](t *Table, text *textfile.Reader, r Range, workers int, parse func(*Scanner, *Row), use func(*Batch[Row]) error) error {
	c := &chunker{Table: t, source: withByteBefore(text, t.FirstRow.Offset), offset: t.FirstRow.Offset - 1, end: 1 << 62}
	if _, err := io.CopyN(io.Discard, text, max(c.offset, 0)); err != nil {
		return textfile.Unreadable(t.Path, err)
	}
	var consumed int64 // of the file
	return threads.Pipeline(workers, func(b *Batch[Row]) (err error) {
		for skip := true; skip && err == nil; {
			place := min(consumed, t.Size-1)
			if skip, b.Beyond = place < r.From, place >= r.To; b.Beyond && !r.Overrun {
				return io.EOF
			}
			if err = c.next(&b.scanner); err == nil {
				consumed, err = text.File.Seek(0, io.SeekCurrent)
			}
		}
		return err
	}, func(b *Batch[Row]) error {
		b.Rows = b.Rows[:0]
		return b.parseChunk(t, parse)
	}, use)
}
