package job

import (
	"cmp"
	"fmt"
	"os"
)

func (j *Job) stagingPath(name string) string {
	return j.Path("." + name + "." + j.command.Name + ".partial")
}

// Stage returns the path at which to write a result.
func (j *Job) Stage(name string) string {
	j.folder.staged = append(j.folder.staged, stagedFile{name: name})
	return j.stagingPath(name)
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
