package census

import (
	"fmt"
	"math"
	"slices"

	"galaxynet/kernels"
	"galaxynet/src/fitting/shard"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/galaxies/published"
	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/machine/device"
)

// galaxies are those of one model, or the labels, at one snapshot. What is not measured of them is nil.
type galaxies struct {
	network  *kernels.Network // nil for the labels
	encoder  *network.Encoder // nil if it shares another's features
	features *shard.Tiles
	logs     [][kernels.Outputs]kernels.Row // of the current block

	profiles *[Relations]profile
	ratios   *[Relations]*picture // with the mean log stellar mass
	pictures *[Pictures]*picture
}

// newGalaxies are the labels if there is no model.
func newGalaxies(model *network.Model, header schema.Header) *galaxies {
	g := &galaxies{logs: make([][kernels.Outputs]kernels.Row, kernels.Tiles(schema.BlockRows))}
	if model != nil {
		g.network = model.Pack()
		g.encoder = model.Encoder(header)
		g.features = &shard.Tiles{Width: len(model.Features)}
		g.features.Resize(schema.BlockRows)
	}
	return g
}

func (g *galaxies) withPictures() *galaxies {
	g.pictures = &[Pictures]*picture{MainSequence: newPicture(stellarMasses, rates), StellarMass: newPicture(peakMasses, stellarMasses)}
	return g
}

func (g *galaxies) withProfiles() *galaxies {
	g.profiles = &[Relations]profile{newProfile(), newProfile()}
	return g
}

func (g *galaxies) at(row, output int) float64 {
	return float64(g.logs[row/kernels.TileSize][output][row%kernels.TileSize])
}

// pass streams one snapshot past all models.
type pass struct {
	*Census
	source          *catalogue.Snapshot
	fitted          []*galaxies // the model, and then its refits
	labels          *galaxies
	ofSupervised    *galaxies            // may be nil
	published       *published.Relations // nil if the haloes have labels
	valid           network.Range
	growth          schema.Field
	inflow          [schema.BlockRows]float64 // log of fb dM/dt; NaN for a halo that is not growing at its peak
	haloes, outside int64
}

func (c *Census) newPass(source *catalogue.Snapshot) *pass {
	header := source.Header
	p := &pass{Census: c, source: source, valid: c.model.Range(header), labels: newGalaxies(nil, header).withPictures()}
	main := newGalaxies(c.model, header).withProfiles().withPictures()
	main.ratios = &[Relations]*picture{newPicture(peakMasses, ratios), newPicture(peakMasses, ratios)}
	p.fitted = []*galaxies{main}
	for _, member := range c.model.Members() {
		refit := newGalaxies(member, header).withProfiles()
		refit.encoder = nil
		refit.features = main.features
		p.fitted = append(p.fitted, refit)
	}
	if c.supervised != nil {
		p.ofSupervised = newGalaxies(c.supervised, header).withPictures()
	}
	if source.Fields&schema.Labels != schema.Labels {
		p.published = published.New(header, source.Fields)
	}
	p.growth = schema.HaloGrowthRate
	if !source.Fields.Has(p.growth) {
		p.growth = schema.HaloGrowthPeak
	}
	return p
}

// read makes no collective call.
func (p *pass) read() error {
	const features = schema.Fields(1<<(schema.HaloSpin+1) - 1) // all fields up to the spin
	models := slices.Clone(p.fitted)
	if p.ofSupervised != nil {
		models = append(models, p.ofSupervised)
	}
	all := append([]*galaxies{p.labels}, models...)
	finite := make([]bool, len(all))
	pool := p.device.Pool()
	return p.source.Read(p.world, p.source.Fields&(features|schema.Labels), func(block *schema.Block) error {
		if p.published != nil {
			p.published.Label(block)
		}
		p.haloes += int64(block.Rows)
		p.outside += int64(p.valid.Mark(block))
		pool.Ranges(block.Rows, kernels.TileSize, func(_, from, to int) {
			p.prepare(block, from, to)
			for _, g := range models {
				if g.encoder != nil {
					g.encoder.Encode(g.features.Tile(from/kernels.TileSize), 0, block, from, to)
				}
			}
		})
		for _, g := range models {
			p.predict(g, block)
		}
		pool.Run(len(all), func(_, i int) { finite[i] = p.count(all[i], block) })
		if slices.Contains(finite, false) {
			return fmt.Errorf("a model gives a halo of %s a galaxy that is not finite", p.source.Paths()[0])
		}
		return nil
	})
}

func (p *pass) predict(g *galaxies, block *schema.Block) {
	p.device.Forward(g.network, device.Single, g.logs[:kernels.Tiles(block.Rows)], g.features.Rows)
	if !g.network.Capped {
		return
	}
	ceiling := network.Ceiling(p.source.Header, block.Values[shard.PeakMassField(p.source)][:block.Rows])
	for tile := range kernels.Tiles(block.Rows) {
		ceiling.Apply(&g.logs[tile][sfrOutput], tile)
	}
}

// prepare fills in the labels and the inflow of one tile.
func (p *pass) prepare(block *schema.Block, from, to int) {
	// An hlist prints the scale factors and masses of now and of the peak with different digits.
	const scaleRounding, massRounding = 1e-4, 1e-3
	has := p.source.Fields.Has
	values := &block.Values
	labels := &p.labels.logs[from/kernels.TileSize]
	for row := from; row < to; row++ {
		labels[massOutput][row-from] = max(values[schema.StellarMass][row], network.LeastLog)
		labels[sfrOutput][row-from] = float32(network.LogOrLeast(float64(values[schema.SFR][row])))
		peakedEarlier := has(schema.ScalePeakMass) && float64(values[schema.ScalePeakMass][row]) < p.source.Scale-scaleRounding
		belowPeak := has(schema.HaloMassPeak) && has(schema.HaloMass) &&
			values[schema.HaloMass][row] < values[schema.HaloMassPeak][row]-massRounding
		p.inflow[row] = math.NaN()
		if !peakedEarlier && !belowPeak && has(p.growth) && values[p.growth][row] > 0 {
			p.inflow[row] = kernels.Log10(p.source.Cosmology.BaryonShare() * float64(values[p.growth][row]))
		}
	}
}

// count is false if a galaxy is not finite. The fitted model's count only within its range.
func (p *pass) count(g *galaxies, block *schema.Block) (finite bool) {
	logBaryonShare := math.Log10(p.source.Cosmology.BaryonShare())
	hasPeakTime := p.source.Fields.Has(schema.ScalePeakMass)
	for row, peak := range block.Values[shard.PeakMassField(p.source)][:block.Rows] {
		peakMass := float64(peak)
		mass, rate := g.at(row, massOutput), g.at(row, sfrOutput)
		if sum := mass + rate; math.IsNaN(sum) || math.IsInf(sum, 0) {
			return false
		}
		if g.profiles != nil {
			if block.Values[schema.InRange][row] == 0 {
				continue
			}
			g.addRatio(StellarShare, peakMass, mass-logBaryonShare-peakMass, mass)
			g.addRatio(Efficiency, peakMass, rate-p.inflow[row], mass)
		}
		rate = max(rate, leastLogSFR)
		if g.pictures != nil {
			peakTime := 1.0
			if hasPeakTime {
				peakTime = float64(block.Values[schema.ScalePeakMass][row]) / p.source.Scale
			}
			g.pictures[MainSequence].add(mass, rate, peakTime)
			g.pictures[StellarMass].add(peakMass, mass, max(rate-mass, LeastLogSSFR))
		}
		if g == p.ofSupervised {
			p.agreement[massOutput].add(p.labels.at(row, massOutput), mass, 0)
			p.agreement[sfrOutput].add(max(p.labels.at(row, sfrOutput), leastLogSFR), rate, 0)
		}
	}
	return true
}

// addRatio takes logs, and passes over a ratio that is NaN.
func (g *galaxies) addRatio(relation int, peakMass, ratio, stellarMass float64) {
	if math.IsNaN(ratio) {
		return
	}
	g.profiles[relation].add(peakMass, ratio)
	if g.ratios != nil {
		g.ratios[relation].add(peakMass, ratio, stellarMass)
	}
}
