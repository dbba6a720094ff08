package optimiser

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"

	"galaxynet/kernels"
	"galaxynet/src/fitting/loss"
	"galaxynet/src/fitting/prior"
	"galaxynet/src/fitting/shard"
	"galaxynet/src/numerics/random"
)

const (
	// The first steps go furthest from their anchors, and so get fewer evaluations.
	firstEvaluations   = 16
	evaluationsPerStep = 48
	mostRetreats       = 5
	firstMove          = 0.1 // dex rms, of the first trial in a step
)

// gradient moves a network down the gradient of the smooth loss plus the priors. Each step anchors
// that loss at the exact one, and then runs L-BFGS afresh, so that nothing else passes between steps.
type gradient struct {
	*Problem
	exact  *loss.Evaluator
	smooth *loss.Smooth
	anchor anchor
	probes []*shard.Snapshot
}

func newGradient(p *Problem) Optimiser {
	p.Cells.Watch(p.Snapshots)
	own := p.Snapshots
	if p.Keys.Thinning > 0 {
		own = p.thin(p.Keys.Thinning)
		for i, s := range own {
			own[i] = s.Share(p.World)
		}
	}
	g := &gradient{Problem: p, exact: p.newEvaluator(), probes: p.thin(prior.ProbesPerBin)}
	g.smooth = loss.NewSmooth(g.exact, own, p.Scatter)
	g.anchor.tie = func(parameters []float64) []float64 { return g.smooth.Anchor(p.network(parameters)) }
	return g
}

func (g *gradient) Exact() *loss.Evaluator { return g.exact }

func (g *gradient) Probes() []*shard.Snapshot { return g.probes }

func (g *gradient) Steps() int { return g.Keys.GradientSteps }

// GradientState is a gradient fit after a whole number of steps.
type GradientState struct {
	Outcome             // the best so far
	Current   []float64 // the parameters from which the next step starts
	Objective float64   // the exact loss of the best, plus its penalty
}

// descent is one task.
type descent struct {
	*gradient
	*GradientState
	target    loss.Target
	prior     *prior.Prior
	trends    loss.Trends
	startLoss float64
	model     loss.Network
}

func (g *gradient) Run(t Task, state *State, stepped func(step int, status string) error) (Outcome, error) {
	d := &descent{
		gradient: g, GradientState: &state.Descent, target: t.target, trends: t.target.Trends(),
		prior: prior.New(g.World, g.Device, g.probes, g.Start, t.strength), model: g.network(t.from),
	}
	d.model.Sums = kernels.NewGradient(g.Start.Shape).Sums
	if t.perturbed {
		d.prior.Perturb(t.key.With(drawPrior))
	}
	d.startLoss = t.target.Score(g.anchor.moveTo(t.from)).Total()
	if d.Current == nil {
		d.Current = t.from
	} else { // the checkpoint may be of a release with another prior
		d.Values, d.Objective = d.exactly(d.Best)
	}
	d.settle()
	for len(d.History) < g.Steps() {
		d.minimise(t.key.With(drawSketch).With(int64(len(d.History))))
		d.settle()
		least := d.target.Score(d.Values).Total()
		d.History = append(d.History, Point{d.Evaluations, least})
		if err := stepped(len(d.History), fmt.Sprintf("loss %.1f", least)); err != nil {
			return Outcome{}, err
		}
	}
	return d.Outcome, nil
}

// exactly returns the exact model values and objective, and anchors the smooth loss there. However much a start
// breaks the prior, mending that is never worth a greater loss than it had: the objective is then infinite.
func (d *descent) exactly(parameters []float64) (values []float64, objective float64) {
	d.model.Packed.SetParameters(parameters)
	values = d.anchor.moveTo(parameters)
	exactLoss := d.target.Score(values).Total()
	if loss.Failed(values) || exactLoss > d.startLoss {
		return values, math.Inf(1)
	}
	return values, exactLoss + d.trends.Penalty(values) + d.prior.Penalty(d.model.Packed)
}

// settle ties the smooth loss to the exact one at Current, and keeps that if it is the best yet. If it
// is far worse than the best, the smooth loss has misled, and Current goes halfway back.
func (d *descent) settle() {
	for retreats := 0; ; retreats++ {
		values, objective := d.exactly(d.Current)
		if objective < d.Objective || d.Values == nil {
			d.Best, d.Values, d.Objective = slices.Clone(d.Current), values, objective
		}
		if objective <= 2*d.Objective+1 || slices.Equal(d.Current, d.Best) {
			return
		}
		far := d.Current
		d.Current = slices.Clone(d.Best)
		if retreats < mostRetreats {
			floats.Add(d.Current, far)
			floats.Scale(0.5, d.Current)
		}
	}
}

// objective is the smooth loss plus the penalties, and the same on every rank.
func (d *descent) objective(slopes, parameters []float64) float64 {
	d.Evaluations++
	packed, sums := d.model.Packed, d.model.Sums
	packed.SetParameters(parameters)
	clear(sums)
	value := d.smooth.Gradient(d.model, d.target, d.trends) + d.prior.Gradient(packed, sums)
	d.World.Sum(sums)
	packed.Unpack(slopes, sums)
	kernels.Settle(slopes)
	return value
}

// minimise moves Current to the least objective that L-BFGS finds. It drives gonum's method itself,
// because optimize.Minimize evaluates on other goroutines, from which MPI may not be called.
func (d *descent) minimise(key random.Key) {
	origin, least, n := d.Current, math.Inf(1), len(d.Current)
	preconditioner := newPreconditioner(d.Device.Pool(), d.model.Packed, d.prior.Haloes(), key)
	at, slopes := &optimize.Location{X: make([]float64, n), Gradient: make([]float64, n)}, make([]float64, n)
	evaluate := func() {
		parameters := floats.AddScaledTo(make([]float64, n), origin, firstMove, preconditioner.apply(at.X))
		at.F = d.objective(slopes, parameters)
		if at.F < least {
			least, d.Current = at.F, parameters
		}
		floats.ScaleTo(at.Gradient, firstMove, preconditioner.apply(slopes))
	}
	end := d.Evaluations + min(firstEvaluations*(1+len(d.History)), evaluationsPerStep)
	evaluate()
	method := &optimize.LinesearchMethod{
		NextDirectioner: &optimize.LBFGS{Store: evaluationsPerStep}, Linesearcher: &optimize.MoreThuente{DecreaseFactor: 1e-4},
	}
	// An error means that no further progress can be made from here.
	operation, err := method.Init(at)
	for err == nil && d.Evaluations < end && !math.IsInf(at.F, 0) && !math.IsNaN(at.F) {
		if operation != optimize.MajorIteration {
			evaluate()
		}
		operation, err = method.Iterate(at)
	}
}
