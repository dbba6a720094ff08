package optimiser

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"galaxynet/kernels"
	"galaxynet/src/fitting/shard"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/numerics/random"
)

// probesPerBin is the thinning of the haloes on which distances between networks are measured.
const probesPerBin = 8

// probe measures what a small change of the parameters does to the galaxies.
type probe struct {
	model     *network.Model
	haloes    []*shard.Snapshot
	network   *kernels.Network
	workspace *kernels.Workspace
}

// galaxies lists log mass and half the log sSFR of every halo, a trial step along a direction.
func (p probe) galaxies(direction []float64, step float64) (logs []float64) {
	p.network.SetParameters(floats.AddScaledTo(make([]float64, len(direction)), p.model.Parameters, step, direction))
	for _, s := range p.haloes {
		for tile := range s.Features.Len() {
			outputs := p.network.Forward(p.workspace, s.Features.Tile(tile), nil)
			for i, logMass := range outputs[kernels.LogMass][:min(kernels.TileSize, s.Haloes-tile*kernels.TileSize)] {
				logs = append(logs, float64(logMass), float64(max(outputs[kernels.LogSFR][i]-logMass, kernels.LeastLogSSFR))/2)
			}
		}
	}
	return logs
}

// scatter returns the swarm's first positions: the model, and others whose galaxies lie spread dex
// from its own.
//
// A swarm never leaves the space that these span, and random changes of the weights all move the
// galaxies in much the same few ways. So the directions are made orthogonal in their effect on the
// galaxies, in groups. The first group changes only the last layer, which acts almost linearly
// and so bears long steps; the others also change every other weight, in proportion to its size.
func scatter(model *network.Model, haloes []*shard.Snapshot, particles int, spread float64, key random.Key) [][]float64 {
	const trial = 1e-3
	p := probe{model, haloes, model.Pack(), kernels.NewWorkspace(model.Shape)}
	last := model.Shape.Layers()[len(model.Shape.Hidden)]
	lastLayer := (last.Inputs + 1) * last.Nodes
	start := p.galaxies(model.Parameters, 0)
	positions := [][]float64{slices.Clone(model.Parameters)}
	var directions, effects [][]float64 // of this group; each effect has length 1
	for particle := range particles - 1 {
		// Of the last layer's freedom, a quarter does too little to be worth a particle.
		groupSize := max(1, lastLayer*3/4)
		if particle%groupSize == 0 {
			directions, effects = nil, nil
		}
		stream := key.Stream(int64(particle))
		direction := make([]float64, len(model.Parameters))
		for i, weight := range model.Parameters {
			if i >= len(direction)-lastLayer {
				direction[i] = stream.NormFloat64()
			} else if particle >= groupSize {
				direction[i] = math.Abs(weight) * stream.NormFloat64()
			}
		}
		effect := p.galaxies(direction, trial)
		floats.Sub(effect, start)
		whole := floats.Norm(effect, 2)
		for k, earlier := range effects {
			// Too few haloes or features leave no new direction, and what remains would be rounding.
			if overlap := floats.Dot(effect, earlier); math.Pow(floats.Norm(effect, 2), 2)-overlap*overlap > 1e-4*whole*whole {
				floats.AddScaled(effect, -overlap, earlier)
				floats.AddScaled(direction, -overlap, directions[k])
			}
		}
		position := slices.Clone(model.Parameters)
		if length := floats.Norm(effect, 2); length > 0 {
			floats.Scale(1/length, effect)
			floats.Scale(1/length, direction)
			directions = append(directions, direction)
			effects = append(effects, effect)
			floats.AddScaled(position, trial*spread*math.Sqrt(float64(len(start)/2)), direction)
		}
		positions = append(positions, position)
	}
	return positions
}
