package synthetic

import (
	"math"
	"slices"

	"galaxynet/kernels"
	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/machine/mpi"
	"galaxynet/src/machine/threads"
)

const hostsPerTask, tasksPerThread = 256, 32

// Families makes this rank's share of the hosts with their satellites and galaxies, and passes them to emit in order, at
// most a block's rows at a time. If visit is not nil, the pool's threads show it each family with the host's linear bias.
func (s *Snapshot) Families(
	world mpi.Comm, pool *threads.Pool, visit func(thread int, family []schema.Row, bias float64), emit func([]schema.Row) error,
) error {
	generators := make([]*generator, pool.Size())
	for thread := range generators {
		generators[thread] = s.newGenerator()
	}
	byTask := make([][]schema.Row, tasksPerThread*pool.Size())
	var all []schema.Row
	for first, end := world.Share(s.Hosts); first < end; first += int64(len(byTask) * hostsPerTask) {
		pool.Run(len(byTask), func(thread, task int) {
			made := byTask[task][:0]
			from := first + int64(task*hostsPerTask)
			for number := from; number < min(from+hostsPerTask, end); number++ {
				host := len(made)
				var bias float64
				made, bias = generators[thread].family(made, number)
				if visit != nil {
					visit(thread, made[host:], bias)
				}
			}
			byTask[task] = made
		})
		all = all[:0]
		for _, made := range byTask {
			all = append(all, made...)
		}
		for part := range slices.Chunk(all, schema.BlockRows) {
			if err := emit(part); err != nil {
				return err
			}
		}
	}
	return nil
}

// HostFields are those that HostsAlone fills in.
const HostFields = schema.Positions | 1<<schema.VX | 1<<schema.VY | 1<<schema.VZ |
	1<<schema.HaloMass | 1<<schema.Concentration | 1<<schema.Type

// HostsAlone passes all hosts to emit, without histories or satellites. That is far quicker, and all that a halo occupation needs.
func (s *Snapshot) HostsAlone(pool *threads.Pool, emit func(*schema.Block) error) error {
	block := new(schema.Block)
	for first := int64(0); first < s.Hosts; first += schema.BlockRows {
		block.Rows = int(min(schema.BlockRows, s.Hosts-first))
		pool.Ranges(block.Rows, hostsPerTask, func(_, from, to int) { s.fillHosts(block, first, from, to) })
		if err := emit(block); err != nil {
			return err
		}
	}
	return nil
}

// fillHosts fills some rows of the block that starts with a host's number.
func (s *Snapshot) fillHosts(block *schema.Block, first int64, from, to int) {
	stream := s.key.Stream(first + int64(from))
	for row := from; row < to; row++ {
		mass, bias := s.massFunction.host(s.key.Uniform(first + int64(row)))
		position, velocity := s.hostMotion(stream, mass, bias)
		for axis := range schema.Field(3) {
			block.Values[schema.X+axis][row] = s.Wrap(position[axis])
			block.Values[schema.VX+axis][row] = float32(velocity[axis])
		}
		block.Values[schema.HaloMass][row] = catalogue.LogMass(mass)
		scatter := kernels.Exp(concentrationScatter * math.Ln10 * stream.NormFloat64())
		block.Values[schema.Concentration][row] = float32(s.Cosmology.MeanConcentration(mass, s.Scale) * scatter)
	}
}
