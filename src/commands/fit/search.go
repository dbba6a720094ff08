package fit

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"galaxynet/kernels"
	"galaxynet/src/fitting/loss"
	"galaxynet/src/numerics/swarm"
)

// anchorsAfter reports whether the thinned loss is tied to the exact one again after a step: 2, 4,
// 7, 11, 17 and so on, because the swarm's best moves furthest at first.
func anchorsAfter(step int) bool {
	next := 2
	for next < step {
		next += 1 + next/2
	}
	return next == step
}

// searchState is a search after a whole number of steps, as checkpoints hold it.
type searchState struct {
	Swarm   *swarm.Swarm
	History []float64 // the swarm's best loss after each step
	Best    []float64 // the parameters with the least exact loss so far
	Anchor  []float64 // the parameters at which the estimate is exact
}

// search moves a swarm to a lower loss. Best only ever takes parameters whose exact loss is lower than before.
type search struct {
	*fitter
	*searchState
	target   *loss.Cells
	values   []float64 // the exact value of each cell, for Best
	networks []*kernels.Network
}

// search goes on from the state, or starts the task if that is empty.
func (f *fitter) search(t task, state *searchState, stepped func(step int, status string) error) (Outcome, error) {
	s, stop := &search{fitter: f, searchState: state, target: t.target}, f.Time("prepare")
	if s.Swarm != nil {
		s.anchor(s.Anchor)
		s.values = s.exactValues(s.Best)
	} else {
		from := *f.start
		from.Parameters, s.Best = t.from, t.from
		s.values = s.anchor(s.Best)
		s.Swarm = swarm.New(scatter(&from, f.probes, s.SwarmParticles, s.SwarmSpread, t.key.With(0)), s.SwarmSteps, t.key.With(1))
	}
	stop()
	err := s.run(stepped)
	o := Outcome{Best: s.Best, Values: s.values, Evaluations: len(s.History) * s.SwarmParticles}
	for step, least := range s.History {
		o.History = append(o.History, point{(step + 1) * s.SwarmParticles, least})
	}
	return o, err
}

func (s *search) anchor(parameters []float64) []float64 {
	values := s.anchorAt(parameters)
	s.Anchor = s.anchored
	return values
}

// pack returns networks that last until its next call.
func (s *search) pack(candidates ...[]float64) []*kernels.Network {
	for i, parameters := range candidates {
		if i == len(s.networks) {
			s.networks = append(s.networks, s.start.Pack())
		}
		s.networks[i].SetParameters(parameters)
	}
	return s.networks[:len(candidates)]
}

func (s *search) exactValues(parameters []float64) []float64 {
	return s.exact.Model(s.pack(parameters)[0])
}

func (s *search) losses(candidates [][]float64) []float64 {
	if s.estimate != nil {
		return s.estimate.Losses(s.pack(candidates...), s.target)
	}
	return s.exact.Losses(s.pack(candidates...), s.target)
}

// offer takes parameters for the best if their exact values are better.
func (s *search) offer(parameters, values []float64) {
	if cmp.Less(s.target.Score(values).Total(), s.target.Score(s.values).Total()) {
		s.Best, s.values = slices.Clone(parameters), values
	}
}

// run takes the remaining steps.
func (s *search) run(stepped func(step int, status string) error) error {
	defer s.Time("swarm")()
	particles := s.Swarm
	for {
		for _, position := range particles.Positions {
			s.World.Broadcast(0, position)
		}
		particles.Record(s.losses(particles.Positions))
		best, least := particles.Best()
		s.History = append(s.History, least)
		step := len(s.History)
		if step == s.SwarmSteps || particles.Settled(s.SwarmStop) {
			s.offer(best, s.exactValues(best))
			return nil
		}
		if s.estimate != nil && anchorsAfter(step) {
			values := s.anchor(best)
			s.offer(best, values)
			if !math.IsInf(values[0], 0) {
				particles.BestLosses = s.losses(particles.BestPositions)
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
