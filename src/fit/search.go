package fit

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"galaxynet/kernels"
	"galaxynet/src/draw"
	"galaxynet/src/job"
	"galaxynet/src/loss"
	"galaxynet/src/mpi"
	"galaxynet/src/network"
	"galaxynet/src/shard"
	"galaxynet/src/swarm"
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
	Swarm     *swarm.Swarm
	History   []float64 // the swarm's best loss after each step
	Best      []float64 // the parameters with the least exact loss so far
	Anchor    []float64 // the parameters at which the estimate is exact
	StartLoss loss.Score
}

// search moves a model to a lower loss. The model only ever takes parameters whose exact loss
// is lower than before.
type search struct {
	*job.Job
	*searchState
	model    *network.Model
	values   []float64 // the exact value of each cell, for Best
	exact    *loss.Evaluator
	estimate *loss.Estimate // nil if every evaluation is exact
	networks []*kernels.Network
}

// newSearch goes on from the state, or starts from the model if that is empty.
func newSearch(j *job.Job, p *problem, model *network.Model, state *searchState) *search {
	defer j.Time("prepare")()
	s := &search{Job: j, searchState: state, model: model, exact: p.exact}
	thin := func(keep int) (thinned []*shard.Snapshot) {
		for _, snapshot := range p.snapshots {
			thinned = append(thinned, snapshot.Thin(j.World, keep, j.Seed))
		}
		return thinned
	}
	if j.Thinning > 0 {
		s.estimate = loss.NewEstimate(p.exact, thin(j.Thinning), j.Scatter, j.Seed)
	}
	if s.Swarm != nil {
		s.anchor(s.Anchor)
		s.values = s.exactValues(s.Best)
		return s
	}
	s.Best = model.Parameters
	s.values = s.anchor(s.Best)
	s.StartLoss = s.exact.Cells.Score(s.values)
	key := draw.NewKey(s.Seed, draw.Swarm)
	s.Swarm = swarm.New(scatter(model, thin(probesPerBin), s.SwarmParticles, s.SwarmSpread, key.With(0)), s.SwarmSteps, key.With(1))
	return s
}

// anchor returns exact model values, and ties the estimate to them if they are finite.
func (s *search) anchor(parameters []float64) (values []float64) {
	if s.estimate != nil {
		values = s.estimate.Anchor(s.pack(parameters)[0])
	} else {
		values = s.exactValues(parameters)
	}
	if !math.IsInf(values[0], 0) {
		s.Anchor = slices.Clone(parameters)
	}
	return values
}

// pack returns networks that last until its next call.
func (s *search) pack(candidates ...[]float64) []*kernels.Network {
	for i, parameters := range candidates {
		if i == len(s.networks) {
			s.networks = append(s.networks, s.model.Pack())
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
		return s.estimate.Losses(s.pack(candidates...))
	}
	return s.exact.Losses(s.pack(candidates...))
}

// offer gives the model these parameters if their exact values are better than its own.
func (s *search) offer(parameters, values []float64) {
	if cmp.Less(s.exact.Cells.Score(values).Total(), s.exact.Cells.Score(s.values).Total()) {
		s.Best, s.values = slices.Clone(parameters), values
	}
}

// run takes the remaining steps, and calls reached after each.
func (s *search) run(reached func() error) error {
	defer s.Time("swarm")()
	particles, progress := s.Swarm, s.Progress("step", len(s.History), s.SwarmSteps)
	defer progress.Close()
	for {
		for _, position := range particles.Positions {
			mpi.Broadcast(s.World, 0, position)
		}
		particles.Record(s.losses(particles.Positions))
		best, least := particles.Best()
		s.History = append(s.History, least)
		step := len(s.History)
		progress.Done(step, fmt.Sprintf("best loss %.1f", least))
		if step == s.SwarmSteps || particles.Settled(s.SwarmStop) {
			s.offer(best, s.exactValues(best))
			s.model.Parameters = s.Best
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
		if err := reached(); err != nil {
			return err
		}
	}
}
