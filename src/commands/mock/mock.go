// Package mock makes synthetic haloes, labels and observations, for trying and timing.
package mock

import (
	"cmp"
	"errors"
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
	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/haloes/cosmology"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/numerics/random"
)

const (
	setName      = "mock"
	paperBoxSize = 200 // Mpc
	leastBoxSize = 10  // Mpc
	largeBoxSize = 500 // Mpc; beyond it a box is made of clumps
	mostHosts    = 1e9 // in a snapshot
	mostRedshift = 15
	hostsPerTask = 256
)

// Results joins the summary.
type Results struct {
	Haloes int64       `json:"haloes"`
	Bias   []KnownBias `json:"known_bias,omitempty"`
}

// headers fills in the keys that were not given, and describes each snapshot.
func headers(p *params.Parameters) ([]schema.Header, error) {
	preset := func(key *float64, value float64) float64 {
		if math.IsNaN(*key) {
			*key = value
		}
		return *key
	}
	paper := cosmology.Paper
	c := cosmology.Cosmology{H: preset(&p.HubbleParam, paper.H), OmegaMatter: preset(&p.Omega0, paper.OmegaMatter)}
	c.OmegaLambda = preset(&p.OmegaLambda, math.Round(1e9*(1-c.OmegaMatter))/1e9)
	c.OmegaBaryon = preset(&p.OmegaBaryon, paper.OmegaBaryon)
	boxSize := math.Round(1e9*preset(&p.BoxSize, math.Round(1e9*paperBoxSize*c.H/p.UnitLengthInMpc)/1e9)*p.UnitLengthInMpc/c.H) / 1e9
	switch {
	case c.OmegaBaryon >= c.OmegaMatter:
		return nil, fmt.Errorf("the key OmegaBaryon is %g, but must be less than Omega0, %g", c.OmegaBaryon, c.OmegaMatter)
	case slices.Min(p.OutputRedshifts) < 0 || slices.Max(p.OutputRedshifts) > mostRedshift:
		return nil, fmt.Errorf("the key OutputRedshifts must lie between 0 and %d for a mock", mostRedshift)
	case boxSize < leastBoxSize:
		return nil, fmt.Errorf("the key BoxSize gives %.3g Mpc, but a mock needs at least %d", boxSize, leastBoxSize)
	}
	var all []schema.Header
	for _, z := range slices.Sorted(slices.Values(p.OutputRedshifts)) {
		all = append(all, schema.Header{
			Scale: float64(float32(1 / (1 + z))), BoxSize: boxSize, Cosmology: c, MinStellarMass: math.Inf(-1), Synthetic: true,
		})
	}
	return slices.CompactFunc(all, func(a, b schema.Header) bool { return a.Redshift() == b.Redshift() }), nil
}

func observationName(s obs.Statistic) string { return fmt.Sprintf("%s.%v.dat", setName, s) }

// Run is the command mock.
func Run(j *job.Job) (*Results, error) {
	if j.MarkSynthetic(); j.MockBoxes > 0 {
		return runSuite(j)
	}
	snapshots, err := headers(j.Parameters)
	if err != nil {
		return nil, err
	}
	if err := emerge.CheckKeys(j.Emerge); err != nil {
		return nil, err
	}
	var names, paths []string
	for _, header := range snapshots {
		names = append(names, header.FileName(setName))
		paths = append(paths, j.Path(header.FileName(setName)))
	}
	for statistic := range obs.Statistics {
		names = append(names, observationName(statistic))
	}
	epochs, err := newBox(j, snapshots)
	if err != nil {
		return nil, err
	}
	j.Supersede("mock.*.dat")
	if err := j.Prepare(names...); err != nil {
		return nil, err
	}

	defer j.Time("haloes")()
	clustering := slices.MinFunc(epochs, func(a, b *epoch) int {
		return cmp.Compare(math.Abs(a.Redshift()-wpRedshift), math.Abs(b.Redshift()-wpRedshift))
	})
	results := new(Results)
	var set obs.Set
	for _, e := range epochs {
		if err := writeSnapshot(j, e, e == clustering && e.BoxSize <= largeBoxSize, &set, results); err != nil {
			return nil, err
		}
	}

	// mock.param, the record of this run, is also the parameter file for the other commands.
	j.HaloFiles = catalogue.Literal(paths)
	for statistic, key := range obs.Paths(&j.Observations) {
		s := obs.Statistic(statistic)
		if *key = ""; set[s] == nil {
			continue
		}
		*key = j.Path(observationName(s))
		if err := j.Write(observationName(s), func() ([]byte, error) {
			return []byte(obs.Format(s, set[s], j.HubbleParam, "SYNTHETIC, from galaxynet mock: nothing here was observed.")), nil
		}); err != nil {
			return nil, err
		}
	}
	j.Printf("To fit these haloes: galaxynet fit %s", j.Path(setName+".param"))
	return results, nil
}

// newEpochs sets up each snapshot's hosts, without their web.
func newEpochs(p *params.Parameters, snapshots []schema.Header, power cosmology.Power, key random.Key) (epochs []*epoch, err error) {
	v := newVariances(snapshots[0].Cosmology, power, p.MockMassLimit)
	var hosts int64
	for _, header := range snapshots {
		e := newEpoch(header, p.Emerge, v, key.With(int64(1000*header.Redshift())), hosts)
		if e.hosts > mostHosts || e.hosts < 0 {
			return nil, fmt.Errorf("this box would hold over %.0g hosts at z = %g: lower BoxSize or raise MockMassLimit", mostHosts, e.Redshift())
		}
		epochs, hosts = append(epochs, e), hosts+e.hosts
	}
	if hosts == 0 {
		return nil, errors.New("this box would hold no halo: raise BoxSize, or lower MockMassLimit or OutputRedshifts")
	}
	return epochs, nil
}

func newBox(j *job.Job, snapshots []schema.Header) ([]*epoch, error) {
	defer j.Time("field")()
	c := snapshots[0].Cosmology
	power := c.WithNeutrinos(c.Spectrum(j.Sigma8, j.SpectralIndex).Power, j.NeutrinoMass)
	epochs, err := newEpochs(j.Parameters, snapshots, power, random.NewKey(j.Seed, random.MockHalo))
	if err != nil {
		return nil, err
	}
	var structure web
	if size, key := snapshots[0].BoxSize, random.NewKey(j.Seed, random.MockField); size > largeBoxSize {
		structure, err = newClumps(j.Pool, c.WithNeutrinos(c.Corrected(j.Sigma8, j.SpectralIndex), j.NeutrinoMass), size, key)
	} else {
		structure = newField(j.Pool, power, size, j.MockLattice, key)
	}
	if err != nil {
		return nil, err
	}
	debug.FreeOSMemory() // the transforms took more than all that follows
	for _, e := range epochs {
		e.web = structure
	}
	return epochs, nil
}

// writeSnapshot streams this rank's families to the catalogue, and surveys them on the way.
func writeSnapshot(j *job.Job, e *epoch, clustering bool, set *obs.Set, results *Results) error {
	// The observations come from other galaxies than the labels, so that a fit has something to recover.
	var truths []*published.Relations
	var breeders []*breeder
	for range j.Pool.Size() {
		truths, breeders = append(truths, published.New(e.Header, schema.HaloFields)), append(breeders, e.newBreeder())
	}
	s := newSurvey(j, e.Header, truths[0].LogMass(j.MockMassLimit), clustering)
	block, logs := new(schema.Block), new([kernels.Outputs][schema.BlockRows]float32)
	fill := func(haloes []schema.Row) {
		block.Rows = 0
		block.Add(haloes, schema.HaloFields|schema.Labels)
		j.Pool.Ranges(len(haloes), 256, func(thread, from, to int) {
			s.errors.Observe(block, from, to)
			for row := from; row < to; row++ {
				logMass, sfr := truths[thread].Galaxy(block, row)
				logs[0][row], logs[1][row] = float32(logMass), float32(network.LogOrLeast(sfr))
			}
		})
	}

	fields := (schema.HaloFields | schema.GalaxyFields) &^ schema.InRange.Set()
	haloes, err := catalogue.Write(j.World, j.Stage(e.FileName(setName)), e.Header, fields, catalogue.UnknownRows,
		func(emit func(*schema.Block) error) error {
			families := make([][]schema.Row, 32*j.Pool.Size())
			var all []schema.Row
			for first, end := j.World.Share(e.hosts); first < end; first += int64(len(families) * hostsPerTask) {
				j.Pool.Run(len(families), func(thread, task int) {
					made, from := families[task][:0], first+int64(task*hostsPerTask)
					for number := from; number < min(from+hostsPerTask, end); number++ {
						made = breeders[thread].family(made, number)
					}
					families[task] = made
				})
				all = all[:0]
				for _, made := range families {
					all = append(all, made...)
				}
				for part := range slices.Chunk(all, schema.BlockRows) {
					fill(part)
					s.add(block, logs)
					if err := emit(block); err != nil {
						return err
					}
				}
			}
			return nil
		})
	if err != nil {
		return err
	}
	j.Printf("z = %g: %d synthetic haloes", e.Redshift(), haloes)
	if results.Haloes += haloes; e.BoxSize > largeBoxSize {
		results.Bias = append(results.Bias, knownBias(j.World, breeders)...)
	}
	return s.report(set)
}
