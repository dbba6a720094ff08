package correlation

import (
	"slices"

	"galaxynet/src/clustering/pairs"
	"galaxynet/src/clustering/regions"
	"galaxynet/src/haloes/schema"
)

// The values of ClusterStatistics.
const (
	xiR = "xi_r"
	xiS = "xi_s"
	wp  = "wp"
)

// statistic is one way to count pairs, and what follows from the counts.
type statistic struct {
	name          string
	fields        schema.Fields // that it needs beside positions and stellar masses
	redshiftSpace bool
	populations   []population
	bins          func(*separations) *pairs.Bins
	addRows       func(*measurement, *regions.Estimate)
}

// statistics are measured in this order.
var statistics = []statistic{
	{
		name: xiR, populations: []population{all},
		bins: func(s *separations) *pairs.Bins { return s.shells }, addRows: (*measurement).addRealSpace,
	},
	{
		name: xiS, populations: []population{all}, redshiftSpace: true, fields: schema.VZ.Set(),
		bins: func(s *separations) *pairs.Bins { return s.wedges }, addRows: (*measurement).addRedshiftSpace,
	},
	{
		name: wp, populations: []population{all, active, passive}, redshiftSpace: true, fields: schema.VZ.Set() | schema.SFR.Set(),
		bins: func(s *separations) *pairs.Bins { return s.rings }, addRows: (*measurement).addProjected,
	},
}

// measurement is the rows of one sample.
type measurement struct {
	table
	*Measurer
	growth float64 // of linear perturbations, relative to today
}

// addRealSpace adds xi(r), the matter's, and the bias between them.
func (m *measurement) addRealSpace(e *regions.Estimate) {
	edges := m.shells.Edges
	m.addFunction(xiR, edges, e, func(xi []float64, bin int) float64 { return xi[bin] })
	for bin, xi := range m.linear {
		m.add("xi_matter", edges[bin], edges[bin+1], m.growth*m.growth*xi, 0)
	}
	m.derive(Bias, biasLow, biasHigh, e, func(xi []float64) float64 { return bias(edges, xi, m.inBox) / m.growth })
	m.addScales("_r", edges, e, func(xi []float64) []float64 { return xi })
}

// addRedshiftSpace adds the monopole of xi(s, mu), and those higher multipoles that the bins of mu resolve.
func (m *measurement) addRedshiftSpace(e *regions.Estimate) {
	const muBinsPerMultipole = 5
	edges := m.shells.Edges
	muBins := m.keys.MuBins
	names := []string{xiS, "xi_s2", "xi_s4"}
	for i, name := range names[:min(len(names), 1+muBins/muBinsPerMultipole)] {
		m.addFunction(name, edges, e, func(xi []float64, bin int) float64 { return multipole(2*i, xi[bin*muBins:][:muBins]) })
	}
	m.addScales("_s", edges, e, func(xi []float64) (monopole []float64) {
		for wedges := range slices.Chunk(xi, muBins) {
			monopole = append(monopole, multipole(0, wedges))
		}
		return monopole
	})
}

// addProjected adds wp = 2 PiMax xi, where xi is the mean within PiMax along the line of sight.
func (m *measurement) addProjected(e *regions.Estimate) {
	m.addFunction(wp, m.rings.Edges, e, func(xi []float64, bin int) float64 { return 2 * m.rings.PiMax * xi[bin] })
}
