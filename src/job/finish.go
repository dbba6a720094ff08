package job

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// mostNamed keeps the list of what was written short enough to read.
const mostNamed = 18

// finish adds the parameters and the summary, and moves all results into place.
func (j *Job) finish(results []byte) error {
	used, record := j.Format(j.command.Name), j.command.Name+".param"
	if j.synthetic {
		used = "% The haloes of this run are synthetic.\n" + used
	}
	err := j.write(record, func() ([]byte, error) { return []byte(used), nil })
	j.folder.staged[len(j.folder.staged)-1].keepEarlier = SameFile(j.File, j.Path(record))
	if err == nil {
		err = j.write(j.command.Name+".json", func() ([]byte, error) { return j.summary(results) })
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

// summary is COMMAND.json, with the members of the command's own results.
func (j *Job) summary(results []byte) ([]byte, error) {
	j.seconds["total"] = time.Since(j.started).Seconds()
	common, err := json.Marshal(struct {
		Version   string             `json:"version"`
		Ranks     int                `json:"ranks"`
		Threads   int                `json:"threads"`
		Kernel    string             `json:"kernel"`
		Inputs    []string           `json:"inputs"`
		Synthetic bool               `json:"synthetic"`
		Seconds   map[string]float64 `json:"seconds"`
	}{Version(), j.World.Size, j.Pool.Size(), j.Device.Name(), append([]string{}, j.folder.inputs...), j.synthetic, j.seconds})
	members := map[string]json.RawMessage{}
	for _, object := range [][]byte{results, common} {
		if err == nil {
			err = json.Unmarshal(object, &members)
		}
	}
	if err != nil {
		return nil, err
	}
	return json.MarshalIndent(members, "", " ")
}

func (j *Job) removeSuperseded(written []string) (err error) {
	for _, pattern := range j.folder.superseded {
		names, badPattern := fs.Glob(os.DirFS(j.Path("")), pattern)
		err = errors.Join(err, badPattern)
		for _, name := range names {
			if !slices.Contains(written, name) && !slices.ContainsFunc(j.folder.inputs, func(input string) bool { return SameFile(input, j.Path(name)) }) {
				err = errors.Join(err, os.Remove(j.Path(name)))
			}
		}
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
