package job

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// keepEarlier stages numbered copies of the costly results that this run replaces, and of their records. It returns their names.
func (j *Job) keepEarlier() (copies []string, err error) {
	names := j.toKeep()
	number := 1
	for slices.ContainsFunc(names, func(name string) bool { return j.exists(numbered(name, number)) }) {
		number++
	}
	for _, name := range names {
		if err := j.writeStaged(numbered(name, number), func() ([]byte, error) { return os.ReadFile(j.Path(name)) }); err != nil {
			return nil, err
		}
		copies = append(copies, numbered(name, number))
	}
	return copies, nil
}

func (j *Job) toKeep() []string {
	var costly, records []string
	for _, file := range j.folder.staged {
		if !file.keepEarlier {
			continue
		}
		costly = append(costly, file.name)
		if earlier, replaced := j.replaces(file.name); replaced {
			records = append(records, j.recordsOf(file.name, earlier)...)
		}
	}
	var names []string
	if records != nil {
		names = slices.Concat(costly, records)
	}
	if own := j.command.Name + ".param"; j.isInput(own) {
		if _, replaced := j.replaces(own); replaced {
			names = append(names, own)
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return !j.exists(name) })
}

// replaces reports whether a staged file differs from one of its name in the folder, and gives that one's digest.
func (j *Job) replaces(name string) (earlier string, replaced bool) {
	earlier = j.digestAlone(j.Path(name))
	return earlier, j.exists(name) && earlier != j.digestAlone(j.stagingPath(name))
}

// recordsOf names the records of the run that wrote a result, which are this command's unless only another's list it.
func (j *Job) recordsOf(name, digest string) []string {
	command := j.command.Name
	if records := j.readRecords(); !records[command].Wrote(name, digest) {
		for other, record := range records {
			if record.Wrote(name, digest) {
				command = other
			}
		}
	}
	return []string{command + ".param", command + ".json"}
}

func (j *Job) exists(name string) bool {
	_, err := os.Lstat(j.Path(name))
	return err == nil
}

func numbered(name string, number int) string {
	extension := filepath.Ext(name)
	return fmt.Sprintf("%s.%d%s", strings.TrimSuffix(name, extension), number, extension)
}
