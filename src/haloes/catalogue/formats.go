package catalogue

import (
	"sync"

	"galaxynet/src/formats/signature"
	"galaxynet/src/formats/table"
)

// formats are the kinds of catalogue that are read. The first that recognises a file opens it.
// To add one, write a file that declares its format, as hdf5.go does, and list it here.
var formats = []format{
	emergeHDF5,
	emergeText,
	finderText,
}

// format is one kind of catalogue.
type format struct {
	// recognises goes by a file's content, and never by its name.
	recognises func(*Candidate) bool
	// open reads what the file states and which fields it has, and gives it the function that reads its rows.
	open func(c *Candidate, threads int) (*file, error)
}

// Candidate is a file of haloes or trees whose format is still to be found. What the formats look at is read only once.
type Candidate struct {
	Path      string
	Signature string // its first bytes
	// Table is its header, or the reason why it is no table of haloes in text.
	Table func() (*table.Table, error)
}

// NewCandidate reads a file's first bytes.
func NewCandidate(path string) (*Candidate, error) {
	start, err := signature.Read(path)
	if err != nil {
		return nil, err
	}
	return &Candidate{Path: path, Signature: start, Table: sync.OnceValues(func() (*table.Table, error) { return openTable(path) })}, nil
}

func openFile(path string, threads int) (*file, error) {
	c, err := NewCandidate(path)
	if err != nil {
		return nil, err
	}
	for _, format := range formats {
		if !format.recognises(c) {
			continue
		}
		f, err := format.open(c, threads)
		if err != nil {
			return nil, err
		}
		return f, f.check()
	}
	_, err = c.Table() // every table is recognised, so this says why the file is none
	return nil, err
}
