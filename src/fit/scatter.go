package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"galaxynet/kernels"
	"galaxynet/src/draw"
	"galaxynet/src/network"
	"galaxynet/src/shard"
)

// probesPerBin is the thinning of the haloes on which the particles' distance is measured.
const probesPerBin = 8

// scatter returns the swarm's first positions: the model, and others in random directions from it.
func scatter(model *network.Model, probes []*shard.Snapshot, particles int, spread float64, key draw.Key) [][]float64 {
	packed, workspace := model.Pack(), kernels.NewWorkspace(model.Shape)
	galaxies := func(parameters []float64) (logs []float64) {
		packed.SetParameters(parameters)
		for _, s := range probes {
			for tile := range s.Features.Len() {
				outputs := packed.Forward(workspace, s.Features.Tile(tile), nil)
				for i := range min(kernels.TileSize, s.Haloes-tile*kernels.TileSize) {
					logs = append(logs, float64(outputs[0][i]))
				}
			}
		}
		return logs
	}
	start := galaxies(model.Parameters)
	positions := [][]float64{slices.Clone(model.Parameters)}
	const trial = 1e-4
	for particle := 1; particle < particles; particle++ {
		random := key.Stream(int64(particle))
		direction := make([]float64, len(model.Parameters))
		for i, w := range model.Parameters {
			direction[i] = random.NormFloat64() * math.Abs(w)
		}
		position := floats.AddScaledTo(make([]float64, len(direction)), model.Parameters, trial, direction)
		shift := floats.Distance(galaxies(position), start, 2) / math.Sqrt(float64(len(start)))
		positions = append(positions, floats.AddScaledTo(position, model.Parameters, trial*spread/shift, direction))
	}
	return positions
}
