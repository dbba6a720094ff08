package optimiser

import (
	"cmp"
	"errors"

	"galaxynet/src/fitting/loss"
	"galaxynet/src/fitting/shard"
	"galaxynet/src/fitting/verdict"
	"galaxynet/src/formats/params"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/numerics/random"
)

// usualFolds choose among several strengths of the prior, unless the keys give a number.
const usualFolds = 5

// CheckKeys refuses those that contradict each other.
func CheckKeys(keys params.Optimisation) error {
	switch {
	case keys.CrossValidation == 1:
		return errors.New("the key CrossValidation is 1, which would hold out every cell: give 2 or more folds, or 0")
	case len(keys.Restraint) > 1 && keys.Optimiser == "swarm":
		return errors.New("the key Restraint lists several strengths, but the swarm has no prior")
	}
	return nil
}

// Folds is the number of those in the cross-validation that some keys ask for.
func Folds(keys params.Optimisation) int {
	if len(keys.Restraint) > 1 {
		return cmp.Or(keys.CrossValidation, usualFolds)
	}
	return keys.CrossValidation
}

// Plan runs a fit's tasks in turn. Those that the state has finished are not run again.
type Plan struct {
	// StartValues are the exact values of the starting model as it was given, which may be without the ceiling.
	StartValues []float64

	problem   *Problem
	optimiser Optimiser
	state     *State
	stepped   func(done int, status string) error
	next      int
}

// NewPlan prepares the optimiser that the keys name. Every rank calls it.
func NewPlan(problem Problem) *Plan {
	given := loss.Network{Device: problem.Device, Packed: problem.Start.Pack()}
	problem.Start = new(*problem.Start)
	problem.Start.Capped = true
	p := &Plan{problem: &problem, optimiser: optimisers[problem.Keys.Optimiser](&problem)}
	p.StartValues = p.optimiser.Exact().Values(given)
	return p
}

// Folds is the number in each cross-validation.
func (p *Plan) Folds() int { return Folds(p.problem.Keys) }

// Tasks is the number of fits.
func (p *Plan) Tasks() int {
	return p.Folds()*len(p.problem.Keys.Restraint) + 1 + p.problem.Keys.Ensemble
}

// Steps is the most that one of them takes.
func (p *Plan) Steps() int { return p.optimiser.Steps() }

// Result is what all the tasks give.
type Result struct {
	Outcome  // of the fit itself
	Model    *network.Model
	Strength float64   // of its prior
	Trials   []Trial   // the best first; nil without cross-validation
	Spread   []float64 // of each cell over the ensemble
	Verdict  verdict.Verdict
}

// HeldOut is the best trial's loss, or nil.
func (r *Result) HeldOut() *loss.Score {
	if r.Trials == nil {
		return nil
	}
	return &r.Trials[0].HeldOut
}

// Run goes on from a state, which is all zero at first. After each step, from which the state can be resumed,
// it passes the steps done in all to stepped, whose error ends it. Every rank calls it.
func (p *Plan) Run(state *State, stepped func(done int, status string) error) (r *Result, err error) {
	p.state, p.stepped = state, stepped
	r = &Result{Strength: p.problem.Keys.Restraint[0], Model: new(*p.problem.Start)}
	if p.Folds() > 0 {
		if r.Trials, err = p.crossValidate(); err != nil {
			return nil, err
		}
		r.Strength = r.Trials[0].Strength
	}
	resumedPast := p.next < len(state.Finished)
	if r.Outcome, err = p.outcomeOf("", p.mainTask(r.Strength)); err != nil {
		return nil, err
	}
	if resumedPast { // the checkpoint may be of a release without the ceiling
		r.Values = p.optimiser.Exact().Values(p.problem.network(r.Best))
	}
	if r.Model.Ensemble, r.Spread, err = p.ensemble(r.Strength); err != nil {
		return nil, err
	}
	r.Verdict = verdict.Of(p.problem.Cells, r.Values, r.HeldOut())
	r.Model.Parameters = r.Best
	r.Model.TrainedOn = p.domain(r.Verdict)
	return r, nil
}

func (p *Plan) domain(v verdict.Verdict) *network.Domain {
	domain := shard.Domain(p.problem.Snapshots)
	domain.Verdict = v.String()
	for i := range domain.Snapshots {
		snapshot := &domain.Snapshots[i]
		snapshot.FittedMasses = p.problem.Cells.MassRange(snapshot.Redshift)
	}
	return domain
}

func (p *Plan) outcomeOf(name string, t Task) (Outcome, error) {
	if p.next == len(p.state.Finished) {
		o, err := p.optimiser.Run(t, p.state, func(step int, status string) error { return p.stepped(p.next*p.Steps()+step, name+status) })
		if err != nil {
			return o, err
		}
		*p.state = State{Training: p.state.Training, Finished: append(p.state.Finished, o)}
	}
	p.next++
	return p.state.Finished[p.next-1], nil
}

func (p *Plan) mainTask(strength float64) Task {
	problem := p.problem
	key := random.NewKey(problem.Seed, random.Swarm)
	return Task{target: problem.Cells.Target(), from: problem.Start.Parameters, strength: strength, key: key}
}
