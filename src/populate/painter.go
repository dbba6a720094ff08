package populate

import (
	"fmt"
	"math"

	"galaxynet/kernels"
	"galaxynet/src/catalogue"
	"galaxynet/src/device"
	"galaxynet/src/job"
	"galaxynet/src/loss"
	"galaxynet/src/network"
	"galaxynet/src/shard"
)

// painter adds the galaxies to the blocks of one snapshot.
type painter struct {
	*job.Job
	source   *catalogue.Snapshot
	network  *kernels.Network
	ensemble *ensemble // nil if no spread is written
	encoder  *network.Encoder
	valid    network.Range
	errors   loss.Errors
	features shard.Tiles
	logs     [][kernels.Outputs]kernels.Row
	kept     []int
	masses   massCensus
	observe  bool
	read     catalogue.Fields

	haloes, outOfRange, orphans int64
}

func newPainter(j *job.Job, model *network.Model, source *catalogue.Snapshot, read, written catalogue.Fields) *painter {
	p := &painter{
		masses: newMassCensus(), read: read, observe: written.Has(catalogue.StellarMassObs) || written.Has(catalogue.SFRObs),
		Job: j, source: source, network: model.Pack(), encoder: model.Encoder(source.Header),
		valid: model.Range(source.Header), errors: loss.NewErrors(source.Header, j.Scatter, j.Seed),
	}
	p.features.Width, p.logs = len(model.Features), make([][kernels.Outputs]kernels.Row, kernels.Tiles(catalogue.BlockRows))
	p.features.Resize(catalogue.BlockRows)
	if written&catalogue.Spreads != 0 {
		p.ensemble = newEnsemble(model)
	}
	return p
}

func (p *painter) paint(block *catalogue.Block) error {
	mass, sfr := &block.Values[catalogue.StellarMass], &block.Values[catalogue.SFR]
	p.Pool.Ranges(block.Rows, kernels.TileSize, func(_, from, to int) { p.encoder.Encode(p.features.Tile(from/kernels.TileSize), 0, block, from, to) })
	p.Device.Forward(p.network, device.Single, p.logs[:kernels.Tiles(block.Rows)], p.features.Rows)
	p.Pool.Ranges(block.Rows, kernels.TileSize, func(_, from, to int) {
		logs := &p.logs[from/kernels.TileSize]
		for row := from; row < to; row++ {
			mass[row], sfr[row] = logs[0][row-from], float32(kernels.Exp(math.Ln10*float64(logs[1][row-from])))
		}
		if p.observe {
			p.errors.Observe(block, from, to)
		}
	})
	if p.ensemble != nil {
		p.ensemble.measure(p.Device, block, p.features.Rows)
	}
	p.kept = p.kept[:0]
	for row := range block.Rows {
		if sum := mass[row] + sfr[row] + block.Values[catalogue.SFRObs][row] + block.Values[catalogue.SFRSpread][row]; sum-sum != 0 {
			return fmt.Errorf("%s gives halo %d of %s a galaxy that is not finite", p.ModelFile, block.HaloID[row], p.source.Paths()[0])
		}
		if !(float64(mass[row]) < p.OutputMassThreshold) { // which is NaN if there is none
			p.kept = append(p.kept, row)
		}
	}
	p.haloes += int64(block.Rows)
	p.outOfRange += int64(p.valid.Mark(block))
	p.masses.add(block, shard.PeakMassField(p.source))
	p.orphans += int64(block.Orphans())
	if len(p.kept) < block.Rows {
		block.Keep(p.kept, p.read|catalogue.GalaxyFields|catalogue.Spreads)
	}
	return nil
}
