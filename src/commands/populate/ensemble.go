package populate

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
	logs    [][][kernels.Outputs]kernels.Row // by member
}

func newEnsemble(model *network.Model) *ensemble {
	e := new(ensemble)
	for _, member := range model.Members() {
		e.members, e.logs = append(e.members, member.Pack()), append(e.logs, make([][kernels.Outputs]kernels.Row, kernels.Tiles(schema.BlockRows)))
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
				ceiling.Apply(&logs[1], from/kernels.TileSize)
			}
			for i, logMass := range &logs[0] {
				mass, sfr := float64(logMass), float64(max(logs[1][i], logMass+kernels.LeastLogSSFR))
				sums[0][i], squares[0][i], sums[1][i], squares[1][i] = sums[0][i]+mass, squares[0][i]+mass*mass, sums[1][i]+sfr, squares[1][i]+sfr*sfr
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
