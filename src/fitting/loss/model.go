package loss

import (
	"galaxynet/kernels"
	"galaxynet/src/fitting/shard"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/machine/device"
)

// Model gives haloes their galaxies. The loss asks nothing else of it.
type Model interface {
	// Predict fills in a tile of galaxies for each tile of a snapshot's haloes.
	Predict(s *shard.Snapshot, galaxies []kernels.Galaxies)
}

// Differentiable is a model that gradients can fit.
type Differentiable interface {
	Model
	// PullBack takes a loss's derivatives with respect to the galaxies that Predict gave, which it may
	// overwrite, and adds those with respect to its parameters to its own sums.
	PullBack(s *shard.Snapshot, galaxies, slopes []kernels.Galaxies)
}

// Labels is the model that gives each halo the galaxy that it was read with.
type Labels struct{}

// Predict copies them.
func (Labels) Predict(s *shard.Snapshot, galaxies []kernels.Galaxies) {
	for tile := range galaxies {
		galaxies[tile] = kernels.Galaxies(s.Labels.Tile(tile))
	}
}

// Network is a network on a device, as a model.
type Network struct {
	Device device.Device
	Packed *kernels.Network
	// Sums are as in kernels.Gradient. Only PullBack needs them.
	Sums []float64
}

// Predict runs the network, and holds a capped one to the ceiling.
func (n Network) Predict(s *shard.Snapshot, galaxies []kernels.Galaxies) {
	n.Device.Forward(n.Packed, device.Single, galaxies, s.Features.Rows)
	if !n.Packed.Capped {
		return
	}
	ceiling := network.Ceiling(s.Header, s.PeakMass)
	for tile := range galaxies {
		ceiling.Apply(&galaxies[tile][kernels.LogSFR], tile)
	}
}

// PullBack runs it backwards. An SFR that the ceiling has set does not depend on the network.
func (n Network) PullBack(s *shard.Snapshot, galaxies, slopes []kernels.Galaxies) {
	if n.Packed.Capped {
		ceiling := network.Ceiling(s.Header, s.PeakMass)
		for halo := range s.Haloes {
			tile, lane := halo/kernels.TileSize, halo%kernels.TileSize
			if galaxies[tile][kernels.LogSFR][lane] == ceiling.Of(halo) {
				slopes[tile][kernels.LogSFR][lane] = 0
			}
		}
	}
	n.Device.Backward(n.Packed, n.Sums, slopes, s.Features.Rows)
}

// predict gives all galaxies of a snapshot.
func predict(model Model, s *shard.Snapshot) []kernels.Galaxies {
	galaxies := make([]kernels.Galaxies, kernels.Tiles(s.Haloes))
	model.Predict(s, galaxies)
	return galaxies
}

func logMassOf(galaxies []kernels.Galaxies, halo int) *float32 {
	return &galaxies[halo/kernels.TileSize][kernels.LogMass][halo%kernels.TileSize]
}
