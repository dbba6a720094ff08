// Package textfile reads text as people save it: gzipped or not, in UTF-8 or UTF-16, with any
// line ends and separators.
package textfile

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"iter"
	"os"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"galaxynet/kernels"
)

// longestLine is the most bytes that a line may have.
const longestLine = 1 << 20

const gzipSignature = "\x1f\x8b"

// Reader is the text of a file.
type Reader struct {
	io.Reader
	File *os.File
	// Direct says that the text is the file's own bytes, so that a reader may start anywhere.
	Direct bool
}

// OpenBytes opens any input. A pipe would give all its bytes to the first reader, and seem empty to the others.
func OpenBytes(path string) (*os.File, error) {
	if info, err := os.Stat(path); err == nil && info.Mode()&os.ModeNamedPipe != 0 {
		return nil, fmt.Errorf("%s is a pipe, but inputs are read more than once and by every rank: save it as a file", path)
	}
	return os.Open(path)
}

// Open opens a text file.
func Open(path string) (*Reader, error) {
	file, err := OpenBytes(path)
	if err != nil {
		return nil, err
	}
	buffered := bufio.NewReader(file)
	start, _ := buffered.Peek(2) // a failure here shows again at the first read
	mayHaveByteOrderMark := len(start) == 2 && start[0] >= utf8.RuneSelf
	r := &Reader{Reader: buffered, File: file, Direct: !mayHaveByteOrderMark}
	if string(start) == gzipSignature {
		r.Direct = false
		if r.Reader, err = gzip.NewReader(buffered); err != nil {
			r.Close()
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	r.Reader = transform.NewReader(r.Reader, unicode.BOMOverride(transform.Nop))
	return r, nil
}

// Close releases the file, which was only read.
func (r *Reader) Close() { _ = r.File.Close() }

// Line is one line, without its end.
type Line struct {
	Number int64 // from 1
	Offset int64 // of its first byte in the text
	Text   string
}

// Lines yields the lines of a file, and then any error.
func Lines(path string) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		r, err := Open(path)
		if err != nil {
			yield(Line{}, err)
			return
		}
		defer r.Close()
		var line Line
		var consumed int64
		scanner := bufio.NewScanner(r)
		scanner.Buffer(nil, longestLine)
		scanner.Split(func(data []byte, atEOF bool) (advance int, text []byte, err error) {
			advance, text = splitLine(data, atEOF)
			line.Offset = consumed
			consumed += int64(advance)
			return advance, text, nil
		})
		// After a failed read the scanner still hands over the part of a line that it has.
		for scanner.Scan() && scanner.Err() == nil {
			line.Number++
			line.Text = scanner.Text()
			if !yield(line, nil) {
				return
			}
		}
		if err := scanner.Err(); err != nil {
			yield(Line{}, Unreadable(path, err))
		}
	}
}

// Unreadable explains a failed read.
func Unreadable(path string, err error) error {
	return fmt.Errorf("%s is cut off, damaged or not a text file: %w", path, err)
}

func splitLine(data []byte, atEOF bool) (advance int, line []byte) {
	end := bytes.IndexAny(data, "\r\n")
	switch {
	case end >= 0 && bytes.HasPrefix(data[end:], []byte("\r\n")):
		return end + 2, data[:end]
	case end >= 0 && (atEOF || end+1 < len(data) || data[end] == '\n'):
		return end + 1, data[:end]
	case atEOF && len(data) > 0:
		return len(data), data
	}
	return 0, nil
}

// Fields splits a line of a table.
func Fields(line string) []string {
	return strings.FieldsFunc(line, func(r rune) bool { return r == '\u00a0' || strings.ContainsRune(kernels.Separators, r) })
}

var failedCell = regexp.MustCompile(`^(?i)#(DIV/0!|N/A\b|NAME\?|NULL!|NUM!|REF!|VALUE!)`)

// IsFailedCell reports whether a text starts with a spreadsheet's mark of a cell that has no value.
func IsFailedCell(text string) bool { return failedCell.MatchString(text) }

// IsComment reports whether a text starts with #, other than as such a mark.
func IsComment(text string) bool { return strings.HasPrefix(text, "#") && !IsFailedCell(text) }
