// Package checkpoint stores the state of an unfinished run, with what it was a run of.
package checkpoint

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"fmt"
)

// A file is this line, a gob, and the SHA-256 of both. gob keeps every bit of a float, and matches
// fields by name: a state may gain fields, but those that it has must keep their names and meanings.
const signature = "GalaxyNet checkpoint, format 1\n"

// File is a checkpoint.
type File[State any] struct {
	Settings Settings
	State    *State
}

// Encode returns the file's bytes.
func (f File[State]) Encode() ([]byte, error) {
	content := bytes.NewBufferString(signature)
	err := gob.NewEncoder(content).Encode(f)
	digest := sha256.Sum256(content.Bytes())
	return append(content.Bytes(), digest[:]...), err
}

// Decode reads a file's bytes.
func Decode[State any](path string, content []byte) (File[State], error) {
	f := File[State]{State: new(State)}
	end := len(content) - sha256.Size
	if end < len(signature) || !bytes.HasPrefix(content, []byte(signature)) {
		return f, fmt.Errorf("%s is not a checkpoint that this release reads", path)
	}
	if sha256.Sum256(content[:end]) != [sha256.Size]byte(content[end:]) {
		return f, fmt.Errorf("%s is cut off or damaged", path)
	}
	if err := gob.NewDecoder(bytes.NewReader(content[len(signature):end])).Decode(&f); err != nil {
		return f, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}
