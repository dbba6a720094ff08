package population

import (
	"math"

	"galaxynet/kernels"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/machine/device"
)

// ensemble measures how far the members of a model's ensemble disagree on each galaxy.
type ensemble struct {
	members []*kernels.Network
	logs    [][]kernels.Galaxies // by member
}

func newEnsemble(model *network.Model) *ensemble {
	e := new(ensemble)
	for _, member := range model.Members() {
		e.members = append(e.members, member.Pack())
		e.logs = append(e.logs, make([]kernels.Galaxies, kernels.Tiles(schema.BlockRows)))
	}
	return e
}

// measure fills in the standard deviations of log mass and log SFR. No observation tells apart rates
// below the least sSFR of the loss, so they count as that.
func (e *ensemble) measure(d device.Device, block *schema.Block, features []kernels.Row, ceiling kernels.Ceiling) {
	for i, member := range e.members {
		d.Forward(member, device.Single, e.logs[i][:kernels.Tiles(block.Rows)], features)
	}
	d.Pool().Ranges(block.Rows, kernels.TileSize, func(_, from, to int) {
		var sums, squares [kernels.Outputs][kernels.TileSize]float64
		for k, member := range e.logs {
			logs := &member[from/kernels.TileSize]
			if e.members[k].Capped {
				ceiling.Apply(&logs[kernels.LogSFR], from/kernels.TileSize)
			}
			for i, logMass := range &logs[kernels.LogMass] {
				mass, sfr := float64(logMass), float64(max(logs[kernels.LogSFR][i], logMass+kernels.LeastLogSSFR))
				sums[kernels.LogMass][i] += mass
				squares[kernels.LogMass][i] += mass * mass
				sums[kernels.LogSFR][i] += sfr
				squares[kernels.LogSFR][i] += sfr * sfr
			}
		}
		n := float64(len(e.members))
		for output, field := range []schema.Field{schema.StellarMassSpread, schema.SFRSpread} {
			for i, sum := range sums[output][:to-from] {
				block.Values[field][from+i] = float32(math.Sqrt(max(0, squares[output][i]-sum*sum/n) / (n - 1)))
			}
		}
	})
}
