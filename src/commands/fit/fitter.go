package fit

import (
	"math"
	"slices"

	"galaxynet/src/commands/job"
	"galaxynet/src/fitting/loss"
	"galaxynet/src/fitting/prior"
	"galaxynet/src/fitting/shard"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/numerics/random"
)

// task is one fit: the one that was asked for, a fold of its cross-validation, or a member of its ensemble.
type task struct {
	target    *loss.Cells
	from      []float64 // the parameters to start at
	restraint float64
	perturbed bool // the restraint's centre is drawn at random
	key       random.Key
}

// Outcome is the end of a task. Checkpoints store only what is exported.
type Outcome struct {
	Best        []float64 // parameters
	Values      []float64 // the exact model value of each cell
	Evaluations int
	History     []point // after each step
}

type point struct {
	Evaluations int
	Loss        float64
}

// fitter holds what the tasks of a run share.
type fitter struct {
	*job.Job
	*problem
	start    *network.Model
	estimate *loss.Estimate // for a swarm; nil if every evaluation is exact
	smooth   *loss.Smooth   // for gradients
	probes   []*shard.Snapshot

	anchored, anchorValues []float64 // the parameters at which the estimate or the smooth loss is exact, and their cells
}

func newFitter(j *job.Job, p *problem, start *network.Model) *fitter {
	defer j.Time("prepare")()
	f := &fitter{Job: j, problem: p, start: new(*start)}
	f.start.Capped = true
	if j.Optimiser == "swarm" {
		if j.Thinning > 0 {
			f.estimate = loss.NewEstimate(p.exact, f.thin(j.Thinning), j.Scatter, j.Seed)
		}
		f.probes = f.thin(probesPerBin)
		return f
	}
	own := p.snapshots
	if j.Thinning > 0 {
		own = f.thin(j.Thinning)
		for i, s := range own {
			own[i] = s.Share(j.World)
		}
	}
	f.smooth, f.probes = loss.NewSmooth(p.exact, own, j.Scatter), f.thin(prior.ProbesPerBin)
	return f
}

func (f *fitter) thin(keep int) (thinned []*shard.Snapshot) {
	for _, snapshot := range f.snapshots {
		thinned = append(thinned, snapshot.Thin(f.World, keep, f.Seed))
	}
	return thinned
}

// anchorAt returns exact model values, and ties the stand-in for the loss to them if they are finite.
func (f *fitter) anchorAt(parameters []float64) []float64 {
	if slices.Equal(parameters, f.anchored) {
		return f.anchorValues
	}
	network, evaluate := f.start.Pack(), f.exact.Model
	if f.smooth != nil {
		evaluate = f.smooth.Anchor
	} else if f.estimate != nil {
		evaluate = f.estimate.Anchor
	}
	network.SetParameters(parameters)
	values := evaluate(network)
	if !math.IsInf(values[0], 0) {
		f.anchored, f.anchorValues = slices.Clone(parameters), values
	}
	return values
}

// steps is the most that a task takes.
func (f *fitter) steps() int {
	if f.smooth != nil {
		return f.GradientSteps
	}
	return f.SwarmSteps
}

// do goes on with a task from the state, calls stepped after each step, and leaves the state ready for the next task.
func (f *fitter) do(t task, s *state, stepped func(step int, status string) error) (o Outcome, err error) {
	if f.smooth != nil {
		o, err = f.descend(t, &s.Descent, stepped)
	} else {
		o, err = f.search(t, &s.Search, stepped)
	}
	s.Descent, s.Search = descentState{}, searchState{}
	return o, err
}
