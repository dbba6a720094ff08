package fit

import (
	"cmp"
	"fmt"
	"math"
	"slices"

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

// search moves a model to a lower loss. The model only ever takes parameters whose exact loss
// is lower than before.
type search struct {
	*job.Job
	model    *network.Model
	values   []float64 // the model's exact value in each cell
	history  []float64 // the swarm's best loss after each step
	exact    *loss.Evaluator
	estimate *loss.Estimate // nil if every evaluation is exact
	probes   []*shard.Snapshot
}

func newSearch(j *job.Job, p *problem, model *network.Model) *search {
	defer j.Time("prepare")()
	s := &search{Job: j, model: model, exact: p.exact}
	var thinned []*shard.Snapshot
	for _, snapshot := range p.snapshots {
		s.probes = append(s.probes, snapshot.Thin(j.World, probesPerBin, j.Seed))
		if j.Thinning > 0 {
			thinned = append(thinned, snapshot.Thin(j.World, j.Thinning, j.Seed))
		}
	}
	if thinned != nil {
		s.estimate = loss.NewEstimate(p.exact, thinned, model, j.Scatter, j.Seed)
	}
	s.values = s.anchor(model.Parameters)
	return s
}

// anchor returns exact model values, and ties the estimate to them.
func (s *search) anchor(parameters []float64) []float64 {
	if s.estimate != nil {
		return s.estimate.Anchor(parameters)
	}
	return s.exactValues(parameters)
}

func (s *search) exactValues(parameters []float64) []float64 {
	packed := s.model.Pack()
	packed.SetParameters(parameters)
	return s.exact.Model(packed)
}

func (s *search) losses(candidates [][]float64) (losses []float64) {
	if s.estimate != nil {
		return s.estimate.Losses(candidates)
	}
	for _, parameters := range candidates {
		losses = append(losses, s.exact.Cells.Score(s.exactValues(parameters)).Total())
	}
	return losses
}

// offer gives the model these parameters if their exact values are better than its own.
func (s *search) offer(parameters, values []float64) {
	if cmp.Less(s.exact.Cells.Score(values).Total(), s.exact.Cells.Score(s.values).Total()) {
		s.model.Parameters, s.values = slices.Clone(parameters), values
	}
}

func (s *search) run() {
	defer s.Time("swarm")()
	key := draw.NewKey(s.Seed, draw.Swarm)
	particles := swarm.New(scatter(s.model, s.probes, s.SwarmParticles, s.SwarmSpread, key.With(0)), s.SwarmSteps, key.With(1))
	progress := s.Progress("step", s.SwarmSteps)
	for step := 1; ; step++ {
		for _, position := range particles.Positions {
			mpi.Broadcast(s.World, 0, position)
		}
		particles.Record(s.losses(particles.Positions))
		best, least := particles.Best()
		s.history = append(s.history, least)
		progress.Done(step, fmt.Sprintf("best loss %.1f", least))
		if step == s.SwarmSteps || particles.Settled(s.SwarmStop) {
			progress.Close()
			if step < s.SwarmSteps {
				s.Printf("Stopped after step %d: the mean loss changed by less than SwarmStop", step)
			}
			s.offer(best, s.exactValues(best))
			return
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
	}
}
