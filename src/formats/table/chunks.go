package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"galaxynet/kernels"
	"galaxynet/src/formats/textfile"
)

// chunkSize fits the second-level cache. It is also the longest that a row may be.
const chunkSize = 1 << 18

// chunker cuts a text into runs of whole lines. It starts one byte early, and drops the line that
// this byte belongs to, which is another's.
type chunker struct {
	*Table
	source         io.Reader
	offset, end    int64  // of rest in the text; no line that starts at the end is taken
	rest           []byte // read, but not yet handed out
	started, ended bool
}

// next gives the scanner a chunk, or returns io.EOF.
func (c *chunker) next(s *Scanner) error {
	if c.offset >= c.end || c.ended && len(c.rest) == 0 {
		return io.EOF
	}
	if s.buffer == nil {
		s.buffer = make([]byte, chunkSize+kernels.TextPadding)
	}
	held := copy(s.buffer, c.rest)
	for !c.ended && held < chunkSize {
		n, err := c.source.Read(s.buffer[held:chunkSize])
		held += n
		if errors.Is(err, io.EOF) {
			s.buffer[held] = '\n'
			held++
			c.ended = true
		} else if err != nil {
			return textfile.Unreadable(c.Path, err)
		}
	}
	text := s.buffer[:held]
	from, to := 0, bytes.LastIndexAny(text, "\r\n")+1
	if to == 0 {
		return c.errorAt(c.offset, fmt.Errorf("it is longer than %d bytes", chunkSize))
	}
	if last := c.end - 1 - c.offset; last < int64(to) {
		to = int(last) + bytes.IndexAny(text[last:], "\r\n") + 1
	}
	if !c.started {
		from = bytes.IndexAny(text, "\r\n") + 1
		c.started = true
	}
	s.text = text[from:to]
	s.offset = c.offset + int64(from)
	c.rest = append(c.rest[:0], text[to:]...)
	c.offset += int64(to)
	return nil
}
