// Package lock gives one run at a time a folder, and moves that run's files into it all or none. It relies
// only on renames being atomic, because many cluster file systems have no file locks.
//
// A lock is a hidden folder that holds one other, its holder's staging folder. Taking over renames that
// staging folder. Every change to the results is a rename from or into it, so a run that has lost the lock can make none.
package lock

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Beside the lock NAME, these follow NAME in the names of a lock in the making, and of a staging folder that was taken from its run.
const (
	claimInfix     = "-claim-"
	abandonedInfix = "-abandoned-"
)

const (
	pollInterval = 20 * time.Millisecond
	mostClaims   = 10_000 // if so many fail, the cause is the file system and not another run
)

// Request says which lock is wanted, and by whom.
type Request struct {
	Folder  string
	Name    string // of the lock, which begins with a dot
	Command string // for the message that other runs give
	// Patience is how long to wait for a holder that is alive, and Silence for a sign of life from one on another machine.
	Patience, Silence time.Duration
	// Tell reports what takes time, or changes the folder.
	Tell func(format string, values ...any)
}

// Lock is a folder in the hands of this process.
type Lock struct {
	Request
	token         string
	claims        int
	stopHeartbeat func()
}

// Acquire takes the lock, also from a run that has died, and clears up after that run.
func Acquire(request Request) (*Lock, error) {
	l := &Lock{Request: request, token: rand.Text()}
	for {
		holder, err := l.holder()
		if err == nil && holder == "" {
			var claimed bool
			if claimed, err = l.claim(); claimed {
				break
			}
		} else if err == nil {
			if err := l.outlast(holder); err != nil {
				return nil, err
			}
		}
		if err != nil {
			return nil, fmt.Errorf("cannot write to the folder %s (OutputDir/ModelName): %w", l.Folder, err)
		}
	}
	l.stopHeartbeat = startHeartbeat(l.Staging())
	if err := l.recover(); err != nil {
		l.Release()
		return nil, err
	}
	return l, nil
}

func (l *Lock) path() string { return filepath.Join(l.Folder, l.Name) }

// Staging is the folder in which files are written before they are published.
func (l *Lock) Staging() string { return filepath.Join(l.path(), l.token) }

// holder is the token of the run that has the lock, or "".
func (l *Lock) holder() (string, error) {
	entries, err := os.ReadDir(l.path())
	if len(entries) > 0 {
		return entries[0].Name(), nil
	}
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return "", err
}

// claim renames a whole lock into place. That fails, without an error, if another run was quicker.
func (l *Lock) claim() (claimed bool, err error) {
	claim := l.path() + claimInfix + l.token
	defer func() { _ = os.RemoveAll(claim) }() // or else the next holder removes it
	staging := filepath.Join(claim, l.token)
	if err := os.MkdirAll(l.Folder, 0o777); err != nil {
		return false, err
	}
	if err = os.MkdirAll(staging, 0o777); err == nil {
		err = writeOwner(staging, l.Command)
	}
	if err == nil {
		_ = os.Remove(l.path()) // which succeeds only if it has no holder
		err = os.Rename(claim, l.path())
	}
	// A holder may also have removed the claim, as it does those of dead runs.
	l.claims++
	if l.claims < mostClaims && (errors.Is(err, fs.ErrExist) || errors.Is(err, fs.ErrNotExist)) {
		return false, nil
	}
	return err == nil, err
}

// outlast returns when a holder has left or been put out. It is an error if that one stays alive.
func (l *Lock) outlast(token string) error {
	staging := filepath.Join(l.path(), token)
	holder := readOwner(staging)
	watch := newWatch(staging)
	told := false
	for started := time.Now(); ; time.Sleep(pollInterval) {
		if current, _ := l.holder(); current != token { // an error shows again in Acquire
			return nil
		}
		state := holder.state(staging)
		if state == unknown {
			state = watch.state(l.Silence)
		}
		waited := time.Since(started)
		switch {
		case state == dead:
			return l.abandon(token)
		case state == alive && waited >= l.Patience:
			return fmt.Errorf("%s is in use by %v: wait for it to end, or choose another ModelName", l.Folder, holder)
		case state == unknown && waited > 2*heartbeatInterval && !told:
			l.Tell("Waiting up to %v for a sign of life from %v, which holds %s", l.Silence, holder, l.Folder)
			told = true
		}
	}
}

// abandon frees the lock of one holder, and of no later one.
func (l *Lock) abandon(token string) error {
	err := os.Rename(filepath.Join(l.path(), token), l.path()+abandonedInfix+token)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot take over %s from a run that has ended: %w", l.Folder, err)
	}
	return nil
}

// recover publishes what dead runs had begun to publish, and removes all else that they left.
func (l *Lock) recover() error {
	entries, err := os.ReadDir(l.Folder)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		path := filepath.Join(l.Folder, entry.Name())
		abandoned := strings.HasPrefix(entry.Name(), l.Name+abandonedInfix)
		if abandoned && hasJournal(path) {
			l.Tell("Putting in place the results of a run that was killed as it did so")
			if err := complete(path, l.Folder); err != nil {
				return err
			}
		}
		if abandoned || strings.HasPrefix(entry.Name(), l.Name+claimInfix) {
			_ = os.RemoveAll(path) // a process may still have a file open there; the next run tries again
		}
	}
	return nil
}

// Explain replaces an error by its cause, if that is the loss of the lock.
func (l *Lock) Explain(err error) error {
	_, lost := os.Stat(l.Staging())
	if err != nil && errors.Is(lost, fs.ErrNotExist) {
		return fmt.Errorf("this run has lost %s, which another takes over if a run gives no sign of life for %v: run the command again",
			l.Folder, l.Silence)
	}
	return err
}

// Release frees the folder, and discards what was staged. Whatever it cannot remove, the next run does.
func (l *Lock) Release() {
	l.stopHeartbeat()
	left := l.path() + abandonedInfix + l.token
	if l.abandon(l.token) == nil && !hasJournal(left) {
		_ = os.RemoveAll(left)
	}
	_ = os.Remove(l.path())
}
