// Package cluster measures the clustering of populated boxes (section 6 of the paper). Its
// lengths are in Mpc/h, as its results are.
package cluster

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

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

// row is one line of the table. What does not apply is NaN.
type row struct {
	Statistic                   string
	Redshift, MassLow, MassHigh float64
	Sample                      string
	Low, High, Value, Error     float64
}

// state is the samples that are finished, as checkpoints hold them.
type state struct {
	Samples int
	Rows    []row
}

// Run is the command cluster.
func Run(j *job.Job) (*Results, error) {
	sources, err := open(j)
	if err != nil {
		return nil, err
	}
	m, err := newMeasurer(j, sources[0].Header)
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

	done, results := run.State, &Results{ResumedFromSample: run.State.Samples}
	total := len(slices.Concat(bins...))
	for i, source := range sources {
		left := bins[i][min(len(bins[i]), max(0, done.Samples-results.Samples)):]
		if results.Samples += len(bins[i]); len(left) == 0 {
			continue
		}
		samples, err := load(j, source, left)
		if err != nil {
			return nil, err
		}
		for k, bin := range left {
			rows, err := m.measure(source.Header, bin, samples[k])
			if err != nil {
				return nil, err
			}
			samples[k], done.Rows, done.Samples = nil, append(done.Rows, rows...), done.Samples+1
			if done.Samples < total {
				if err := run.Reached(); err != nil {
					return nil, err
				}
			}
		}
	}
	results.Effort = m.effort
	rows := append(done.Rows, m.evolution(done.Rows)...)
	return results, j.WriteKeepingEarlier(tableName, func() ([]byte, error) { return csv(rows), nil })
}

// settings describes the run for its checkpoint. The keys that choose the galaxies count through their files.
func settings(j *job.Job, sources []*catalogue.Snapshot) checkpoint.Settings {
	all, paths := j.Used("Binning", "Cluster", "Spectrum", "Scatter", "Input", "Emerge"), []string{j.SpectrumFile}
	for _, key := range []string{"HaloFiles", "ClusterLabels", "MixModels"} {
		delete(all, key)
	}
	for _, s := range sources {
		paths = append(paths, s.Paths()...)
		all["the snapshots"] = fmt.Sprint(all["the snapshots"], s.Redshift())
	}
	j.DescribeFiles(all, paths...)
	return all
}

func csv(rows []row) []byte {
	text := []byte("statistic,z,mass_low,mass_high,sample,low,high,value,error\n")
	number := func(x float64, ifNaN string) string {
		if math.IsNaN(x) || math.IsInf(x, 0) {
			return ifNaN
		}
		return strconv.FormatFloat(x, 'g', 10, 64)
	}
	for _, r := range rows {
		text = fmt.Appendf(text, "%s,%s,%s,%s,%s,%s,%s,%s,%s\n", r.Statistic, number(r.Redshift, ""), number(r.MassLow, ""), number(r.MassHigh, ""),
			cmp.Or(r.Sample, "all"), number(r.Low, ""), number(r.High, ""), number(r.Value, "nan"), number(r.Error, "nan"))
	}
	return text
}
