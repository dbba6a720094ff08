package relations

import (
	"fmt"
	"math"

	"galaxynet/kernels"
	"galaxynet/src/commands/job"
	"galaxynet/src/fitting/shard"
	"galaxynet/src/formats/figure"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/galaxies/published"
	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/machine/device"
)

// The two relations.
const (
	stellarShare = iota // m / (fb Mpeak)
	efficiency          // SFR / (fb dM/dt), of haloes at their peak
	relationCount
)

// The pictures of a set of galaxies. The first two go with the relations.
const (
	mainSequence = relationCount + iota // SFR against stellar mass
	stellarMass                         // stellar mass against peak mass
	pictureCount
)

var (
	peakMasses    = figure.Bins{Low: 9, High: 16, Count: 100}
	stellarMasses = figure.Bins{Low: 6, High: 13, Count: 100}
	rates         = figure.Bins{Low: -6.05, High: 4.05, Count: 101}
	ratios        = figure.Bins{Low: -5, High: 1, Count: 96}
)

// leastRate is the log SFR at which training, and so the pictures, put quenched galaxies.
const leastRate = -6

type logs = [][kernels.Outputs]kernels.Row

// galaxies are those of one model, or the labels, at one snapshot.
type galaxies struct {
	network  *kernels.Network // nil for the labels
	encoder  *network.Encoder // nil if it shares another's features
	features *shard.Tiles
	logs     logs // of the current block
	profiles *[relationCount]profile
	pictures *[pictureCount]*picture
}

func newGalaxies(model *network.Model, header schema.Header, drawn bool) *galaxies {
	g := &galaxies{logs: make(logs, kernels.Tiles(schema.BlockRows))}
	if model != nil {
		g.network, g.encoder, g.features = model.Pack(), model.Encoder(header), &shard.Tiles{Width: len(model.Features)}
		g.features.Resize(schema.BlockRows)
	}
	if drawn {
		g.pictures = &[pictureCount]*picture{
			newPicture(peakMasses, ratios), newPicture(peakMasses, ratios), newPicture(stellarMasses, rates), newPicture(peakMasses, stellarMasses),
		}
	}
	return g
}

func (g *galaxies) at(row, target int) float64 {
	return float64(g.logs[row/kernels.TileSize][target][row%kernels.TileSize])
}

// census streams one snapshot past all models.
type census struct {
	*job.Job
	source             *catalogue.Snapshot
	fitted             []*galaxies // the model, and then its refits
	labels, supervised *galaxies   // the second may be nil
	stated             *published.Relations
	valid              network.Range
	growth             schema.Field
	inflow             [schema.BlockRows]float64  // log of fb dM/dt; NaN for a halo that is not growing at its peak
	agreement          *[kernels.Outputs]*picture // of the supervised network with the labels
	haloes, outside    int64
}

func newCensus(j *job.Job, source *catalogue.Snapshot, model, supervised *network.Model, agreement *[kernels.Outputs]*picture) *census {
	c := &census{Job: j, source: source, valid: model.Range(source.Header), labels: newGalaxies(nil, source.Header, true), agreement: agreement}
	for i, m := range append([]*network.Model{model}, model.Members()...) {
		g := newGalaxies(m, source.Header, i == 0)
		if g.profiles = &[relationCount]profile{newProfile(), newProfile()}; i > 0 {
			g.encoder, g.features = nil, c.fitted[0].features
		}
		c.fitted = append(c.fitted, g)
	}
	if supervised != nil {
		c.supervised = newGalaxies(supervised, source.Header, true)
	}
	if source.Fields&schema.Labels != schema.Labels {
		c.stated = published.New(source.Header, source.Fields)
	}
	if c.growth = schema.HaloGrowthRate; !source.Fields.Has(c.growth) {
		c.growth = schema.HaloGrowthPeak
	}
	return c
}

// take makes no collective call.
func (c *census) take() error {
	const features = schema.Fields(1<<(schema.HaloSpin+1) - 1)
	all := append([]*galaxies{c.labels}, c.fitted...)
	if c.supervised != nil {
		all = append(all, c.supervised)
	}
	failed := make([]bool, len(all))
	return c.source.Read(c.World, c.source.Fields&(features|schema.Labels), func(block *schema.Block) error {
		if c.stated != nil {
			c.stated.Label(block)
		}
		c.haloes, c.outside = c.haloes+int64(block.Rows), c.outside+int64(c.valid.Mark(block))
		c.Pool.Ranges(block.Rows, kernels.TileSize, func(_, from, to int) {
			c.prepare(block, from, to)
			for _, g := range all {
				if g.encoder != nil {
					g.encoder.Encode(g.features.Tile(from/kernels.TileSize), 0, block, from, to)
				}
			}
		})
		for _, g := range all[1:] {
			c.Device.Forward(g.network, device.Single, g.logs[:kernels.Tiles(block.Rows)], g.features.Rows)
			if g.network.Capped {
				c.applyCeiling(g, block)
			}
		}
		c.Pool.Run(len(all), func(_, i int) { failed[i] = !c.count(all[i], block) })
		for _, failure := range failed {
			if failure {
				return fmt.Errorf("a model gives a halo of %s a galaxy that is not finite", c.source.Paths()[0])
			}
		}
		return nil
	})
}

func (c *census) applyCeiling(g *galaxies, block *schema.Block) {
	ceiling := network.Ceiling(c.source.Header, block.Values[shard.PeakMassField(c.source)][:block.Rows])
	for tile := range kernels.Tiles(block.Rows) {
		ceiling.Apply(&g.logs[tile][1], tile)
	}
}

func (c *census) prepare(block *schema.Block, from, to int) {
	has, values, labels := c.source.Fields.Has, &block.Values, &c.labels.logs[from/kernels.TileSize]
	for row := from; row < to; row++ {
		labels[0][row-from] = max(values[schema.StellarMass][row], network.LeastLog)
		labels[1][row-from] = float32(network.LogOrLeast(float64(values[schema.SFR][row])))
		// An hlist prints the scale factors and masses of now and of the peak with different digits.
		past := has(schema.ScalePeakMass) && float64(values[schema.ScalePeakMass][row]) < c.source.Scale-1e-4 ||
			has(schema.HaloMassPeak) && has(schema.HaloMass) && values[schema.HaloMass][row] < values[schema.HaloMassPeak][row]-1e-3
		if c.inflow[row] = math.NaN(); !past && has(c.growth) && values[c.growth][row] > 0 {
			c.inflow[row] = kernels.Log10(c.source.Cosmology.BaryonShare() * float64(values[c.growth][row]))
		}
	}
}

// count is false if a galaxy is not finite. The fitted model's count only within its range.
func (c *census) count(g *galaxies, block *schema.Block) (finite bool) {
	logBaryonShare, hasPeakTime := math.Log10(c.source.Cosmology.BaryonShare()), c.source.Fields.Has(schema.ScalePeakMass)
	for row, peak := range block.Values[shard.PeakMassField(c.source)][:block.Rows] {
		peakMass, mass, rate := float64(peak), g.at(row, 0), g.at(row, 1)
		if sum := mass + rate; math.IsNaN(sum - sum) {
			return false
		}
		if g.profiles != nil && block.Values[schema.InRange][row] == 0 {
			continue
		}
		if g.profiles != nil {
			for relation, ratio := range [relationCount]float64{mass - logBaryonShare - peakMass, rate - c.inflow[row]} {
				if math.IsNaN(ratio) {
					continue
				}
				if g.profiles[relation].add(peakMass, ratio); g.pictures != nil {
					g.pictures[relation].add(peakMass, ratio, mass)
				}
			}
		}
		if rate = max(rate, leastRate); g.pictures != nil {
			peakTime := 1.0
			if hasPeakTime {
				peakTime = float64(block.Values[schema.ScalePeakMass][row]) / c.source.Scale
			}
			g.pictures[mainSequence].add(mass, rate, peakTime)
			g.pictures[stellarMass].add(peakMass, mass, max(rate-mass, specificRates.Min))
		}
		if g == c.supervised {
			c.agreement[0].add(c.labels.at(row, 0), mass, 0)
			c.agreement[1].add(max(c.labels.at(row, 1), leastRate), rate, 0)
		}
	}
	return true
}
