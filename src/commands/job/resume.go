package job

import (
	"fmt"
	"os"
	"os/signal"
	"strings"
	"sync"
	"syscall"
	"time"

	"galaxynet/src/commands/job/checkpoint"
)

// The exit statuses of a run that has stopped early, and will resume when it is run again.
const (
	Interrupted = 75 // by TimeLimit or a signal
	Asked       = 76 // by the stop file
)

const stopFile = "stop"

// signals holds a request to stop. It outlasts a job that cannot stop, so that the next in a chain does.
var signals = make(chan os.Signal, 1)

// Stopped is the error of such a run.
type Stopped struct {
	Status int
	reason string
}

func (s Stopped) Error() string {
	return "stopped early, " + s.reason + "; the same command resumes from there"
}

// Resumable keeps the state of long work.
type Resumable[State any] struct {
	// State is all zero at first, unless it comes from a checkpoint. Rank 0's is saved.
	State *State

	job            *Job
	settings       func() checkpoint.Settings
	saved, reached time.Time
}

func (j *Job) checkpointName() string { return j.command.Name + ".checkpoint" }

// DescribeFiles adds some inputs to the settings of a checkpoint. Every rank calls it.
func (j *Job) DescribeFiles(settings checkpoint.Settings, paths ...string) {
	for _, file := range j.Identify(paths...) {
		if info, err := os.Stat(file.Path); err == nil {
			settings[checkpoint.FilesByContent] += fmt.Sprintln(file.Digest)
			settings[checkpoint.FilesByTime] += fmt.Sprintln(info.Name(), info.Size(), info.ModTime().UnixNano())
		}
	}
}

// Resume returns the state in the command's checkpoint, or else a new one. Every rank calls it,
// and describe too, but only if there is a checkpoint to read or write.
func Resume[State any](j *Job, describe func() checkpoint.Settings) (*Resumable[State], error) {
	r := &Resumable[State]{State: new(State), job: j, settings: sync.OnceValue(describe), saved: time.Now(), reached: time.Now()}
	signal.Notify(signals, syscall.SIGTERM) // until now there was nothing to lose
	path := j.Path(j.checkpointName())
	content, err := j.readShared(path)
	if err != nil {
		return nil, err
	}
	j.folder.resumable = true
	if len(content) == 0 {
		return r, nil
	}
	const advice = "To start afresh, delete it or choose another ModelName"
	file, err := checkpoint.Decode[State](path, content)
	if err != nil {
		return nil, fmt.Errorf("%w. %s", err, advice)
	}
	if names := file.Settings.Differences(r.settings()); names != nil {
		return nil, fmt.Errorf("%s holds an unfinished run that differs in: %s. %s", path, strings.Join(names, ", "), advice)
	}
	r.State = file.State
	j.Printf("Resuming from %s", path)
	return r, nil
}

// Reached marks a point from which State can be resumed. It saves the state if that is due, and
// returns Stopped if the run is to end here. Every rank calls it.
func (r *Resumable[State]) Reached() error {
	j := r.job
	const (
		signalled = iota
		outOfTime
		asked
		due
		causeCount
	)
	var causes [causeCount]int64 // the ranks that see each
	note := func(cause int, holds bool) {
		if holds {
			causes[cause] = 1
		}
	}
	note(signalled, len(signals) > 0)
	if j.World.Rank == 0 {
		_, absent := os.Stat(j.Path(stopFile))
		note(asked, absent == nil)
		note(outOfTime, (time.Since(j.started)+time.Since(r.reached)).Seconds() > j.TimeLimit) // if the next step is like the last
		note(due, time.Since(r.saved).Seconds() >= j.CheckpointInterval)
	}
	r.reached = time.Now()
	j.World.Sum(causes[:])
	if causes == [causeCount]int64{} {
		return nil
	}

	file := checkpoint.File[State]{Settings: r.settings(), State: r.State}
	if err := j.World.OnRoot(func() error {
		err := j.replace(j.checkpointName(), file.Encode)
		if err == nil && causes[asked] > 0 {
			err = os.Remove(j.Path(stopFile))
		}
		return err
	}); err != nil {
		return err
	}
	r.saved = time.Now()
	saved := "and wrote " + j.Path(j.checkpointName())
	switch {
	case causes[asked] > 0:
		return Stopped{Asked, "for the file " + stopFile + ", " + saved}
	case causes[signalled] > 0:
		return Stopped{Interrupted, "at a signal, " + saved}
	case causes[outOfTime] > 0:
		return Stopped{Interrupted, "at TimeLimit, " + saved}
	}
	return nil
}
