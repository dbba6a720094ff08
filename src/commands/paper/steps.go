package paper

import (
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"galaxynet/src/commands/cluster"
	"galaxynet/src/commands/fit"
	"galaxynet/src/commands/importance"
	"galaxynet/src/commands/job"
	"galaxynet/src/commands/populate"
	"galaxynet/src/commands/relations"
	"galaxynet/src/commands/report"
	"galaxynet/src/commands/train"
	"galaxynet/src/formats/params"
	"galaxynet/src/haloes/catalogue"
)

// step is a command, and how it is run.
type step struct {
	command string
	run     func(*chain, string) error
}

var steps = []step{
	{"importance", runner(importance.Run)},
	{"search", runner(train.Search)},
	{"loss", runner(fit.Score)},
	{"fit", runner(fit.Run)},
	{"relations", runner(relations.Run)},
	{"populate", runner(populate.Run)},
	{"cluster", runner(cluster.Run)},
	{"report", runner(report.Run)},
}

func names(steps []step) string {
	var all []string
	for _, s := range steps {
		all = append(all, s.command)
	}
	return strings.Join(all, ",")
}

func runner[Results any](work func(*job.Job) (*Results, error)) func(*chain, string) error {
	return func(c *chain, command string) error {
		defer c.job.Time(command)()
		defer debug.FreeOSMemory()
		c.job.Printf("")
		keys := func(given params.Parameters) params.Parameters { return c.keysOf(command, given) }
		s := job.Step{Command: command, Arguments: c.arguments, Keys: keys, ChainKeys: c.digest}
		return c.job.RunStep(s, func(j *job.Job) (*Results, error) {
			if c.readsFeatures(command) {
				// The record keeps the user's own input, by which a later cluster knows these galaxies.
				j.Settle(func(used *params.Parameters) { used.HaloFiles = c.job.HaloFiles })
			}
			return work(j)
		})
	}
}

// takesLargeBox reports whether a command works on LargeBox, if there is one.
func takesLargeBox(command string) bool { return command == "populate" || command == "cluster" }

// readsFeatures reports whether the catalogues that features wrote hold the haloes of a command.
func (c *chain) readsFeatures(command string) bool {
	if c.features == nil {
		return false
	}
	return !takesLargeBox(command) || command == "populate" && c.large == nil && slices.Equal(c.job.OutputRedshifts, c.job.FitRedshifts)
}

// keysOf makes one command's keys from the user's.
func (c *chain) keysOf(command string, given params.Parameters) params.Parameters {
	keys := given
	if takesLargeBox(command) && c.large != nil {
		keys = *c.large
		keys.General = given.General
		keys.Accelerator = given.Accelerator
		keys.Restart = given.Restart
		keys.Model = given.Model
	}
	switch {
	case command == "features":
		keys.OutputRedshifts = keys.FitRedshifts
	case command == "loss": // which scores the labels
		keys.ModelFile = ""
	case command != "fit" && slices.Contains(c.chosen(), "fit"): // ModelFile is only where the fit starts
		keys.ModelFile = ""
	}
	if c.readsFeatures(command) {
		keys.HaloFiles = catalogue.Literal(c.features)
	}
	keys.TimeLimit = max(0, keys.TimeLimit-time.Since(c.started).Seconds())
	return keys
}
