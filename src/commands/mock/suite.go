package mock

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"galaxynet/kernels"
	"galaxynet/src/commands/job"
	"galaxynet/src/formats/params"
	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/machine/mpi"
	"galaxynet/src/numerics/distributions"
	"galaxynet/src/numerics/random"
	"galaxynet/src/surveys/suite"
)

const hostFields = schema.Positions | 1<<schema.VX | 1<<schema.VY | 1<<schema.VZ |
	1<<schema.HaloMass | 1<<schema.Concentration | 1<<schema.Type

var cosmologicalKeys = []string{"NeutrinoMass", "Sigma8", "SpectralIndex", "HubbleParam", "Omega0", "OmegaBaryon"}

// member is one box of a suite.
type member struct {
	keys      *params.Parameters
	snapshots []schema.Header
	paths     []string // at which to write them
}

// drawCosmologies takes the priors that concern a box, and leaves those of galaxies to simulate.
func drawCosmologies(j *job.Job) (*suite.Boxes, error) {
	priors, err := suite.Priors(j.Parameters)
	if err != nil {
		return nil, err
	}
	priors = slices.DeleteFunc(priors, func(p distributions.Prior) bool { return params.Variable(p.Name, "Occupation", "Sample") != "" })
	boxes := &suite.Boxes{Values: suite.Draw(priors, j.MockBoxes, random.NewKey(j.Seed, random.MockField).With(-1))}
	for _, p := range priors {
		if boxes.Names = append(boxes.Names, p.Name); !slices.Contains(cosmologicalKeys, p.Name) {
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
	members, names := make([]member, j.MockBoxes), []string{suite.TableName}
	for i := range members {
		m := &members[i]
		if m.keys, err = j.Varied(boxes.Names, boxes.Values[i]); err == nil {
			m.snapshots, err = headers(m.keys)
		}
		if err != nil {
			return nil, err
		}
		var files []string
		for _, header := range m.snapshots {
			name := header.FileName(fmt.Sprint("box", i))
			names, m.paths, files = append(names, name), append(m.paths, j.Stage(name)), append(files, j.Path(name))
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
		err = members[i].write(j, i, results)
		progress.Done(int(i+1-first), fmt.Sprint(results.Haloes, " hosts"))
	}
	progress.Close()
	if err := j.World.Agree(err); err != nil {
		return nil, err
	}
	results.Haloes, j.HaloFiles, j.BoxTable = j.World.Total(results.Haloes), "", j.Path(suite.TableName)
	j.Printf("%d synthetic hosts in %d boxes", results.Haloes, len(members))
	return results, j.Write(suite.TableName, boxes.CSV)
}

func (m member) write(j *job.Job, number int64, results *Results) error {
	c, p := m.snapshots[0].Cosmology, m.keys
	power := c.WithNeutrinos(c.Spectrum(p.Sigma8, p.SpectralIndex).Power, p.NeutrinoMass)
	epochs, err := newEpochs(p, m.snapshots, power, random.NewKey(p.Seed, random.MockHalo).With(number))
	if err != nil {
		return err
	}
	structure, block := newField(j.Pool, power, epochs[0].BoxSize, p.MockLattice, random.NewKey(p.Seed, random.MockField).With(number)), new(schema.Block)
	for i, e := range epochs {
		e.web, results.Haloes = structure, results.Haloes+e.hosts
		if _, err := catalogue.Write(mpi.Self, m.paths[i], e.Header, hostFields, e.hosts, func(emit func(*schema.Block) error) (err error) {
			for first := int64(0); first < e.hosts && err == nil; first += schema.BlockRows {
				block.Rows = int(min(schema.BlockRows, e.hosts-first))
				j.Pool.Ranges(block.Rows, hostsPerTask, func(_, from, to int) { e.bareHosts(block, first, from, to) })
				err = emit(block)
			}
			return err
		}); err != nil {
			return err
		}
	}
	return nil
}

// bareHosts fills some rows of the block that starts with a host's number.
func (e *epoch) bareHosts(block *schema.Block, first int64, from, to int) {
	stream := e.key.Stream(first + int64(from))
	for row := from; row < to; row++ {
		mass, bias := e.massFunction.host(e.key.Uniform(first + int64(row)))
		position, velocity := e.hostMotion(stream, mass, bias)
		for axis := range schema.Field(3) {
			block.Values[schema.X+axis][row], block.Values[schema.VX+axis][row] = e.Wrap(position[axis]), float32(velocity[axis])
		}
		block.Values[schema.HaloMass][row] = catalogue.LogMass(mass)
		block.Values[schema.Concentration][row] = float32(e.Cosmology.MeanConcentration(mass, e.Scale) * kernels.Exp(0.12*math.Ln10*stream.NormFloat64()))
	}
}
