package job

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"galaxynet/src/machine/lock"
)

// mostNamed keeps the list of what was written short enough to read.
const mostNamed = 18

// finish adds the parameters and the summary, and publishes all results. Rank 0 calls it.
func (j *Job) finish[Results any](results *Results) error {
	if j.command.PrintsTable {
		if err := j.takeTurn(); err != nil {
			return err
		}
	}
	record := j.record()
	used := j.usedKeys().Format(j.command.Name)
	if j.synthetic {
		used = "% The haloes of this run are synthetic.\n" + used
	}
	if err := j.write(stagedFile{name: j.command.Name + ".param"}, func() ([]byte, error) { return []byte(used), nil }); err != nil {
		return err
	}
	summary := func() ([]byte, error) { return j.summary(results, record) }
	if err := j.write(stagedFile{name: j.command.Name + ".json"}, summary); err != nil {
		return err
	}
	kept, err := j.keepEarlier()
	if err != nil {
		return err
	}
	var names []string
	for _, file := range j.folder.staged {
		names = append(names, file.name)
	}
	if err := j.hold.lock.Publish(lock.Changes{Add: slices.Concat(kept, names), Remove: j.outdated(names)}); err != nil {
		return err
	}
	if kept != nil {
		j.Printf("Kept the earlier results as %s", strings.Join(kept, ", "))
	}
	if n := len(names); n > mostNamed {
		names = slices.Concat(names[:mostNamed/2], []string{fmt.Sprintf("(%d more)", n-mostNamed)}, names[n-mostNamed/2:])
	}
	j.Printf("Wrote to %s/ in %.1f s: %s", j.Path(""), time.Since(j.started).Seconds(), strings.Join(names, ", "))
	return nil
}

// outdated lists the files of earlier runs that go when these are written.
func (j *Job) outdated(written []string) []string {
	names := slices.DeleteFunc(j.Matching(j.folder.superseded...), func(name string) bool {
		return slices.Contains(written, name) || j.isInput(name)
	})
	if j.folder.resumable {
		names = append(names, j.checkpointName())
	}
	return names
}
