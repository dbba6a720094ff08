package hdf5

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"galaxynet/src/formats/textfile"
)

// leastUserBlock is the shortest text that may stand before an HDF5 file. Longer ones are powers of two.
const leastUserBlock = 512

// FirstBytes is the first bytes of a file, by which its format is known. For HDF5 they follow any user block.
func FirstBytes(path string) (string, error) {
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
		bytes, err := io.ReadAll(io.NewSectionReader(opened, offset, int64(len(Signature))))
		return string(bytes), err
	}
	for offset := int64(leastUserBlock); offset < info.Size(); offset *= 2 {
		if signature, err := at(offset); err != nil || signature == Signature {
			return signature, err
		}
	}
	return at(0)
}

// unreadFormats are what users may take for a table of haloes, by their first bytes after any gzip.
var unreadFormats = map[string]string{
	Signature:                          "HDF5, which is read only as a catalogue of galaxies (HaloFiles), and not gzipped",
	"\xd0\xd0\xc0\xc0\xce\xda\xde\xfa": "Rockstar's binary output: give its out_*.list or halos_*.ascii",
	"#ASDF":                            "ASDF, which is not read: save the haloes as text, with Rockstar's names and units",
	"SIMPLE  =":                        "FITS, which is not read: save its columns as text",
	"\x93NUMPY":                        "a NumPy array, which has no names of columns: save it as text, with a header",
	"BZh":                              "packed with bzip2: unpack it, or use gzip",
	"\xfd7zXZ":                         "packed with xz: unpack it, or use gzip",
	"\x28\xb5\x2f\xfd":                 "packed with zstd: unpack it, or use gzip",
	"PK\x03\x04":                       "a zip archive or a spreadsheet: unpack it, or save it as CSV",
}

// RefuseUnreadFormat names the format of a file that is known not to be text.
func RefuseUnreadFormat(path string) error {
	text, err := textfile.Open(path)
	if err != nil {
		return err
	}
	defer text.Close()
	start := make([]byte, 16)
	n, err := io.ReadFull(text, start)
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		return textfile.Unreadable(path, err)
	}
	for signature, format := range unreadFormats {
		if strings.HasPrefix(string(start[:n]), signature) {
			return fmt.Errorf("%s is %s", path, format)
		}
	}
	return nil
}
