package loss

import (
	"math"
	"slices"

	obs "galaxynet/src/fitting/observations"
	"galaxynet/src/formats/params"
	"galaxynet/src/machine/device"
)

// Sample is the galaxies in a range of observed log mass, whose wp is measured out to PiMax.
type Sample struct{ MassLow, MassHigh, PiMax float64 }

// Holds reports whether a galaxy belongs to the sample.
func (s Sample) Holds(observedLogMass float32) bool {
	return device.Sample{Low: s.MassLow, High: s.MassHigh}.Holds(observedLogMass)
}

// measuredSamples leaves those without a cell empty.
func (c *Cells) measuredSamples() []device.Sample {
	beyondAllGalaxies := device.Sample{Low: 99}
	samples := slices.Repeat([]device.Sample{beyondAllGalaxies}, len(c.samples))
	for _, cell := range c.List {
		if cell.axis() == obs.ByRadius {
			samples[cell.sample] = device.Sample{Low: c.samples[cell.sample].MassLow, High: c.samples[cell.sample].MassHigh}
		}
	}
	return samples
}

// RadialEdges are the edges of the bins in rp. There is always the first.
func RadialEdges(keys params.Loss, boxSize float64) []float64 {
	edges := []float64{keys.WPRMin}
	for {
		edge := keys.WPRMin * math.Pow(10, float64(len(edges))*keys.WPDeltaLogR)
		if round9(edge) > min(keys.WPRMax, boxSize/3) {
			return edges
		}
		edges = append(edges, edge)
	}
}

func (c *Cells) binClustering(blocks []obs.Block, redshifts []float64, boxSize float64) {
	edges := RadialEdges(c.keys, boxSize)
	groups := map[cellKey][]obs.Point{}
	var firsts []obs.Block // by sample
	for _, b := range blocks {
		sample := slices.IndexFunc(firsts, func(first obs.Block) bool { return first.SameSample(&b) })
		if sample < 0 {
			sample = len(firsts)
			firsts = append(firsts, b)
			c.samples = append(c.samples, Sample{b.MassLow, b.MassHigh, b.PiMax})
		}
		for _, p := range b.Points {
			bin := slices.IndexFunc(edges, func(edge float64) bool { return round9(p.Radius) < round9(edge) }) - 1
			if bin < 0 || c.wpSnapshot < 0 || p.Weight == 0 || round9(c.samples[sample].MassLow) < c.keys.WPMstarMin {
				c.Unused++
				continue
			}
			key := cellKey{obs.WP, c.wpSnapshot, sample, bin}
			groups[key] = append(groups[key], p)
		}
	}
	cells := c.addCells(groups, redshifts)
	for i := range cells {
		cell, sample := &cells[i], c.samples[cells[i].sample]
		cell.LogMass = round9((sample.MassLow + sample.MassHigh) / 2)
		cell.Radius = math.Sqrt(edges[cell.bin] * edges[cell.bin+1])
		cell.Sigma = math.Hypot(cell.Sigma, c.keys.GlobalSigmaWP*cell.Observed)
	}
}
