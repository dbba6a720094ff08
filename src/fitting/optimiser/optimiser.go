// Package optimiser fits a network to the observations: once, in the folds of a cross-validation, and for an ensemble.
package optimiser

import (
	"slices"

	"galaxynet/src/fitting/loss"
	"galaxynet/src/fitting/shard"
	"galaxynet/src/formats/params"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/machine/device"
	"galaxynet/src/machine/mpi"
	"galaxynet/src/numerics/adam"
	"galaxynet/src/numerics/random"
)

// Optimiser lowers the loss. Every rank calls its methods.
type Optimiser interface {
	// Exact is the evaluator of the losses that it reports.
	Exact() *loss.Evaluator
	// Steps is the most that a task takes.
	Steps() int
	// Probes are a few haloes, on which distances between networks are measured.
	Probes() []*shard.Snapshot
	// Run goes on with a task from its own part of the state, and calls stepped after each step.
	Run(t Task, state *State, stepped func(step int, status string) error) (Outcome, error)
}

// optimisers has a line for each value of the key Optimiser.
var optimisers = map[string]func(*Problem) Optimiser{
	"gradient": newGradient,
	"swarm":    newSwarm,
}

// Problem is all that a fit is given.
type Problem struct {
	World     mpi.Comm
	Device    device.Device
	Keys      params.Optimisation
	Scatter   params.Scatter
	Seed      int64
	Snapshots []*shard.Snapshot // loaded for sampling
	Cells     *loss.Cells
	Start     *network.Model
}

// Task is one fit: the one that was asked for, a fold of its cross-validation, or a member of its ensemble.
type Task struct {
	target    loss.Target
	from      []float64 // the parameters to start at
	strength  float64   // of the prior
	perturbed bool      // the prior's centre is drawn at random
	key       random.Key
}

// What a task draws at random. Each has a key of its own.
const (
	drawParticles = iota
	drawMoves
	drawPrior
	drawSketch
	drawObservations
	drawStart
)

// Outcome is the end of a task.
type Outcome struct {
	Best        []float64 // parameters
	Values      []float64 // the exact model value of each cell
	Evaluations int
	History     []Point // after each step
}

// Point is the least loss after so many evaluations.
type Point struct {
	Evaluations int
	Loss        float64
}

// State is what a checkpoint of a fit holds. Stored ones are read by the names of these fields, and of theirs.
type State struct {
	Training adam.State // of the starting model
	Finished []Outcome
	// The task in hand, by optimiser.
	Search  SwarmState
	Descent GradientState
}

// StepsDone counts a finished task as perTask.
func (s *State) StepsDone(perTask int) int {
	return len(s.Finished)*perTask + len(s.Search.History) + len(s.Descent.History)
}

func (p *Problem) newEvaluator() *loss.Evaluator {
	return loss.NewEvaluator(p.World, p.Device, p.Cells, p.Snapshots, p.Scatter, p.Seed)
}

func (p *Problem) thin(keep int) (thinned []*shard.Snapshot) {
	for _, snapshot := range p.Snapshots {
		thinned = append(thinned, snapshot.Thin(p.World, keep, p.Seed))
	}
	return thinned
}

// network is the starting model with other parameters.
func (p *Problem) network(parameters []float64) loss.Network {
	packed := p.Start.Pack()
	packed.SetParameters(parameters)
	return loss.Network{Device: p.Device, Packed: packed}
}

// anchor is the parameters at which a surrogate of the loss is exact.
type anchor struct {
	tie                func(parameters []float64) (values []float64)
	parameters, values []float64
}

// moveTo returns exact model values, and ties the surrogate to them if they are finite.
func (a *anchor) moveTo(parameters []float64) []float64 {
	if slices.Equal(parameters, a.parameters) {
		return a.values
	}
	values := a.tie(parameters)
	if !loss.Failed(values) {
		a.parameters = slices.Clone(parameters)
		a.values = values
	}
	return values
}
