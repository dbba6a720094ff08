// Package paper runs the chain of commands that repeats the paper.
package paper

import (
	"cmp"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"

	"galaxynet/src/commands/cluster"
	"galaxynet/src/commands/features"
	"galaxynet/src/commands/fit"
	"galaxynet/src/commands/importance"
	"galaxynet/src/commands/job"
	"galaxynet/src/commands/populate"
	"galaxynet/src/commands/relations"
	"galaxynet/src/commands/report"
	"galaxynet/src/commands/train"
	obs "galaxynet/src/fitting/observations"
	"galaxynet/src/formats/hdf5"
	"galaxynet/src/formats/params"
	"galaxynet/src/formats/textfile"
	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/haloes/cosmology"
	"galaxynet/src/haloes/schema"
)

// Results joins the summary.
type Results struct {
	Steps []string `json:"steps"` // that ran
}

// step is a command, and how it is run.
type step struct {
	command string
	run     func(*chain, string) error
}

var steps = []step{
	{"importance", runner(importance.Run)}, {"search", runner(train.Search)}, {"loss", runner(fit.Score)}, {"fit", runner(fit.Run)},
	{"relations", runner(relations.Run)}, {"populate", runner(populate.Run)}, {"cluster", runner(cluster.Run)}, {"report", runner(report.Run)},
}

// chain is one run of them all. Each is a job of its own, with the same arguments.
type chain struct {
	*job.Job
	arguments []string
	keys      string // their digest
	started   time.Time
	large     *params.Parameters // nil without LargeBox
	grown     []string           // catalogues that stand for the trees
}

func runner[Results any](work func(*job.Job) (*Results, error)) func(*chain, string) error {
	return func(c *chain, command string) error {
		defer c.Time(command)()
		defer debug.FreeOSMemory()
		c.Printf("")
		return c.RunStep(command, c.arguments, c.keys, func(j *job.Job) (*Results, error) {
			if c.adjust(j, command) {
				// The record keeps the user's own input, by which a later cluster knows these galaxies.
				defer func(given string) { j.HaloFiles = given }(j.HaloFiles)
				j.HaloFiles = catalogue.Literal(c.grown)
			}
			return work(j)
		})
	}
}

// adjust sets the keys that differ from command to command, and says whether it can read the features.
func (c *chain) adjust(j *job.Job, command string) (fromFeatures bool) {
	writes := command == "populate" || command == "cluster"
	if writes && c.large != nil {
		general, accelerator, restart, model := j.General, j.Accelerator, j.Restart, j.Model
		*j.Parameters = *c.large
		j.General, j.Accelerator, j.Restart, j.Model = general, accelerator, restart, model
		j.NoteParameterFile()
	}
	switch fitted := slices.Contains(c.chosen(), "fit"); {
	case command == "features":
		j.OutputRedshifts = j.FitRedshifts
	case command == "loss" || command != "fit" && fitted: // ModelFile is where the fit starts, and loss scores the labels
		j.ModelFile = ""
	}
	j.TimeLimit = max(0, j.TimeLimit-time.Since(c.started).Seconds())
	return c.grown != nil && (!writes || command == "populate" && c.large == nil && slices.Equal(c.OutputRedshifts, c.FitRedshifts))
}

func (c *chain) chosen() []string { return textfile.Fields(strings.ToLower(c.PaperSteps)) }

// Run is the command paper.
func Run(j *job.Job, arguments []string) (*Results, error) {
	c := &chain{Job: j, arguments: arguments, started: time.Now()}
	left, err := c.plan()
	if err = j.World.Agree(err); err != nil {
		return nil, err
	}
	if err := j.Prepare(); err != nil {
		return nil, err
	}
	c.keys = c.keysDigest()
	stoppedAt, err := c.stoppedAt(left)
	if err != nil {
		return nil, err
	}
	results, prepareHaloes := new(Results), sync.OnceValues(c.prepareHaloes)
	for i, s := range left {
		if i < stoppedAt {
			done, err := c.isDone(s)
			if err != nil {
				return nil, err
			}
			if done {
				j.Printf("\nThe step %s was done before %s stopped", s.command, left[stoppedAt].command)
				continue
			}
		}
		if s.command != "cluster" && s.command != "report" {
			labelled, err := prepareHaloes()
			if err != nil {
				return nil, err
			}
			if !labelled && (s.command == "loss" || s.command == "importance" && !c.ForestUnlabelled) {
				j.Printf("\nThe haloes have no labels, which %s needs", s.command)
				continue
			}
		}
		if err := s.run(c, s.command); err != nil {
			if _, stopped := errors.AsType[job.Stopped](err); !stopped && len(results.Steps) > 0 {
				err = fmt.Errorf("%w\nTo go on from %s once that is mended, give PaperSteps=%s", err, s.command, names(left[i:]))
			}
			return nil, err
		}
		results.Steps = append(results.Steps, s.command)
	}
	return results, nil
}

func (s step) is(other step) bool { return s.command == other.command }

func names(steps []step) string {
	var all []string
	for _, s := range steps {
		all = append(all, s.command)
	}
	return strings.Join(all, ",")
}

// plan lists the steps, and finds the mistakes that would otherwise show only late.
func (c *chain) plan() (wanted []step, err error) {
	for _, name := range c.chosen() {
		if !slices.ContainsFunc(steps, step{command: name}.is) {
			return nil, fmt.Errorf("the key PaperSteps names %.40q, but must list some of %s", name, names(steps))
		}
	}
	if c.LargeBox != "" {
		if c.large, err = params.Parse([]string{c.LargeBox}); err != nil {
			return nil, fmt.Errorf("the key LargeBox: %w", err)
		}
	}
	if slices.Contains(c.chosen(), "fit") || slices.Contains(c.chosen(), "loss") {
		_, err = obs.Read(c.Observations, cosmology.Paper.H)
	}
	return slices.DeleteFunc(slices.Clone(steps), func(s step) bool { return !slices.Contains(c.chosen(), s.command) }), cmp.Or(err, train.CheckKeys(c.Job))
}

// prepareHaloes turns trees and text into catalogues once, since every step would otherwise read them again.
func (c *chain) prepareHaloes() (labelled bool, err error) {
	paths, _ := catalogue.Expand("HaloFiles", c.HaloFiles) // features reports what is wrong with them
	if signature, _ := hdf5.FirstBytes(append(paths, "")[0]); signature != hdf5.Signature {
		if err := runner(func(j *job.Job) (*features.Results, error) {
			results, err := features.Run(j)
			for i := 0; err == nil && i < len(results.Snapshots); i++ {
				c.grown = append(c.grown, c.Path(schema.Header{Scale: 1 / (1 + results.Snapshots[i].Redshift)}.FileName("features")))
			}
			return results, err
		})(c, "features"); err != nil {
			return false, err
		}
		paths = slices.Clone(c.grown)
	}
	sources, err := c.OpenCatalogues(paths)
	return err == nil && job.CommonFields(sources)&schema.Labels == schema.Labels, err
}
