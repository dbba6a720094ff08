package lock

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

const (
	journalName = ".journal"
	removedName = ".removed"
)

// Changes are the staged files to move into the folder, in order, and the folder's files to remove after that.
type Changes struct {
	Add, Remove []string
}

// Publish makes all the changes, and returns when they are on disk. It first lists them in a journal, so
// that the next holder of the lock makes the rest if this one is killed.
func (l *Lock) Publish(changes Changes) error {
	journal, err := json.Marshal(changes)
	if err != nil {
		return err
	}
	draft := filepath.Join(l.Staging(), journalName+"-draft")
	if err := os.WriteFile(draft, journal, 0o666); err != nil {
		return err
	}
	for _, name := range append([]string{filepath.Base(draft)}, changes.Add...) {
		if err := flush(filepath.Join(l.Staging(), name)); err != nil {
			return fmt.Errorf("cannot write %s: %w", filepath.Join(l.Folder, name), err)
		}
	}
	if err := os.Rename(draft, filepath.Join(l.Staging(), journalName)); err != nil {
		return err
	}
	if err := flush(l.Staging()); err != nil {
		return err
	}
	return complete(l.Staging(), l.Folder)
}

// Replace is Publish for a single file, which needs no journal.
func (l *Lock) Replace(name string) error {
	staged := filepath.Join(l.Staging(), name)
	if err := flush(staged); err != nil {
		return fmt.Errorf("cannot write %s: %w", filepath.Join(l.Folder, name), err)
	}
	if err := os.Rename(staged, filepath.Join(l.Folder, name)); err != nil {
		return err
	}
	return flush(l.Folder)
}

func hasJournal(staging string) bool {
	_, err := os.Stat(filepath.Join(staging, journalName))
	return err == nil
}

// Unfinished reports whether some of a run's results are in a folder, and others not yet.
func Unfinished(folder, lockName string) bool {
	for _, staging := range []string{lockName + "/*", lockName + abandonedInfix + "*"} {
		if journals, _ := fs.Glob(os.DirFS(folder), staging+"/"+journalName); journals != nil { // the pattern is sound
			return true
		}
	}
	return false
}

// complete makes those changes of a journal that are not yet made.
func complete(staging, folder string) error {
	journal := filepath.Join(staging, journalName)
	text, err := os.ReadFile(journal)
	if err != nil {
		return err
	}
	var changes Changes
	if err := json.Unmarshal(text, &changes); err != nil {
		return fmt.Errorf("%s: %w", journal, err)
	}
	for _, name := range changes.Add {
		if err := moveIfThere(filepath.Join(staging, filepath.Base(name)), filepath.Join(folder, filepath.Base(name))); err != nil {
			return err
		}
	}
	for _, name := range changes.Remove {
		if err := moveIfThere(filepath.Join(folder, filepath.Base(name)), filepath.Join(staging, removedName)); err != nil {
			return err
		}
	}
	if err := flush(folder); err != nil {
		return err
	}
	_ = flush(filepath.Dir(folder)) // which holds the name of a new folder, but may be closed to reading
	return os.Remove(journal)
}

func moveIfThere(from, to string) error {
	if err := os.Rename(from, to); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// flush waits until a file or a folder is on disk, where the file system can tell.
func flush(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	err = file.Sync()
	if errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		err = nil
	}
	return cmp.Or(err, file.Close())
}
