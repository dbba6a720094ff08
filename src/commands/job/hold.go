package job

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"galaxynet/src/machine/lock"
)

const lockName = ".lock"

const (
	// patience covers the time for which ranks outlive a launcher that was killed.
	patience = 4 * time.Second
	// silence is far longer than a busy file system delays a heartbeat.
	silence = 20 * time.Second
)

// leftovers are the hidden files that a killed run may leave in the folder itself.
var leftovers = []string{".scratch[0-9]*", ".*.*.partial"}

// hold is a job's lock on its folder, and the hidden folder in which it stages its results.
type hold struct {
	lock    *lock.Lock // on rank 0
	staging string
	fresh   bool // the folder was not there before
}

func checkModelName(name string) error {
	if !filepath.IsLocal(name) {
		return fmt.Errorf("the key ModelName is %q, which leads out of OutputDir: give a plain name, and the path as OutputDir", name)
	}
	return nil
}

func (j *Job) acquire(name string, patience time.Duration) (err error) {
	j.hold.lock, err = lock.Acquire(lock.Request{
		Folder: j.Path(""), Name: name, Command: j.command.Name, Patience: patience, Silence: silence, Tell: j.Printf,
	})
	if err == nil {
		j.hold.staging = j.hold.lock.Staging()
	}
	return err
}

// takeFolder locks the folder before anything in it is read. Every rank calls it.
func (j *Job) takeFolder() error {
	if j.command.PrintsTable {
		return nil
	}
	if err := j.World.OnRoot(func() error {
		_, absent := os.Lstat(j.Path(""))
		j.hold.fresh = absent != nil
		if err := j.acquire(lockName, patience); err != nil {
			return err
		}
		for _, name := range j.Matching(leftovers...) {
			_ = os.Remove(j.Path(name)) // one that stays does no harm
		}
		return nil
	}); err != nil {
		return err
	}
	j.hold.staging = string(j.World.Gather(nil, []byte(j.hold.staging)))
	return nil
}

// takeTurn is for a command that writes only its record. Its runs queue for a lock of their own, and each holds that for a moment.
func (j *Job) takeTurn() error { return j.acquire("."+j.command.Name+lockName, silence) }

func (j *Job) leaveFolder() {
	if j.hold.lock != nil {
		j.hold.lock.Release()
	}
	if j.hold.fresh {
		_ = os.Remove(j.Path("")) // which succeeds only if the run wrote nothing
	}
}

// explain gives the cause of an error on rank 0, which prints it.
func (j *Job) explain(err error) error {
	if j.hold.lock == nil {
		return err
	}
	return j.hold.lock.Explain(err)
}

// Matching lists the folder's files whose names fit any of some patterns.
func (j *Job) Matching(patterns ...string) (names []string) {
	for _, pattern := range patterns {
		matches, _ := fs.Glob(os.DirFS(j.Path("")), pattern) // the patterns are the program's own
		names = append(names, matches...)
	}
	return names
}
