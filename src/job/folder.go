package job

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// folder keeps track of a job's files. Results are written under hidden names, and renamed
// together at the end.
type folder struct {
	inputs     []string
	staged     []stagedFile
	checkpoint string   // to remove at the end
	superseded []string // patterns of names, likewise
}

type stagedFile struct {
	name        string
	keepEarlier bool
}

// Path is where a result ends up.
func (j *Job) Path(name string) string { return filepath.Join(j.OutputDir, j.ModelName, name) }

func (j *Job) stagingPath(name string) string {
	return j.Path("." + name + "." + j.command + ".partial")
}

// NoteInputs lists files in the summary, and protects them from being overwritten.
func (j *Job) NoteInputs(paths ...string) {
	for _, path := range paths {
		if path != "" {
			j.folder.inputs = append(j.folder.inputs, path)
		}
	}
}

func sameFile(a, b string) bool {
	first, err1 := os.Stat(a)
	second, err2 := os.Stat(b)
	return err1 == nil && err2 == nil && os.SameFile(first, second)
}

// Prepare makes sure, before any long work, that the named results can be written and that none
// of them is an input. Every rank calls it.
func (j *Job) Prepare(names ...string) error {
	return j.World.OnRoot(func() error {
		for _, name := range append(names, j.command+".json") {
			if info, err := os.Stat(j.Path(name)); err == nil && info.IsDir() {
				return fmt.Errorf("cannot write %s, which is a folder", j.Path(name))
			}
			for _, input := range j.folder.inputs {
				if sameFile(input, j.Path(name)) {
					return fmt.Errorf("%s is an input, and would be overwritten: choose another ModelName or OutputDir", input)
				}
			}
		}
		err := os.MkdirAll(j.Path(""), 0o777)
		if probe := j.stagingPath(j.command + ".json"); err == nil {
			if err = os.WriteFile(probe, []byte("\n"), 0o666); err == nil {
				err = os.Remove(probe)
			}
		}
		if err != nil {
			return fmt.Errorf("cannot write to the folder %s (OutputDir/ModelName): %w", j.Path(""), err)
		}
		return nil
	})
}

// Stage returns the path at which to write a result.
func (j *Job) Stage(name string) string {
	j.folder.staged = append(j.folder.staged, stagedFile{name: name})
	return j.stagingPath(name)
}

// Supersede names results that only some runs of the command write, by patterns. Those of an earlier
// run are removed at the end, so that they are not taken for this one's. Inputs stay.
func (j *Job) Supersede(patterns ...string) {
	j.folder.superseded = append(j.folder.superseded, patterns...)
}

func (j *Job) removeSuperseded(written []string) (err error) {
	for _, pattern := range j.folder.superseded {
		names, badPattern := fs.Glob(os.DirFS(j.Path("")), pattern)
		err = errors.Join(err, badPattern)
		for _, name := range names {
			if !slices.Contains(written, name) && !slices.ContainsFunc(j.folder.inputs, func(input string) bool { return sameFile(input, j.Path(name)) }) {
				err = errors.Join(err, os.Remove(j.Path(name)))
			}
		}
	}
	return err
}

// Write stages a result that rank 0 makes. Every rank calls it.
func (j *Job) Write(name string, content func() ([]byte, error)) error {
	return j.World.OnRoot(func() error { return j.write(name, content) })
}

// WriteKeepingEarlier is Write for a result that would be costly to lose. A different file of
// that name is kept under a numbered one.
func (j *Job) WriteKeepingEarlier(name string, content func() ([]byte, error)) error {
	return j.World.OnRoot(func() error {
		err := j.write(name, content)
		j.folder.staged[len(j.folder.staged)-1].keepEarlier = true
		return err
	})
}

func (j *Job) write(name string, content func() ([]byte, error)) error {
	j.Stage(name)
	return j.writeBeside(name, content)
}

// replace puts one file in place at once. If that fails, the one that was there is unharmed.
func (j *Job) replace(name string, content func() ([]byte, error)) error {
	err := j.writeBeside(name, content)
	if err == nil {
		return os.Rename(j.stagingPath(name), j.Path(name))
	}
	_ = os.Remove(j.stagingPath(name)) // the first failure is the one to report
	return err
}

func (j *Job) writeBeside(name string, content func() ([]byte, error)) error {
	data, err := content()
	if err != nil {
		return fmt.Errorf("cannot make %s: %w", j.Path(name), err)
	}
	file, err := os.Create(j.stagingPath(name))
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = cmp.Or(err, file.Sync(), file.Close()); err != nil {
		return fmt.Errorf("cannot write %s: %w", j.Path(name), err)
	}
	return nil
}

// mostNamed keeps the list of what was written short enough to read.
const mostNamed = 18

// finish adds the parameters and the summary, and moves all results into place.
func (j *Job) finish(results []byte) error {
	used, record := j.Format(j.command), j.command+".param"
	if j.synthetic {
		used = "% The haloes of this run are synthetic.\n" + used
	}
	err := j.write(record, func() ([]byte, error) { return []byte(used), nil })
	j.folder.staged[len(j.folder.staged)-1].keepEarlier = sameFile(j.File, j.Path(record))
	if err == nil {
		err = j.write(j.command+".json", func() ([]byte, error) { return j.summary(results) })
	}
	var names []string
	for _, file := range j.folder.staged {
		if err == nil && file.keepEarlier {
			err = j.keepEarlier(file.name)
		}
		if err == nil {
			err = os.Rename(j.stagingPath(file.name), j.Path(file.name))
		}
		names = append(names, file.name)
	}
	if err == nil {
		err = j.removeSuperseded(names)
	}
	if err == nil && j.folder.checkpoint != "" {
		err = os.RemoveAll(j.folder.checkpoint)
	}
	if n := len(names); n > mostNamed {
		names = slices.Concat(names[:mostNamed/2], []string{fmt.Sprintf("(%d more)", n-mostNamed)}, names[n-mostNamed/2:])
	}
	if err == nil {
		j.Printf("Wrote to %s/ in %.1f s: %s", j.Path(""), time.Since(j.started).Seconds(), strings.Join(names, ", "))
	}
	return err
}

func (j *Job) keepEarlier(name string) error {
	earlier, err := os.ReadFile(j.Path(name))
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	later, err2 := os.ReadFile(j.stagingPath(name))
	if err = errors.Join(err, err2); err != nil || bytes.Equal(earlier, later) {
		return err
	}
	extension := filepath.Ext(name)
	for n := 1; ; n++ {
		numbered := fmt.Sprintf("%s.%d%s", strings.TrimSuffix(name, extension), n, extension)
		if _, err := os.Lstat(j.Path(numbered)); err != nil {
			j.Printf("Kept the earlier %s as %s", name, numbered)
			return j.replace(numbered, func() ([]byte, error) { return earlier, nil })
		}
	}
}

// discard removes whatever was staged but not moved into place.
func (j *Job) discard() {
	if j.World.Rank == 0 {
		for _, file := range j.folder.staged {
			_ = os.Remove(j.stagingPath(file.name)) // after a success there is none
		}
	}
}
