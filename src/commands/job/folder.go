package job

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

// folder keeps track of a job's files. Results are written to a hidden folder, and published
// together at the end.
type folder struct {
	parameterFiles []string
	inputs         []string
	staged         []stagedFile
	resumable      bool     // it may have a checkpoint, which is removed at the end
	superseded     []string // patterns of the names of earlier runs' results, which are removed at the end
}

type stagedFile struct {
	name string
	// streamed says that the ranks wrote it themselves. Such a file is too large to read again for its digest.
	streamed    bool
	keepEarlier bool
}

// Path is where a result ends up.
func (j *Job) Path(name string) string { return filepath.Join(j.OutputDir, j.ModelName, name) }

// Holds reports whether the folder has a file, as rank 0 sees it. Every rank calls it.
func (j *Job) Holds(name string) bool {
	return j.World.OnRoot(func() error { _, err := os.Stat(j.Path(name)); return err }) == nil
}

// readShared gives all ranks a file as rank 0 sees it, or nothing if it is absent. Every rank calls it.
func (j *Job) readShared(path string) (content []byte, err error) {
	if err := j.World.OnRoot(func() (err error) {
		if content, err = os.ReadFile(path); errors.Is(err, os.ErrNotExist) {
			return nil
		}
		return err
	}); err != nil {
		return nil, err
	}
	return j.World.Gather(nil, content), nil
}

// NoteInputs lists files in the summary, with their digests, and protects them from being overwritten.
func (j *Job) NoteInputs(paths ...string) {
	for _, path := range paths {
		if path != "" {
			j.folder.inputs = append(j.folder.inputs, path)
		}
	}
}

// NoteParameterFile is NoteInputs for File. That needs no digest, because the record holds the values used.
func (j *Job) NoteParameterFile() {
	if j.File != "" && !slices.Contains(j.folder.parameterFiles, j.File) {
		j.folder.parameterFiles = append(j.folder.parameterFiles, j.File)
	}
}

func (f *folder) allInputs() []string { return slices.Concat(f.parameterFiles, f.inputs) }

// isInput reports whether a file of the folder is among the inputs.
func (j *Job) isInput(name string) bool {
	return j.exists(name) && slices.ContainsFunc(j.folder.allInputs(), func(path string) bool { return SameFile(path, j.Path(name)) })
}

// SameFile reports whether two paths lead to one file.
func SameFile(a, b string) bool {
	first, err1 := os.Stat(a)
	second, err2 := os.Stat(b)
	return err1 == nil && err2 == nil && os.SameFile(first, second)
}

// Prepare makes sure, before any long work, that the named results can be written and that none
// of them is an input. It also identifies the inputs as they are at this time. Every rank calls it.
func (j *Job) Prepare(names ...string) error {
	if err := j.World.OnRoot(func() error {
		for _, name := range append(names, j.command.Name+".json") {
			if info, err := os.Stat(j.Path(name)); err == nil && info.IsDir() {
				return fmt.Errorf("cannot write %s, which is a folder", j.Path(name))
			}
			if j.isInput(name) {
				return fmt.Errorf("%s is an input, and would be overwritten: choose another ModelName or OutputDir", j.Path(name))
			}
		}
		err := os.MkdirAll(j.Path(""), 0o777)
		if err == nil {
			err = unix.Access(j.Path(""), unix.W_OK)
		}
		if err != nil {
			return fmt.Errorf("cannot write to the folder %s (OutputDir/ModelName): %w", j.Path(""), err)
		}
		return nil
	}); err != nil {
		return err
	}
	return j.identifyInputs()
}

// Supersede names results that only some runs of the command write, by patterns. Those of an earlier
// run are removed at the end, so that they are not taken for this one's. Inputs stay.
func (j *Job) Supersede(patterns ...string) {
	j.folder.superseded = append(j.folder.superseded, patterns...)
}
