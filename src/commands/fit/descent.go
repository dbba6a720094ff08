package fit

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"

	"galaxynet/kernels"
	"galaxynet/src/fitting/loss"
	"galaxynet/src/fitting/prior"
	"galaxynet/src/numerics/random"
)

const (
	evaluationsPerStep = 48
	mostRetreats       = 5
	firstMove          = 0.1 // dex rms, of the first trial in a step
)

// descentState is a gradient fit after a whole number of steps, as checkpoints hold it.
type descentState struct {
	Outcome             // the best so far
	Current   []float64 // the parameters from which the next step starts
	Objective float64   // the exact loss of the best, plus its penalty
}

// descent moves a network down the gradient of the smooth loss plus the restraint. Each step anchors
// that loss at the exact one, and then runs L-BFGS afresh, so that nothing else passes between steps.
type descent struct {
	*fitter
	*descentState
	target    *loss.Cells
	restraint *prior.Restraint
	trends    loss.Trends
	startLoss float64
	network   *kernels.Network
	sums      []float64
}

func (f *fitter) descend(t task, state *descentState, stepped func(step int, status string) error) (Outcome, error) {
	defer f.Time("gradient")()
	d := &descent{fitter: f, descentState: state, target: t.target, network: f.start.Pack(), sums: kernels.NewGradient(f.start.Shape).Sums}
	d.restraint = prior.New(f.World, f.Device, f.probes, f.start, t.restraint)
	d.trends = t.target.Trends()
	if t.perturbed {
		d.restraint.Perturb(t.key.With(2))
	}
	d.startLoss = t.target.Score(f.anchorAt(t.from)).Total()
	if d.Current == nil {
		d.Current = t.from
	} else { // the checkpoint may be of a release with another prior
		d.Values, d.Objective = d.exactly(d.Best)
	}
	d.anchor()
	for len(d.History) < f.GradientSteps {
		d.minimise(t.key.With(3).With(int64(len(d.History))))
		d.anchor()
		d.History = append(d.History, point{d.Evaluations, d.target.Score(d.Values).Total()})
		if err := stepped(len(d.History), fmt.Sprintf("loss %.1f", d.History[len(d.History)-1].Loss)); err != nil {
			return Outcome{}, err
		}
	}
	return d.Outcome, nil
}

// exactly returns the exact model values and objective, and anchors the smooth loss there. However much a start
// breaks the prior, mending that is never worth a greater loss than it had: the objective is then infinite.
func (d *descent) exactly(parameters []float64) (values []float64, objective float64) {
	d.network.SetParameters(parameters)
	values = d.anchorAt(parameters)
	exactLoss := d.target.Score(values).Total()
	if math.IsInf(exactLoss, 0) || exactLoss > d.startLoss {
		return values, math.Inf(1)
	}
	return values, exactLoss + d.trends.Penalty(values) + d.restraint.Penalty(d.network)
}

// anchor ties the smooth loss to the exact one at Current, and keeps that if it is the best yet. If it
// is far worse than the best, the smooth loss has misled, and Current goes halfway back.
func (d *descent) anchor() {
	for retreats := 0; ; retreats++ {
		values, objective := d.exactly(d.Current)
		if objective < d.Objective || d.Values == nil {
			d.Best, d.Values, d.Objective = slices.Clone(d.Current), values, objective
		}
		if objective <= 2*d.Objective+1 || slices.Equal(d.Current, d.Best) {
			return
		}
		far := d.Current
		if d.Current = slices.Clone(d.Best); retreats < mostRetreats {
			floats.Add(d.Current, far)
			floats.Scale(0.5, d.Current)
		}
	}
}

// objective is the smooth loss plus the penalty, and the same on every rank.
func (d *descent) objective(gradient, parameters []float64) float64 {
	d.Evaluations++
	d.network.SetParameters(parameters)
	clear(d.sums)
	value := d.smooth.Gradient(d.network, d.target, d.trends, d.sums) + d.restraint.Gradient(d.network, d.sums)
	d.World.Sum(d.sums)
	kernels.Settle(d.sums)
	d.network.Unpack(gradient, d.sums)
	return value
}

// minimise moves Current to the least objective that L-BFGS finds. It drives gonum's method itself,
// because optimize.Minimize evaluates on other goroutines, from which MPI may not be called.
func (d *descent) minimise(key random.Key) {
	origin, least, n := d.Current, math.Inf(1), len(d.Current)
	white := newWhitener(d.Pool, d.network, d.restraint.Haloes(), key)
	at, gradient := &optimize.Location{X: make([]float64, n), Gradient: make([]float64, n)}, make([]float64, n)
	evaluate := func() {
		parameters := floats.AddScaledTo(make([]float64, n), origin, firstMove, white.apply(at.X))
		if at.F = d.objective(gradient, parameters); at.F < least {
			least, d.Current = at.F, parameters
		}
		floats.ScaleTo(at.Gradient, firstMove, white.apply(gradient))
	}
	end := d.Evaluations + min(16*(1+len(d.History)), evaluationsPerStep) // the first steps go furthest from their anchors
	evaluate()
	method := &optimize.LinesearchMethod{NextDirectioner: &optimize.LBFGS{Store: evaluationsPerStep}, Linesearcher: &optimize.MoreThuente{DecreaseFactor: 1e-4}}
	// An error means that no further progress can be made from here.
	operation, err := method.Init(at)
	for ; err == nil && d.Evaluations < end && !math.IsInf(at.F, 0) && !math.IsNaN(at.F); operation, err = method.Iterate(at) {
		if operation != optimize.MajorIteration {
			evaluate()
		}
	}
}
