package job

import (
	"galaxynet/src/commands/job/checkpoint"
	"galaxynet/src/formats/params"
)

// Settle notes a value that the run has worked out for a key, such as the features that the haloes turn out to have. The
// job's own keys stay as the user gave them, and note changes the copy that goes into checkpoints and COMMAND.param.
func (j *Job) Settle(note func(used *params.Parameters)) { j.settled = append(j.settled, note) }

// usedKeys are the keys with which the run can be repeated.
func (j *Job) usedKeys() *params.Parameters {
	used := *j.Parameters
	for _, note := range j.settled {
		note(&used)
	}
	return &used
}

// Used gives the seed and all keys of some groups, as the settings of a checkpoint.
func (j *Job) Used(groups ...string) checkpoint.Settings { return j.usedKeys().Values(groups...) }
