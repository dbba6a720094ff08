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
	read := reading[Row]{Table: t, Range: r, text: text, workers: workers, parse: parse, use: use}
	if t.Direct {
		return read.direct()
	}
	return read.inTurn()
}

// newChunker takes the lines that start in [from, end). The source begins one byte before from, unless that is 0.
func newChunker(t *Table, source io.Reader, from, end int64) *chunker {
	if from == 0 {
		source = io.MultiReader(strings.NewReader("\n"), source)
	}
	return &chunker{Table: t, source: source, offset: from - 1, end: end}
}

// reading is one call of Read.
type reading[Row any] struct {
	*Table
	Range
	text    *textfile.Reader
	workers int
	parse   func(*Scanner, *Row)
	use     func(*Batch[Row]) error
}

// direct lets each thread read its own part of the file.
func (r *reading[Row]) direct() error {
	place := max(r.From, r.FirstRow.Offset)
	claimPart := func(b *Batch[Row]) error {
		b.Beyond = place >= r.To
		if b.Beyond && !r.Overrun || place >= r.Size {
			return io.EOF
		}
		b.from = place
		if b.Beyond {
			b.to = place + chunkSize/2 // small steps, as the user will soon stop
		} else {
			b.to = min(place+batchSize, r.To)
		}
		place = b.to
		return nil
	}
	parsePart := func(b *Batch[Row]) error {
		c := newChunker(r.Table, io.NewSectionReader(r.text.File, max(b.from-1, 0), r.Size), b.from, b.to)
		b.Rows = b.Rows[:0]
		for {
			if err := c.next(&b.scanner); errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			if err := b.parseChunk(r.Table, r.parse); err != nil {
				return err
			}
		}
	}
	return threads.Pipeline(r.workers, claimPart, parsePart, r.use)
}

// inTurn decompresses from the start, on one thread, and leaves the parsing to the others.
func (r *reading[Row]) inTurn() error {
	const noEnd = 1 << 62
	c := newChunker(r.Table, r.text, r.FirstRow.Offset, noEnd)
	if _, err := io.CopyN(io.Discard, r.text, max(c.offset, 0)); err != nil {
		return textfile.Unreadable(r.Path, err)
	}
	var consumed int64 // bytes of the file
	nextChunk := func(b *Batch[Row]) (err error) {
		for {
			place := min(consumed, r.Size-1)
			b.Beyond = place >= r.To
			if b.Beyond && !r.Overrun {
				return io.EOF
			}
			if err := c.next(&b.scanner); err != nil {
				return err
			}
			consumed, err = r.text.File.Seek(0, io.SeekCurrent)
			if err != nil || place >= r.From {
				return err
			}
		}
	}
	parseChunk := func(b *Batch[Row]) error {
		b.Rows = b.Rows[:0]
		return b.parseChunk(r.Table, r.parse)
	}
	return threads.Pipeline(r.workers, nextChunk, parseChunk, r.use)
}
