package shard

import (
	"math"

	"galaxynet/kernels"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/machine/device"
)

// Predictor gives the haloes of one snapshot a model's galaxies, a block at a time.
type Predictor struct {
	// Features are those of the last block.
	Features Tiles

	device   device.Device
	network  *kernels.Network
	encoder  *network.Encoder
	peakMass schema.Field
	ceiling  kernels.Ceiling
	logs     []kernels.Galaxies
}

// NewPredictor prepares a model for a snapshot.
func NewPredictor(d device.Device, model *network.Model, source *catalogue.Snapshot) *Predictor {
	p := &Predictor{
		Features: Tiles{Width: len(model.Features)}, device: d, network: model.Pack(), encoder: model.Encoder(source.Header),
		peakMass: PeakMassField(source), ceiling: network.Ceiling(source.Header, nil),
		logs: make([]kernels.Galaxies, kernels.Tiles(schema.BlockRows)),
	}
	p.Features.Resize(schema.BlockRows)
	return p
}

// Ceiling is that of a block's haloes.
func (p *Predictor) Ceiling(block *schema.Block) kernels.Ceiling {
	return kernels.Ceiling{PeakMasses: block.Values[p.peakMass][:block.Rows], LogRate: p.ceiling.LogRate}
}

// Predict fills in the stellar masses and SFRs. The block must hold the PeakMassField beside the features.
func (p *Predictor) Predict(block *schema.Block) {
	pool, mass, sfr := p.device.Pool(), &block.Values[schema.StellarMass], &block.Values[schema.SFR]
	pool.Ranges(block.Rows, kernels.TileSize, func(_, from, to int) {
		p.encoder.Encode(p.Features.Tile(from/kernels.TileSize), 0, block, from, to)
	})
	p.device.Forward(p.network, device.Single, p.logs[:kernels.Tiles(block.Rows)], p.Features.Rows)
	pool.Ranges(block.Rows, kernels.TileSize, func(_, from, to int) {
		logs := &p.logs[from/kernels.TileSize]
		if p.network.Capped {
			p.Ceiling(block).Apply(&logs[kernels.LogSFR], from/kernels.TileSize)
		}
		for row := from; row < to; row++ {
			mass[row] = logs[kernels.LogMass][row-from]
			sfr[row] = float32(kernels.Exp(math.Ln10 * float64(logs[kernels.LogSFR][row-from])))
		}
	})
}

// Logs are the log stellar mass and log SFR in a row of the last block.
func (p *Predictor) Logs(row int) (logMass, logSFR float32) {
	logs := &p.logs[row/kernels.TileSize]
	return logs[kernels.LogMass][row%kernels.TileSize], logs[kernels.LogSFR][row%kernels.TileSize]
}
