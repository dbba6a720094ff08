package trees

import (
	"fmt"
	"slices"

	"galaxynet/src/haloes/catalogue"
)

// formats are the kinds of merger trees that are read. The first that recognises a file opens it.
// To add one, write a file that declares its format, as binary.go does, and list it here.
var formats = []format{
	emergeBinary,
	consistentTrees,
}

// format is one kind of merger trees.
type format struct {
	// recognises goes by a file's content, and never by its name.
	recognises func(*catalogue.Candidate) bool
	// open reads what the file states, and gives it the function that reads its trees.
	open func(*catalogue.Candidate) (*file, error)
}

// Recognise reports whether a file holds merger trees.
func Recognise(path string) bool {
	c, err := catalogue.NewCandidate(path)
	return err == nil && slices.ContainsFunc(formats, func(f format) bool { return f.recognises(c) })
}

func openFile(path string) (*file, error) {
	c, err := catalogue.NewCandidate(path)
	if err != nil {
		return nil, err
	}
	for _, format := range formats {
		if format.recognises(c) {
			return format.open(c)
		}
	}
	if _, err := c.Table(); err != nil {
		return nil, err
	}
	return nil, fmt.Errorf("%s is a catalogue, not merger trees: give it as HaloFiles", path)
}
