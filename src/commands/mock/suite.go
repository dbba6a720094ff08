package mock

import (
	"fmt"
	"slices"
	"strings"

	"galaxynet/src/commands/job"
	"galaxynet/src/formats/params"
	"galaxynet/src/galaxies/synthetic"
	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/machine/mpi"
	"galaxynet/src/machine/threads"
	"galaxynet/src/numerics/distributions"
	"galaxynet/src/numerics/random"
	"galaxynet/src/surveys/suite"
)

var cosmologicalKeys = []string{"NeutrinoMass", "Sigma8", "SpectralIndex", "HubbleParam", "Omega0", "OmegaBaryon"}

// member is one box of a suite.
type member struct {
	keys    synthetic.Keys
	headers []schema.Header
	paths   []string // at which to write them
}

// drawCosmologies takes the priors that concern a box, and leaves those of galaxies to simulate.
func drawCosmologies(j *job.Job) (*suite.Boxes, error) {
	priors, err := suite.Priors(j.Priors)
	if err != nil {
		return nil, err
	}
	priors = slices.DeleteFunc(priors, func(p distributions.Prior) bool { return params.Variable(p.Name, "Occupation", "Sample") != "" })
	const cosmologyDraws = -1 // the boxes take the sequences from 0 up
	boxes := &suite.Boxes{Values: suite.Draw(priors, j.MockBoxes, random.NewKey(j.Seed, random.MockField).With(cosmologyDraws))}
	for _, p := range priors {
		boxes.Names = append(boxes.Names, p.Name)
		if !slices.Contains(cosmologicalKeys, p.Name) {
			return nil, fmt.Errorf("the key Priors names %s, but mock boxes vary only in %s", p.Name, strings.Join(cosmologicalKeys, ", "))
		}
	}
	return boxes, nil
}

// runSuite makes boxes of hosts without histories, each with its own cosmology and density field.
func runSuite(j *job.Job) (*Results, error) {
	boxes, err := drawCosmologies(j)
	if err != nil {
		return nil, err
	}
	members := make([]member, j.MockBoxes)
	names := []string{suite.TableName}
	for i := range members {
		m := &members[i]
		keys, err := j.Varied(boxes.Names, boxes.Values[i])
		if err != nil {
			return nil, err
		}
		m.keys = synthetic.KeysOf(keys)
		if m.headers, err = synthetic.Headers(keys.Simulation, keys.OutputRedshifts); err != nil {
			return nil, err
		}
		var files []string
		for _, header := range m.headers {
			name := header.FileName(fmt.Sprint("box", i))
			names = append(names, name)
			m.paths = append(m.paths, j.Stage(name))
			files = append(files, j.Path(name))
		}
		boxes.Files = append(boxes.Files, catalogue.Literal(files))
	}
	if err := j.Prepare(names...); err != nil {
		return nil, err
	}

	defer j.Time("haloes")()
	results := new(Results)
	first, end := j.World.Share(int64(len(members)))
	progress := j.Progress("box", 0, int(end-first))
	for i := first; i < end && err == nil; i++ {
		err = members[i].write(j.Pool, i, results)
		progress.Done(int(i+1-first), fmt.Sprint(results.Haloes, " hosts"))
	}
	progress.Close()
	if err := j.World.Agree(err); err != nil {
		return nil, err
	}
	results.Haloes = j.World.Total(results.Haloes)
	// mock.param, the record of this run, is also the parameter file for simulate.
	settle := func(used *params.Parameters) {
		used.HaloFiles = ""
		used.BoxTable = j.Path(suite.TableName)
	}
	j.Settle(settle)
	j.Printf("%d synthetic hosts in %d boxes", results.Haloes, len(members))
	return results, j.Write(suite.TableName, boxes.CSV)
}

func (m member) write(pool *threads.Pool, number int64, results *Results) error {
	snapshots, err := synthetic.NewBoxOfSuite(pool, m.keys, m.headers, number)
	if err != nil {
		return err
	}
	for i, s := range snapshots {
		results.Haloes += s.Hosts
		hosts := func(emit func(*schema.Block) error) error { return s.HostsAlone(pool, emit) }
		if _, err := catalogue.Write(mpi.Self, m.paths[i], s.Header, synthetic.HostFields, s.Hosts, hosts); err != nil {
			return err
		}
	}
	return nil
}
