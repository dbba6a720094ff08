package job

import (
	"fmt"
	"os"
	"path/filepath"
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

// Holds reports whether the folder has a file, as rank 0 sees it. Every rank calls it.
func (j *Job) Holds(name string) bool {
	return j.World.OnRoot(func() error { _, err := os.Stat(j.Path(name)); return err }) == nil
}

// NoteInputs lists files in the summary, and protects them from being overwritten.
func (j *Job) NoteInputs(paths ...string) {
	for _, path := range paths {
		if path != "" {
			j.folder.inputs = append(j.folder.inputs, path)
		}
	}
}

// SameFile reports whether two paths lead to one file.
func SameFile(a, b string) bool {
	first, err1 := os.Stat(a)
	second, err2 := os.Stat(b)
	return err1 == nil && err2 == nil && os.SameFile(first, second)
}

// Prepare makes sure, before any long work, that the named results can be written and that none
// of them is an input. Every rank calls it.
func (j *Job) Prepare(names ...string) error {
	return j.World.OnRoot(func() error {
		for _, name := range append(names, j.command.Name+".json") {
			if info, err := os.Stat(j.Path(name)); err == nil && info.IsDir() {
				return fmt.Errorf("cannot write %s, which is a folder", j.Path(name))
			}
			for _, input := range j.folder.inputs {
				if SameFile(input, j.Path(name)) {
					return fmt.Errorf("%s is an input, and would be overwritten: choose another ModelName or OutputDir", input)
				}
			}
		}
		err := os.MkdirAll(j.Path(""), 0o777)
		if probe := j.stagingPath(j.command.Name + ".json"); err == nil {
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

// Supersede names results that only some runs of the command write, by patterns. Those of an earlier
// run are removed at the end, so that they are not taken for this one's. Inputs stay.
func (j *Job) Supersede(patterns ...string) {
	j.folder.superseded = append(j.folder.superseded, patterns...)
}
