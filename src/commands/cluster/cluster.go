// Package cluster is the command that measures the clustering of populated boxes.
package cluster

import (
	"fmt"
	"slices"

	"galaxynet/src/clustering/correlation"
	"galaxynet/src/haloes/schema"

	"galaxynet/src/clustering/regions"
	"galaxynet/src/commands/job"
	"galaxynet/src/commands/job/checkpoint"
	"galaxynet/src/haloes/catalogue"
)

const tableName = "cluster.csv"

// Results joins the summary.
type Results struct {
	Samples           int            `json:"samples"`
	ResumedFromSample int            `json:"resumed_from_sample"`
	Effort            regions.Effort `json:"by_rank"`
}

// state is the samples that are finished, as checkpoints hold them.
type state struct {
	Samples int
	Rows    []correlation.Row
}

// Run is the command cluster.
func Run(j *job.Job) (*Results, error) {
	sources, err := open(j)
	if err != nil {
		return nil, err
	}
	measurer, err := newMeasurer(j, sources[0].Header)
	if err = j.World.Agree(err); err != nil {
		return nil, err
	}
	bins, err := massBins(j, sources)
	if err != nil {
		return nil, err
	}
	if err := j.Prepare(tableName); err != nil {
		return nil, err
	}
	run, err := job.Resume[state](j, func() checkpoint.Settings { return settings(j, sources) })
	if err != nil {
		return nil, err
	}
	resumedFrom := run.State.Samples
	if err := measureAll(j, measurer, sources, bins, run); err != nil {
		return nil, err
	}
	evolution := measurer.Evolution(run.State.Rows)
	printCosmicVariances(j, evolution)
	results := &Results{Samples: run.State.Samples, ResumedFromSample: resumedFrom, Effort: measurer.Effort}
	return results, j.WriteKeepingEarlier(tableName, func() ([]byte, error) { return csv(slices.Concat(run.State.Rows, evolution)) })
}

func keysOf(j *job.Job) correlation.Keys {
	return correlation.Keys{Cluster: j.Cluster, Binning: j.Binning}
}

func newMeasurer(j *job.Job, box schema.Header) (*correlation.Measurer, error) {
	if err := keysOf(j).Check(); err != nil {
		return nil, err
	}
	power, err := matterSpectrum(j, box.Cosmology)
	if err != nil {
		return nil, err
	}
	measurer, err := correlation.New(j.World, j.Device, keysOf(j), box, power)
	if err != nil {
		return nil, err
	}
	measurer.Time = j.Time
	return measurer, nil
}

// measureAll takes each snapshot's bins in turn, but for those that the state has. It may stop between two.
func measureAll(j *job.Job, m *correlation.Measurer, sources []*catalogue.Snapshot, bins [][]correlation.MassBin,
	run *job.Resumable[state]) error {
	done := run.State
	total := len(slices.Concat(bins...))
	toSkip := done.Samples
	for i, source := range sources {
		skipped := min(toSkip, len(bins[i]))
		toSkip -= skipped
		left := bins[i][skipped:]
		if len(left) == 0 {
			continue
		}
		samples, err := load(j, source, left)
		if err != nil {
			return err
		}
		for k, bin := range left {
			rows, err := m.Measure(source.Header, bin, samples[k])
			if err != nil {
				return err
			}
			samples[k] = nil // to free its memory
			printSample(j, rows)
			done.Rows = append(done.Rows, rows...)
			done.Samples++
			if done.Samples == total {
				return nil
			}
			if err := run.Reached(); err != nil {
				return err
			}
		}
	}
	return nil
}

// settings describes the run for its checkpoint. The keys that choose the galaxies count through their files.
func settings(j *job.Job, sources []*catalogue.Snapshot) checkpoint.Settings {
	all := j.Used("Binning", "Cluster", "Spectrum", "Scatter", "Input", "Emerge")
	for _, key := range []string{"HaloFiles", "ClusterLabels", "MixModels"} {
		delete(all, key)
	}
	paths := []string{j.SpectrumFile}
	for _, s := range sources {
		paths = append(paths, s.Paths()...)
		all["the snapshots"] = fmt.Sprint(all["the snapshots"], s.Redshift())
	}
	j.DescribeFiles(all, paths...)
	return all
}
