package ratio

import (
	"slices"

	"galaxynet/kernels"
	"galaxynet/src/machine/mpi"
	"galaxynet/src/machine/threads"
	"galaxynet/src/numerics/random"
)

// Training makes an estimator in two stages: LearnDensities, and then Contrast. Every rank calls both,
// and gets the same estimator whatever their number.
type Training struct {
	*Estimator
	world mpi.Comm
	pool  *threads.Pool
	key   random.Key
	sets  []partition
	tasks []task
}

// task is one density to learn.
type task struct {
	*link
	training, validation []tile
}

// NewTraining needs a simulation in every fold.
func NewTraining(world mpi.Comm, pool *threads.Pool, seed int64, simulations []Simulation, settings Settings) *Training {
	e := &Estimator{Settings: settings, summaries: len(simulations[0].X), members: make([]member, settings.Members)}
	for range pool.Size() {
		e.scratch = append(e.scratch, &scratch{workspaces: map[[2]int]*kernels.Workspace{}})
	}
	t := &Training{Estimator: e, world: world, pool: pool, key: random.NewKey(seed, random.Inference), sets: e.split(simulations)}
	for i := range e.members {
		m := &e.members[i]
		training, validation := t.setsOf(i).training, t.setsOf(i).validation
		m.likelihood = newChain(training.forward, len(e.Bounded))
		m.proposal = newChain(training.backward, e.summaries)
		for k := range m.likelihood {
			t.tasks = append(t.tasks, task{&m.likelihood[k], training.forward, validation.forward})
		}
		for k := range m.proposal {
			t.tasks = append(t.tasks, task{&m.proposal[k], training.backward, validation.backward})
		}
	}
	return t
}

func (t *Training) setsOf(member int) *partition { return &t.sets[member%len(t.sets)] }

// Densities is the number of networks in the chains of all members.
func (t *Training) Densities() int { return len(t.tasks) }

// LearnDensities trains them in rounds, and after each reports how many are done.
func (t *Training) LearnDensities(report func(done int)) {
	done := 0
	atOnce := max(8*t.world.Size*t.pool.Size(), len(t.tasks)/6)
	for round := range slices.Chunk(t.tasks, atOnce) {
		learnt := t.world.Spread(t.pool, len(round), func(_, i int) []float64 {
			return round[i].learn(round[i].training, round[i].validation, t.Settings, t.key.With(int64(done+i)))
		})
		for i, parameters := range learnt {
			round[i].network = newNetwork(round[i].shape(t.Hidden), parameters)
		}
		done += len(round)
		report(done)
	}
}
