// Package paper runs the chain of commands that repeats the paper.
package paper

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"galaxynet/src/commands/features"
	"galaxynet/src/commands/job"
	"galaxynet/src/commands/train"
	obs "galaxynet/src/fitting/observations"
	"galaxynet/src/formats/params"
	"galaxynet/src/formats/signature"
	"galaxynet/src/formats/textfile"
	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/haloes/cosmology"
	"galaxynet/src/haloes/schema"
)

// Results joins the summary.
type Results struct {
	Steps []string `json:"steps"` // that ran
}

// chain is one run of the steps. Each is a job of its own, with the same arguments.
type chain struct {
	job       *job.Job
	arguments []string
	digest    string // of the keys
	started   time.Time
	large     *params.Parameters // nil without LargeBox
	features  []string           // catalogues that the steps read in place of trees or text
}

func (c *chain) chosen() []string { return textfile.Fields(strings.ToLower(c.job.PaperSteps)) }

// Run is the command paper.
func Run(j *job.Job, arguments []string) (*Results, error) {
	c := &chain{job: j, arguments: arguments, started: time.Now()}
	left, err := c.plan()
	if err = j.World.Agree(err); err != nil {
		return nil, err
	}
	if err := j.Prepare(); err != nil {
		return nil, err
	}
	c.digest = c.keysDigest()
	stoppedAt, err := c.stoppedAt(left)
	if err != nil {
		return nil, err
	}
	results := new(Results)
	prepareHaloes := sync.OnceValues(c.prepareHaloes)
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
			if !labelled && (s.command == "loss" || s.command == "importance" && !j.ForestUnlabelled) {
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

// plan lists the steps, and finds the mistakes that would otherwise show only late.
func (c *chain) plan() (wanted []step, err error) {
	chosen := c.chosen()
	for _, name := range chosen {
		if !slices.ContainsFunc(steps, func(s step) bool { return s.command == name }) {
			return nil, fmt.Errorf("the key PaperSteps names %.40q, but must list some of %s", name, names(steps))
		}
	}
	if c.job.LargeBox != "" {
		if c.large, err = params.Parse([]string{c.job.LargeBox}); err != nil {
			return nil, fmt.Errorf("the key LargeBox: %w", err)
		}
	}
	if slices.Contains(chosen, "fit") || slices.Contains(chosen, "loss") {
		if _, err := obs.Read(c.job.Observations, cosmology.Paper.H); err != nil {
			return nil, err
		}
	}
	wanted = slices.DeleteFunc(slices.Clone(steps), func(s step) bool { return !slices.Contains(chosen, s.command) })
	return wanted, train.CheckKeys(c.job)
}

// prepareHaloes turns trees and text into catalogues once, since every step would otherwise read them again.
func (c *chain) prepareHaloes() (labelled bool, err error) {
	paths, _ := catalogue.Expand("HaloFiles", c.job.HaloFiles) // features reports what is wrong with them
	if len(paths) == 0 || !isHDF5(paths[0]) {
		if err := runner(c.writeFeatures)(c, "features"); err != nil {
			return false, err
		}
		paths = slices.Clone(c.features)
	}
	sources, err := c.job.OpenCatalogues(paths)
	return err == nil && job.CommonFields(sources)&schema.Labels == schema.Labels, err
}

func isHDF5(path string) bool {
	start, _ := signature.Read(path) // opening the file reports an error
	return start == signature.HDF5
}

// writeFeatures runs the command features, and notes its catalogues.
func (c *chain) writeFeatures(j *job.Job) (*features.Results, error) {
	results, err := features.Run(j)
	if err != nil {
		return nil, err
	}
	for _, snapshot := range results.Snapshots {
		header := schema.Header{Scale: 1 / (1 + snapshot.Redshift)}
		c.features = append(c.features, j.Path(header.FileName("features")))
	}
	return results, nil
}
