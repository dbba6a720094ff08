package job

import (
	"fmt"
	"os"
	"path/filepath"

	"galaxynet/src/formats/table"
)

func (j *Job) stagingPath(name string) string { return filepath.Join(j.hold.staging, name) }

// Stage returns the path at which to write a catalogue.
func (j *Job) Stage(name string) string {
	j.folder.staged = append(j.folder.staged, stagedFile{name: name, streamed: true})
	return j.stagingPath(name)
}

// Write stages a result that rank 0 makes. Every rank calls it.
func (j *Job) Write(name string, content func() ([]byte, error)) error {
	return j.World.OnRoot(func() error { return j.write(stagedFile{name: name}, content) })
}

// WriteTable stages a CSV file. Every rank calls it.
func (j *Job) WriteTable(name string, rows [][]string) error {
	return j.Write(name, func() ([]byte, error) { return table.CSV(rows) })
}

// WriteKeepingEarlier is Write for a result that would be costly to lose. If any of a run's such results
// differs from the file of its name, all those files and their records are kept under one number.
func (j *Job) WriteKeepingEarlier(name string, content func() ([]byte, error)) error {
	return j.World.OnRoot(func() error { return j.write(stagedFile{name: name, keepEarlier: true}, content) })
}

func (j *Job) write(file stagedFile, content func() ([]byte, error)) error {
	j.folder.staged = append(j.folder.staged, file)
	return j.writeStaged(file.name, content)
}

// replace puts one file in place at once. If that fails, the one that was there is unharmed.
func (j *Job) replace(name string, content func() ([]byte, error)) error {
	if err := j.writeStaged(name, content); err != nil {
		return err
	}
	return j.hold.lock.Replace(name)
}

func (j *Job) writeStaged(name string, content func() ([]byte, error)) error {
	data, err := content()
	if err != nil {
		return fmt.Errorf("cannot make %s: %w", j.Path(name), err)
	}
	if err := os.WriteFile(j.stagingPath(name), data, 0o666); err != nil {
		return fmt.Errorf("cannot write %s: %w", j.Path(name), err)
	}
	return nil
}
