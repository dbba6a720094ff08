package catalogue

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unsafe"

	"galaxynet/src/textfile"
)

// mostHeaderLines ends the search for column names in something that is no catalogue.
const mostHeaderLines = 1000

var (
	attributeLine = regexp.MustCompile(`^[#"\s]*([A-Za-z][\w\s,;]*?)\s*[:=](.*)`)
	columnIndex   = regexp.MustCompile(`\(\d+\)$`)
)

const unknownField Field = -1

// textTable is the rows of a text catalogue.
type textTable struct {
	path    string
	columns []Field
	start   int64 // of the rows, in the text
}

// openText reads the header: EMERGE's line of column names and its "#Name: value" lines.
func (f *file) openText() error {
	table := &textTable{path: f.path, start: math.MaxInt64}
	for line, err := range textfile.Lines(f.path) {
		if err != nil {
			return err
		}
		fields := textfile.Fields(line.Text)
		if len(fields) == 0 {
			continue
		}
		if table.columns != nil && !strings.HasPrefix(fields[0], "#") || line.Number > mostHeaderLines {
			table.start = line.Offset
			break
		}
		if match := attributeLine.FindStringSubmatch(line.Text); match != nil {
			err = f.noteAttribute(match[1], textfile.Fields(match[2]), strings.Contains(match[2], ";"))
		} else if table.columns == nil {
			table.columns, f.fields, err = columnsNamed(textfile.Fields(strings.Replace(line.Text, "#", "", 1)))
		}
		if err != nil {
			return fmt.Errorf("%s, line %d: %w", f.path, line.Number, err)
		}
	}
	if table.columns == nil {
		return fmt.Errorf("%s is not a catalogue: it is not HDF5, and no line names columns such as Halo_mass", f.path)
	}
	text, err := textfile.Open(f.path)
	if err != nil {
		return err
	}
	defer text.Close()
	info, err := text.File.Stat()
	if err != nil {
		return err
	}
	f.length, f.whole, f.read = info.Size(), !text.Direct, table.read
	return nil
}

func (f *file) noteAttribute(name string, values []string, semicolons bool) error {
	for a, known := range attributeNames {
		if !strings.EqualFold(strings.Join(textfile.Fields(name), " "), known) {
			continue
		}
		values = append(values, "", "")
		value, err := strconv.ParseFloat(values[0], 64)
		if _, notDigits := strconv.Atoi(values[1]); err != nil || notDigits == nil && !semicolons {
			return fmt.Errorf("%s is not a number with a decimal point", known)
		}
		mantissa, exponent, _ := strings.Cut(strings.ToLower(values[0]), "e")
		_, decimals, _ := strings.Cut(mantissa, ".")
		power, _ := strconv.Atoi(exponent) // 0 if there is none
		f.attributes[a] = stated{value: value, rounding: 0.5 * math.Pow10(power-len(decimals)), path: f.path}
	}
	return nil
}

// columnsNamed returns no columns unless the words name at least two fields.
func columnsNamed(names []string) (columns []Field, fields Fields, err error) {
	for _, name := range names {
		field, known := FieldNamed(columnIndex.ReplaceAllString(name, ""))
		switch {
		case !known:
			field = unknownField
		case fields.Has(field):
			return nil, 0, fmt.Errorf("two columns are named %v", field)
		default:
			fields |= field.Set()
		}
		columns = append(columns, field)
	}
	if fields&(fields-1) == 0 {
		return nil, 0, nil
	}
	return columns, fields, nil
}

// read takes the lines that start in [from, to), or all of them if the file is read whole.
func (t *textTable) read(from, to int64, fields Fields, block *Block, visit func() error) error {
	text, err := textfile.Open(t.path)
	if err != nil {
		return err
	}
	defer text.Close()
	if !text.Direct {
		from, to = 0, math.MaxInt64
	}
	if from = max(from, t.start); from >= to {
		return nil
	}
	// Reading begins one byte early, and the line that this byte belongs to is another's.
	offset, source := from-1, io.Reader(text)
	if text.Direct {
		source = io.NewSectionReader(text.File, offset, math.MaxInt64-offset)
	} else if _, err := io.CopyN(io.Discard, text, offset); err != nil {
		return textfile.Unreadable(t.path, err)
	}
	buffer, held := make([]byte, textfile.LongestLine+1), 0
	for block.Rows = 0; offset < to; {
		n, err := source.Read(buffer[held : len(buffer)-1])
		held += n
		if errors.Is(err, io.EOF) {
			buffer[held] = '\n'
			held++
			to = min(to, offset+int64(held))
		} else if err != nil {
			return textfile.Unreadable(t.path, err)
		}
		lines := buffer[:bytes.LastIndexAny(buffer[:held], "\r\n")+1]
		if len(lines) == 0 && held == len(buffer)-1 {
			return t.errorAt(offset, fmt.Errorf("it is longer than %d bytes", textfile.LongestLine))
		}
		for position := 0; position < len(lines) && offset+int64(position) < to; {
			start := offset + int64(position)
			if start < from {
				position += bytes.IndexAny(lines[position:], "\r\n") + 1
				continue
			}
			length, err := t.parseLine(lines[position:], fields, block)
			if err != nil {
				return t.errorAt(start, err)
			}
			if position += length; block.Rows == BlockRows {
				if err := visit(); err != nil {
					return err
				}
				block.Rows = 0
			}
		}
		offset += int64(len(lines))
		held = copy(buffer, buffer[len(lines):held])
	}
	if block.Rows > 0 {
		return visit()
	}
	return nil
}

const (
	inWord = iota
	separator
	lineEnd
)

var byteClass = func() (class [256]uint8) {
	for _, c := range []byte(textfile.Separators) {
		class[c] = separator
	}
	class['\r'], class['\n'] = lineEnd, lineEnd
	return class
}()

// parseLine adds the first line of the text to the block, unless it is blank or a comment, and
// returns its length with its end.
func (t *textTable) parseLine(text []byte, fields Fields, block *Block) (length int, err error) {
	column, i := 0, 0
	for ; ; column++ {
		for byteClass[text[i]] == separator {
			i++
		}
		if text[i] == '#' {
			i += bytes.IndexAny(text[i:], "\r\n")
		}
		if byteClass[text[i]] == lineEnd {
			break
		}
		start := i
		for byteClass[text[i]] == inWord {
			i++
		}
		if column < len(t.columns) && t.columns[column] != unknownField && fields.Has(t.columns[column]) && err == nil {
			err = block.parse(t.columns[column], unsafe.String(&text[start], i-start))
		}
	}
	if column == 0 {
		return i + 1, nil
	}
	if column != len(t.columns) {
		return 0, fmt.Errorf("it has %d values, but the header names %d columns (is the file cut off, a value empty, or a comma decimal?)",
			column, len(t.columns))
	}
	block.Rows++
	return i + 1, err
}

func (b *Block) parse(field Field, word string) (err error) {
	if field.isID() {
		if b.ids(field)[b.Rows], err = strconv.ParseInt(word, 10, 64); err == nil {
			return nil
		}
		// numpy.savetxt writes whole numbers as floats, which hold them exactly up to 2^53.
		if id, err := strconv.ParseFloat(word, 64); err == nil && id == math.Trunc(id) && math.Abs(id) < 1<<53 {
			b.ids(field)[b.Rows] = int64(id)
			return nil
		}
		return fmt.Errorf("%v is %.40q, not a whole number", field, word)
	}
	value, err := strconv.ParseFloat(word, 64)
	if b.Values[field][b.Rows] = float32(value); err != nil || !usable(field, float32(value)) {
		return fmt.Errorf("%v is %.40q, not a finite number", field, word)
	}
	return nil
}

// errorAt names the line at an offset, which a reader that starts midway has to count first.
func (t *textTable) errorAt(offset int64, cause error) error {
	var number int64
	for line, err := range textfile.Lines(t.path) {
		if err != nil || line.Offset > offset {
			break
		}
		number = line.Number
	}
	return fmt.Errorf("%s, line %d: %w", t.path, number, cause)
}
