package shard

import (
	"math"

	"galaxynet/kernels"
	"galaxynet/src/catalogue"
	"galaxynet/src/device"
	"galaxynet/src/network"
)

// Painter gives the haloes of one snapshot a model's galaxies, a block at a time.
type Painter struct {
	// Features are those of the last block.
	Features Tiles

	device  device.Device
	network *kernels.Network
	encoder *network.Encoder
	logs    [][kernels.Outputs]kernels.Row
}

// NewPainter prepares a model for a snapshot.
func NewPainter(d device.Device, model *network.Model, header catalogue.Header) *Painter {
	p := &Painter{
		Features: Tiles{Width: len(model.Features)}, device: d, network: model.Pack(), encoder: model.Encoder(header),
		logs: make([][kernels.Outputs]kernels.Row, kernels.Tiles(catalogue.BlockRows)),
	}
	p.Features.Resize(catalogue.BlockRows)
	return p
}

// Paint fills in the stellar masses and SFRs.
func (p *Painter) Paint(block *catalogue.Block) {
	pool, mass, sfr := p.device.Pool(), &block.Values[catalogue.StellarMass], &block.Values[catalogue.SFR]
	pool.Ranges(block.Rows, kernels.TileSize, func(_, from, to int) { p.encoder.Encode(p.Features.Tile(from/kernels.TileSize), 0, block, from, to) })
	p.device.Forward(p.network, device.Single, p.logs[:kernels.Tiles(block.Rows)], p.Features.Rows)
	pool.Ranges(block.Rows, kernels.TileSize, func(_, from, to int) {
		logs := &p.logs[from/kernels.TileSize]
		for row := from; row < to; row++ {
			mass[row], sfr[row] = logs[0][row-from], float32(kernels.Exp(math.Ln10*float64(logs[1][row-from])))
		}
	})
}
