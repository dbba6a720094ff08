// Package ratio estimates the ratio of posterior to prior from simulations, and samples the posterior.
//
// Parameters z are on a scale on which the simulations drew them from the standard normal
// distribution N. For summaries x, a member of the ensemble has
//
//	log r(z, x) = a log L(x | z) + b log(q(z | x) / N(z)) + f(z, x).
//
// L and q are chains of densities, trained by maximum likelihood. The numbers a and b and the network f
// minimise a contrastive loss, whose false parameters are drawn from q.
package ratio

import (
	"math"
	"slices"

	"galaxynet/kernels"
)

// Simulation is one row of the tables, standardised.
type Simulation struct {
	Z, X []float32
	Fold int // member i is validated on fold i modulo Folds, and trained on the others
}

// Settings describe an estimator.
type Settings struct {
	Members, Folds, Epochs int
	Hidden                 []int
	Bounded                []bool // by parameter: whether its distribution has ends
}

// Estimator is an ensemble. Its log ratio is the mean of its members'.
type Estimator struct {
	Settings
	summaries int
	a, b      float64
	members   []member
	scratch   []*scratch // by thread
}

type member struct {
	likelihood, proposal chain
	correction           *kernels.Network
}

// pairs is a tile of parameters and summaries, in the order of each chain.
type pairs struct {
	forward  []kernels.Row // the parameters as in flatten, then the summaries
	backward []kernels.Row // the summaries, then z
}

func (e *Estimator) newPairs() pairs {
	width := len(e.Bounded) + e.summaries
	return pairs{make([]kernels.Row, width), make([]kernels.Row, width)}
}

// place puts a simulation into a lane.
func (p pairs) place(lane int, s Simulation) {
	for i, x := range s.X {
		p.backward[i][lane] = x
	}
	for i, z := range s.Z {
		p.backward[len(s.X)+i][lane] = z
	}
}

// flatten fills the forward rows from the backward ones. There a bounded parameter is uniform,
// since summaries vary more simply with it than with z.
func (e *Estimator) flatten(p pairs) {
	copy(p.forward, p.backward[e.summaries:])
	copy(p.forward[len(e.Bounded):], p.backward[:e.summaries])
	for i, bounded := range e.Bounded {
		if bounded {
			for lane, z := range &p.forward[i] {
				p.forward[i][lane] = float32(math.Sqrt(3) * math.Erf(float64(z)/math.Sqrt2))
			}
		}
	}
}

// logNormal is log N(z).
func (e *Estimator) logNormal(p pairs) (sum kernels.Row) {
	fill(&sum, -float32(len(e.Bounded))*float32(math.Log(2*math.Pi)/2))
	for i := range e.Bounded {
		for lane, z := range &p.backward[e.summaries+i] {
			sum[lane] -= z * z / 2
		}
	}
	return sum
}

// fold is some simulations, and their tiles for each chain.
type fold struct {
	simulations       []Simulation
	forward, backward []tile
}

// partition is the simulations that one member trains on, and the fold that validates it.
type partition struct{ training, validation fold }

// split gives a partition for each fold that validates any member.
func (e *Estimator) split(simulations []Simulation) (sets []partition) {
	sets = make([]partition, min(e.Members, e.Folds))
	for number := range e.Folds {
		own := slices.DeleteFunc(slices.Clone(simulations), func(s Simulation) bool { return s.Fold != number })
		var forward, backward []tile
		for part := range slices.Chunk(own, kernels.TileSize) {
			p := e.newPairs()
			for lane, s := range part {
				p.place(lane, s)
			}
			e.flatten(p)
			forward = append(forward, tile{features: p.forward, lanes: len(part)})
			backward = append(backward, tile{features: p.backward, lanes: len(part)})
		}
		for i := range sets {
			set := &sets[i].training
			if i == number {
				set = &sets[i].validation
			}
			set.simulations = append(set.simulations, own...)
			set.forward = append(set.forward, forward...)
			set.backward = append(set.backward, backward...)
		}
	}
	return sets
}
