// Package signature knows the formats of files by their first bytes.
package signature

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"galaxynet/src/formats/textfile"
)

// How the binary formats that GalaxyNet reads begin.
const (
	HDF5  = "\x89HDF\r\n\x1a\n"
	NumPy = "\x93NUMPY"
)

// leastUserBlock is the shortest text that may stand before an HDF5 file. Longer ones are powers of two.
const leastUserBlock = 512

// Read returns the first eight bytes of a file, by which its format is known. For HDF5 they follow any user block.
func Read(path string) (string, error) {
	opened, err := textfile.OpenBytes(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = opened.Close() }() // it was only read
	info, err := opened.Stat()
	if err != nil {
		return "", err
	}
	at := func(offset int64) (string, error) {
		bytes, err := io.ReadAll(io.NewSectionReader(opened, offset, int64(len(HDF5))))
		return string(bytes), err
	}
	for offset := int64(leastUserBlock); offset < info.Size(); offset *= 2 {
		if start, err := at(offset); err != nil || start == HDF5 {
			return start, err
		}
	}
	return at(0)
}

// notText are the formats that users may take for a table in text, by their first bytes after any gzip.
var notText = map[string]string{
	HDF5:                               "HDF5, which is read only as a catalogue of galaxies (HaloFiles), and not gzipped",
	"\xd0\xd0\xc0\xc0\xce\xda\xde\xfa": "Rockstar's binary output: give its out_*.list or halos_*.ascii",
	"#ASDF":                            "ASDF, which is not read: save the haloes as text, with Rockstar's names and units",
	"SIMPLE  =":                        "FITS, which is not read: save its columns as text",
	NumPy:                              "a NumPy array, which has no names of columns: save it as text, with a header",
	"BZh":                              "packed with bzip2: unpack it, or use gzip",
	"\xfd7zXZ":                         "packed with xz: unpack it, or use gzip",
	"\x28\xb5\x2f\xfd":                 "packed with zstd: unpack it, or use gzip",
	"PK\x03\x04":                       "a zip archive or a spreadsheet: unpack it, or save it as CSV",
}

// RequireText names the format of a file that is known not to be text.
func RequireText(path string) error {
	text, err := textfile.Open(path)
	if err != nil {
		return err
	}
	defer text.Close()
	const longestSignature = 16
	start := make([]byte, longestSignature)
	n, err := io.ReadFull(text, start)
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		return textfile.Unreadable(path, err)
	}
	for signature, format := range notText {
		if strings.HasPrefix(string(start[:n]), signature) {
			return fmt.Errorf("%s is %s", path, format)
		}
	}
	return nil
}
