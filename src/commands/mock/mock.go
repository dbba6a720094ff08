// Package mock is the command mock: synthetic haloes, labels and observations, for trying and timing.
package mock

import (
	"cmp"
	"fmt"
	"math"
	"runtime/debug"
	"slices"

	"galaxynet/kernels"
	"galaxynet/src/commands/job"
	obs "galaxynet/src/fitting/observations"
	"galaxynet/src/formats/params"
	"galaxynet/src/galaxies/emerge"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/galaxies/published"
	"galaxynet/src/galaxies/synthetic"
	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/haloes/schema"
)

const setName = "mock"

// Results joins the summary.
type Results struct {
	Haloes int64       `json:"haloes"`
	Bias   []KnownBias `json:"known_bias,omitempty"`
}

func observationName(s obs.Statistic) string { return fmt.Sprintf("%s.%v.dat", setName, s) }

// Run is the command mock.
func Run(j *job.Job) (*Results, error) {
	j.MarkSynthetic()
	if j.MockBoxes > 0 {
		return runSuite(j)
	}
	headers, err := synthetic.Headers(j.Simulation, j.OutputRedshifts)
	if err != nil {
		return nil, err
	}
	if err := emerge.CheckKeys(j.Emerge); err != nil {
		return nil, err
	}
	var names, paths []string
	for _, header := range headers {
		names = append(names, header.FileName(setName))
		paths = append(paths, j.Path(header.FileName(setName)))
	}
	for statistic := range obs.Statistics {
		names = append(names, observationName(statistic))
	}
	snapshots, err := newBox(j, headers)
	if err != nil {
		return nil, err
	}
	j.Supersede("mock.*.dat")
	if err := j.Prepare(names...); err != nil {
		return nil, err
	}

	defer j.Time("haloes")()
	forWp := slices.MinFunc(snapshots, func(a, b *synthetic.Snapshot) int {
		return cmp.Compare(math.Abs(a.Redshift()-wpRedshift), math.Abs(b.Redshift()-wpRedshift))
	})
	results := new(Results)
	var set obs.Set
	for _, s := range snapshots {
		if err := writeSnapshot(j, s, s == forWp && s.BoxSize <= synthetic.LargeBoxSize, &set, results); err != nil {
			return nil, err
		}
	}

	box := synthetic.WithDefaults(j.Simulation)
	observations, err := writeObservations(j, &set, box.HubbleParam)
	if err != nil {
		return nil, err
	}
	// mock.param, the record of this run, is also the parameter file for the other commands.
	settle := func(used *params.Parameters) {
		used.Simulation = box
		used.HaloFiles = catalogue.Literal(paths)
		used.Observations = observations
	}
	j.Settle(settle)
	j.Printf("To fit these haloes: galaxynet fit %s", j.Path(setName+".param"))
	return results, nil
}

func newBox(j *job.Job, headers []schema.Header) ([]*synthetic.Snapshot, error) {
	defer j.Time("field")()
	defer debug.FreeOSMemory() // the transforms take more than all that follows
	return synthetic.NewBox(j.Pool, synthetic.KeysOf(j.Parameters), headers)
}

// writeObservations returns the keys that name their files.
func writeObservations(j *job.Job, set *obs.Set, hubble float64) (params.Observations, error) {
	keys := j.Observations
	for statistic, key := range obs.Paths(&keys) {
		s := obs.Statistic(statistic)
		*key = ""
		if set[s] == nil {
			continue
		}
		*key = j.Path(observationName(s))
		if err := j.Write(observationName(s), func() ([]byte, error) {
			return []byte(obs.Format(s, set[s], hubble, "SYNTHETIC, from galaxynet mock: nothing here was observed.")), nil
		}); err != nil {
			return keys, err
		}
	}
	return keys, nil
}

// writeSnapshot streams this rank's haloes to the catalogue, and surveys them on the way.
func writeSnapshot(j *job.Job, box *synthetic.Snapshot, clustering bool, set *obs.Set, results *Results) error {
	// The observations come from other galaxies than the labels, so that a fit has something to recover.
	truths := make([]*published.Relations, j.Pool.Size())
	for thread := range truths {
		truths[thread] = published.New(box.Header, schema.HaloFields)
	}
	s := newSurvey(j, box.Header, truths[0].LogMass(j.MockMassLimit), clustering)
	block := new(schema.Block)
	logs := new([kernels.Outputs][schema.BlockRows]float32)
	observe := func(haloes []schema.Row) {
		const rowsPerTask = 256
		block.Rows = 0
		block.Add(haloes, schema.HaloFields|schema.Labels)
		j.Pool.Ranges(len(haloes), rowsPerTask, func(thread, from, to int) {
			s.errors.Observe(block, from, to)
			for row := from; row < to; row++ {
				logMass, sfr := truths[thread].Galaxy(block, row)
				logs[kernels.LogMass][row] = float32(logMass)
				logs[kernels.LogSFR][row] = float32(network.LogOrLeast(sfr))
			}
		})
		s.add(block, logs)
	}
	biases := make([]biasTally, j.Pool.Size())
	tally := func(thread int, family []schema.Row, bias float64) { biases[thread].add(family, bias) }

	fields := (schema.HaloFields | schema.GalaxyFields) &^ schema.InRange.Set()
	haloes, err := catalogue.Write(j.World, j.Stage(box.FileName(setName)), box.Header, fields, catalogue.UnknownRows,
		func(emit func(*schema.Block) error) error {
			return box.Families(j.World, j.Pool, tally, func(haloes []schema.Row) error {
				observe(haloes)
				return emit(block)
			})
		})
	if err != nil {
		return err
	}
	j.Printf("z = %g: %d synthetic haloes", box.Redshift(), haloes)
	results.Haloes += haloes
	if box.BoxSize > synthetic.LargeBoxSize {
		results.Bias = append(results.Bias, knownBias(j.World, box.Redshift(), biases)...)
	}
	return s.report(set)
}
