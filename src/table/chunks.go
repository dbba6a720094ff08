package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"

	"galaxynet/kernels"
	"galaxynet/src/textfile"
	"galaxynet/src/threads"
)

// chunkSize fits the second-level cache. It is also the longest that a row may be.
const chunkSize = 1 << 18

// Range is the lines that start in [From, To) of a file's bytes. In a compressed file the limits
// are rounded to whole chunks, in the same way by every reader.
type Range struct {
	From, To int64
	// Overrun reads on beyond To, until the user returns io.EOF.
	Overrun bool
}

// Batch is the rows of one chunk of text.
type Batch[Row any] struct {
	Rows   []Row
	Beyond bool // the end of the Range

	scanner Scanner
}

// Read parses a range on several threads, and passes the batches to use in their order.
func Read[Row any](t *Table, r Range, workers int, parse func(*Scanner, *Row), use func(*Batch[Row]) error) error {
	if !r.Overlaps(t) {
		return nil
	}
	text, err := textfile.Open(t.Path)
	if err != nil {
		return err
	}
	defer text.Close()
	// Reading begins one byte early, and the line that this byte belongs to is another's.
	c := &chunker{Table: t, Range: r, text: text, source: text, offset: t.FirstRow.Offset - 1, midLine: true}
	if t.Direct {
		c.offset = max(c.offset, r.From-1)
		c.source = io.NewSectionReader(text.File, c.offset, math.MaxInt64-c.offset)
	} else if _, err := io.CopyN(io.Discard, text, c.offset); err != nil {
		return textfile.Unreadable(t.Path, err)
	}
	return threads.Pipeline(workers,
		func(b *Batch[Row]) (err error) {
			b.Beyond, err = c.next(&b.scanner)
			return err
		},
		func(b *Batch[Row]) error {
			s := &b.scanner
			s.start(t)
			for b.Rows = b.Rows[:0]; s.next(); {
				b.Rows = append(b.Rows, *new(Row))
				parse(s, &b.Rows[len(b.Rows)-1])
			}
			return s.failure()
		}, use)
}

// Overlaps reports whether any row may start in the range.
func (r Range) Overlaps(t *Table) bool {
	return t.FirstRow.Number > 0 && r.From < r.To && (!t.Direct || t.FirstRow.Offset < r.To)
}

// HoldsFirstRow reports whether no row comes before the range.
func (r Range) HoldsFirstRow(t *Table) bool {
	return r.From == 0 || t.Direct && r.From <= t.FirstRow.Offset
}

// chunker cuts a text into runs of whole lines.
type chunker struct {
	*Table
	Range
	text     *textfile.Reader
	source   io.Reader
	offset   int64  // of rest, in the text
	rest     []byte // read, but not yet handed out
	consumed int64  // of a compressed file
	midLine  bool
	ended    bool
}

func (c *chunker) next(s *Scanner) (beyond bool, err error) {
	if s.buffer == nil {
		s.buffer = make([]byte, chunkSize+1+kernels.TextPadding)
	}
	for {
		place := c.offset
		if !c.Direct {
			place = min(c.consumed, c.Size-1)
		}
		if beyond = place >= c.To; beyond && !c.Overrun || c.ended && len(c.rest) == 0 {
			return false, io.EOF
		}
		if err := c.cut(s); err != nil || c.Direct || place >= c.From {
			return beyond, err
		}
	}
}

func (c *chunker) cut(s *Scanner) error {
	held := copy(s.buffer, c.rest)
	for !c.ended && held < chunkSize {
		n, err := c.source.Read(s.buffer[held:chunkSize])
		if held += n; errors.Is(err, io.EOF) {
			s.buffer[held], c.ended = '\n', true
			held++
		} else if err != nil {
			return textfile.Unreadable(c.Path, err)
		}
	}
	text := s.buffer[:held]
	from, to := 0, bytes.LastIndexAny(text, "\r\n")+1
	if to == 0 {
		return c.errorAt(c.offset, fmt.Errorf("it is longer than %d bytes", chunkSize))
	}
	if last := c.To - 1 - c.offset; c.Direct && 0 <= last && last < int64(to) {
		to = int(last) + bytes.IndexAny(text[last:], "\r\n") + 1
	}
	if c.midLine {
		from, c.midLine = bytes.IndexAny(text, "\r\n")+1, false
	}
	s.text, s.offset = text[from:to], c.offset+int64(from)
	c.rest, c.offset = append(c.rest[:0], text[to:]...), c.offset+int64(to)
	if c.Direct {
		return nil
	}
	var err error
	c.consumed, err = c.text.File.Seek(0, io.SeekCurrent)
	return err
}
