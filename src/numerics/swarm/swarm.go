// Package swarm is the particle swarm of the GalaxyNet paper (Moster et al. 2021, Table 4).
package swarm

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"galaxynet/src/numerics/random"
)

// The paper's hyperparameters.
const (
	cognitive    = 0.9 // c1
	social       = 0.9 // c2
	firstInertia = 0.9 // w_max
	lastInertia  = 0.5 // w_min
	firstStride  = 0.5 // f_vel
)

// Swarm is the particles' state, as checkpoints hold it. Its caller evaluates Positions, then calls Record and Move.
type Swarm struct {
	Positions     [][]float64
	BestPositions [][]float64 // of each particle
	BestLosses    []float64

	Velocities           [][]float64
	Step, Steps          int
	MeanLoss, MeanChange float64
	Key                  random.Key
}

// New starts two or more particles, for a search of the given number of steps.
func New(positions [][]float64, steps int, key random.Key) *Swarm {
	s := &Swarm{Positions: positions, Steps: steps, MeanLoss: math.Inf(1), Key: key}
	stream := key.Stream(-1)
	for i, x := range positions {
		other := positions[(i+1+stream.IntN(len(positions)-1))%len(positions)]
		// Table 4 prints x_i - x_j, but its text has each particle set off towards the other.
		velocity := floats.SubTo(make([]float64, len(x)), other, x)
		floats.Scale(firstStride, velocity)
		s.Velocities, s.BestPositions = append(s.Velocities, velocity), append(s.BestPositions, slices.Clone(x))
		s.BestLosses = append(s.BestLosses, math.Inf(1))
	}
	return s
}

// Record takes the losses at the present positions.
func (s *Swarm) Record(losses []float64) {
	for i, loss := range losses {
		if loss < s.BestLosses[i] {
			s.BestLosses[i] = loss
			copy(s.BestPositions[i], s.Positions[i])
		}
	}
	mean := stat.Mean(losses, nil)
	s.MeanChange, s.MeanLoss = math.Abs(mean-s.MeanLoss), mean
}

// Settled reports whether the mean loss changed by less than the tolerance in the last step, which
// is the paper's test. A swarm that is still spread out can meet it by chance, so the mean must
// also have come near the best.
func (s *Swarm) Settled(tolerance float64) bool {
	_, least := s.Best()
	return s.MeanChange < tolerance && s.MeanLoss-least < 20*tolerance
}

// Best is the best position so far, and its loss.
func (s *Swarm) Best() ([]float64, float64) {
	i := floats.MinIdx(s.BestLosses)
	return s.BestPositions[i], s.BestLosses[i]
}

// Move takes one step.
func (s *Swarm) Move() {
	inertia := firstInertia - (firstInertia-lastInertia)*float64(s.Step)/float64(s.Steps)
	best, _ := s.Best()
	stream := s.Key.Stream(int64(s.Step))
	for i, x := range s.Positions {
		toOwn, toBest := cognitive*stream.Float64(), social*stream.Float64()
		own, v := s.BestPositions[i], s.Velocities[i]
		for k := range x {
			v[k] = inertia*v[k] + toOwn*(own[k]-x[k]) + toBest*(best[k]-x[k])
			x[k] += v[k]
		}
	}
	s.Step++
}
