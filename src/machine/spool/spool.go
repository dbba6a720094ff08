// Package spool keeps long lists in a scratch file, so that a rank's memory does not grow with them.
package spool

import (
	"errors"
	"fmt"
	"iter"
	"os"
	"slices"

	"galaxynet/src/machine/raw"
)

// File is one rank's scratch file. It is made when first needed and has no name, so it goes
// however the process ends.
type File struct {
	Folder string
	file   *os.File
	size   int64
}

func (f *File) append(bytes []byte) (offset int64, err error) {
	if f.file == nil {
		if err = os.MkdirAll(f.Folder, 0o777); err == nil {
			f.file, err = os.CreateTemp(f.Folder, ".scratch*")
		}
		if err == nil {
			err = os.Remove(f.file.Name())
		}
	}
	if err == nil {
		_, err = f.file.WriteAt(bytes, f.size)
	}
	if err != nil {
		return 0, fmt.Errorf("cannot keep scratch data in %s: %w", f.Folder, err)
	}
	f.size += int64(len(bytes))
	return f.size - int64(len(bytes)), nil
}

// Close gives the space back. The file's lists must not be used again.
func (f *File) Close() {
	if f.file != nil {
		_ = f.file.Close() // nothing in it is wanted
	}
}

// List holds values without pointers, in runs. Only its last run is in memory. One goroutine at
// a time may append to the lists of a File.
type List[T comparable] struct {
	Len int64

	file     *File
	runBytes int
	stored   []extent
	last     []T
}

type extent struct {
	offset int64
	values int
}

// NewList returns a list whose runs take about runBytes.
func NewList[T comparable](file *File, runBytes int) *List[T] {
	return &List[T]{file: file, runBytes: runBytes}
}

// Append adds values, which stay together in one run.
func (l *List[T]) Append(values ...T) error {
	l.last = append(l.last, values...)
	l.Len += int64(len(values))
	if len(raw.Bytes(l.last)) < l.runBytes {
		return nil
	}
	offset, err := l.file.append(raw.Bytes(l.last))
	l.stored = append(l.stored, extent{offset, len(l.last)})
	l.last = l.last[:0]
	return err
}

// Runs is the number of runs, of which the last may be empty.
func (l *List[T]) Runs() int { return len(l.stored) + 1 }

// Run appends one run to values.
func (l *List[T]) Run(values []T, index int) ([]T, error) {
	if index == len(l.stored) {
		return append(values, l.last...), nil
	}
	run := l.stored[index]
	before := len(values)
	values = slices.Grow(values, run.values)[:before+run.values]
	if _, err := l.file.file.ReadAt(raw.Bytes(values[before:]), run.offset); err != nil {
		return nil, errors.New("cannot read scratch data back: " + err.Error()) // an io.EOF must not pass for a proper end
	}
	return values, nil
}

// All yields the runs, each in the buffer of the one before, or else an error.
func (l *List[T]) All() iter.Seq2[[]T, error] {
	return func(yield func([]T, error) bool) {
		var run []T
		var err error
		for index := 0; index < l.Runs() && err == nil; index++ {
			run, err = l.Run(run[:0], index)
			if !yield(run, err) {
				return
			}
		}
	}
}
