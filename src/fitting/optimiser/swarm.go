package optimiser

import (
	"cmp"
	"fmt"
	"slices"

	"galaxynet/kernels"
	"galaxynet/src/fitting/loss"
	"galaxynet/src/fitting/shard"
	"galaxynet/src/numerics/swarm"
)

// particleSwarm is the paper's optimiser. It ranks its particles by an estimate of the loss.
type particleSwarm struct {
	*Problem
	exact    *loss.Evaluator
	losses   func([]*kernels.Network, loss.Target) []float64
	anchor   anchor
	probes   []*shard.Snapshot
	networks []*kernels.Network // by particle
}

func newSwarm(p *Problem) Optimiser {
	s := &particleSwarm{Problem: p, exact: p.newEvaluator(), probes: p.thin(probesPerBin)}
	s.losses = s.exact.Losses
	s.anchor.tie = s.exactValues
	if p.Keys.Thinning > 0 {
		estimate := loss.NewEstimate(s.exact, p.thin(p.Keys.Thinning), p.Scatter, p.Seed)
		s.losses = estimate.Losses
		s.anchor.tie = func(parameters []float64) []float64 { return estimate.Anchor(p.network(parameters)) }
	}
	for range p.Keys.SwarmParticles {
		s.networks = append(s.networks, p.Start.Pack())
	}
	return s
}

func (s *particleSwarm) Exact() *loss.Evaluator { return s.exact }

func (s *particleSwarm) Probes() []*shard.Snapshot { return s.probes }

func (s *particleSwarm) Steps() int { return s.Keys.SwarmSteps }

func (s *particleSwarm) exactValues(parameters []float64) []float64 {
	return s.exact.Values(s.network(parameters))
}

// anchorsAfter reports whether the thinned loss is tied to the exact one again after a step: 2, 4,
// 7, 11, 17 and so on, because the swarm's best moves furthest at first.
func anchorsAfter(step int) bool {
	next := 2
	for next < step {
		next += 1 + next/2
	}
	return next == step
}

// SwarmState is a swarm's search after a whole number of steps.
type SwarmState struct {
	Swarm   *swarm.Swarm
	History []float64 // the swarm's best loss after each step
	Best    []float64 // the parameters with the least exact loss so far
	Anchor  []float64 // the parameters at which the estimate is exact
}

// search is one task. Best only ever takes parameters whose exact loss is lower than before.
type search struct {
	*particleSwarm
	*SwarmState
	target loss.Target
	values []float64 // the exact value of each cell, for Best
}

func (s *particleSwarm) Run(t Task, state *State, stepped func(step int, status string) error) (Outcome, error) {
	task := &search{particleSwarm: s, SwarmState: &state.Search, target: t.target}
	if task.Swarm != nil {
		task.moveAnchor(task.Anchor)
		task.values = s.exactValues(task.Best)
	} else {
		task.begin(t)
	}
	err := task.takeSteps(stepped)
	o := Outcome{Best: task.Best, Values: task.values, Evaluations: len(task.History) * s.Keys.SwarmParticles}
	for step, least := range task.History {
		o.History = append(o.History, Point{(step + 1) * s.Keys.SwarmParticles, least})
	}
	return o, err
}

func (s *search) begin(t Task) {
	s.Best = t.from
	s.values = s.moveAnchor(t.from)
	from := *s.Start
	from.Parameters = t.from
	positions := scatter(&from, s.probes, s.Keys.SwarmParticles, s.Keys.SwarmSpread, t.key.With(drawParticles))
	s.Swarm = swarm.New(positions, s.Steps(), t.key.With(drawMoves))
}

func (s *search) moveAnchor(parameters []float64) []float64 {
	values := s.anchor.moveTo(parameters)
	s.Anchor = s.anchor.parameters
	return values
}

// lossesAt takes a position for each particle.
func (s *search) lossesAt(positions [][]float64) []float64 {
	for i, parameters := range positions {
		s.networks[i].SetParameters(parameters)
	}
	return s.losses(s.networks, s.target)
}

// offer takes parameters for the best if their exact values are better.
func (s *search) offer(parameters, values []float64) {
	if cmp.Less(s.target.Score(values).Total(), s.target.Score(s.values).Total()) {
		s.Best, s.values = slices.Clone(parameters), values
	}
}

func (s *search) takeSteps(stepped func(step int, status string) error) error {
	particles := s.Swarm
	for {
		for _, position := range particles.Positions {
			s.World.Broadcast(0, position)
		}
		particles.Record(s.lossesAt(particles.Positions))
		best, least := particles.Best()
		s.History = append(s.History, least)
		step := len(s.History)
		if step == s.Steps() || particles.Settled(s.Keys.SwarmStop) {
			s.offer(best, s.exactValues(best))
			return nil
		}
		if s.Keys.Thinning > 0 && anchorsAfter(step) {
			values := s.moveAnchor(best)
			s.offer(best, values)
			if !loss.Failed(values) {
				particles.BestLosses = s.lossesAt(particles.BestPositions)
			}
		}
		if s.World.Rank == 0 {
			particles.Move()
		}
		if err := stepped(step, fmt.Sprintf("best loss %.1f", least)); err != nil {
			return err
		}
	}
}
