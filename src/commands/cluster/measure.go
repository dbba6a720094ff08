package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"galaxynet/src/clustering/pairs"
	"galaxynet/src/clustering/regions"
	"galaxynet/src/commands/job"
	"galaxynet/src/formats/textfile"
	"galaxynet/src/haloes/cosmology"
	"galaxynet/src/haloes/schema"
)

// The values of ClusterStatistics.
const (
	xiR = "xi_r"
	xiS = "xi_s"
	wp  = "wp"
)

func wants(j *job.Job, statistic string) bool {
	return slices.Contains(textfile.Fields(strings.ToLower(j.ClusterStatistics)), statistic)
}

// The separations over which the bias is averaged.
const biasLow, biasHigh = 4, 16

// measurer holds what all samples share.
type measurer struct {
	*job.Job
	cosmology             cosmology.Cosmology
	power                 cosmology.Power
	shells, wedges, rings *pairs.Bins
	linear                []float64 // today's matter correlation in each shell
	inBox                 []float64 // the same without the long waves that the box lacks, as its galaxies do
	effort                regions.Effort
}

func newMeasurer(j *job.Job, header schema.Header) (m *measurer, err error) {
	names := textfile.Fields(strings.ToLower(j.ClusterStatistics))
	if len(names) == 0 || slices.ContainsFunc(names, func(name string) bool { return name != xiR && name != xiS && name != wp }) {
		return nil, fmt.Errorf("the key ClusterStatistics is %q, but must list some of xi_r, xi_s and wp", j.ClusterStatistics)
	}
	if math.IsNaN(j.SurveyArea) != (j.SurveyRedshifts == nil) || j.SurveyRedshifts != nil && (len(j.SurveyRedshifts) != 2 || j.SurveyRedshifts[0] >= j.SurveyRedshifts[1] || !wants(j, xiR)) {
		return nil, errors.New("a cosmic variance needs SurveyArea, the slice's two SurveyRedshifts, and xi_r for the bias")
	}
	m = &measurer{Job: j, cosmology: header.Cosmology}
	if m.power, err = matterSpectrum(j, header.Cosmology); err != nil {
		return nil, err
	}
	boxSize := math.Round(1e6*header.BoxSize*header.Cosmology.H) / 1e6
	fitting := func(edges []float64) []float64 { // the defaults end where the box does
		return slices.DeleteFunc(edges, func(edge float64) bool { return edge > boxSize/3 })
	}
	edges, rings, piMax := j.Bins, j.RpBins, j.PiMax
	if edges == nil {
		edges = []float64{0.125, 0.25, 0.5, 1, 2, 4, 4 * math.Sqrt2, 8, 8 * math.Sqrt2, 16}
		for edge := 20.0; edge <= 150; edge += 5 {
			edges = append(edges, edge)
		}
		edges = fitting(edges)
	}
	if rings == nil {
		for i := range 11 {
			rings = append(rings, math.Pow(10, float64(i)/4-1))
		}
		rings = fitting(rings)
	}
	if math.IsNaN(piMax) {
		piMax = min(40, boxSize/3)
	}
	if len(edges) < 2 || len(rings) < 2 {
		return nil, errors.New("the keys Bins and RpBins need at least two edges")
	}
	var failures [3]error
	m.shells, failures[0] = pairs.NewShells(edges, 1, boxSize)
	m.wedges, failures[1] = pairs.NewShells(edges, j.MuBins, boxSize)
	m.rings, failures[2] = pairs.NewRings(rings, piMax, boxSize)
	if err := cmp.Or(failures[:]...); err != nil {
		return nil, fmt.Errorf("the keys Bins, RpBins and PiMax, in Mpc/h: %w", err)
	}
	inMpc := slices.Clone(edges)
	for i := range inMpc {
		inMpc[i] /= header.Cosmology.H
	}
	m.linear, m.inBox = m.power.Correlation(inMpc), m.power.CorrelationInBox(inMpc, header.BoxSize)
	return m, nil
}

// table collects the rows of one sample.
type table struct {
	rows []row
	next row
}

func (t *table) add(statistic string, low, high, value, sigma float64) {
	t.next.Statistic, t.next.Low, t.next.High, t.next.Value, t.next.Error = statistic, low, high, value, sigma
	t.rows = append(t.rows, t.next)
}

func (t *table) derive(statistic string, low, high float64, e *regions.Estimate, f func(xi []float64) float64) {
	value, sigma := e.Derive(f)
	t.add(statistic, low, high, value, sigma)
}

// addFunction adds a row for each bin.
func (t *table) addFunction(statistic string, edges []float64, e *regions.Estimate, f func(xi []float64, bin int) float64) {
	for bin, high := range edges[1:] {
		t.derive(statistic, edges[bin], high, e, func(xi []float64) float64 { return f(xi, bin) })
	}
}

func (m *measurer) measure(header schema.Header, bin massBin, galaxies sample) ([]row, error) {
	t, growth := &table{next: row{Redshift: header.Redshift(), MassLow: bin.low, MassHigh: bin.high}}, header.Cosmology.Growth(header.Scale)
	edges, counted := m.shells.Edges, map[string]int64{}
	for _, task := range []struct {
		statistic, kind string
		bins            *pairs.Bins
	}{{xiR, "all", m.shells}, {xiS, "all", m.wedges}, {wp, "all", m.rings}, {wp, "active", m.rings}, {wp, "passive", m.rings}} {
		if !wants(m.Job, task.statistic) {
			continue
		}
		stop, points := m.Time(task.statistic), galaxies.points(task.kind, task.statistic != xiR)
		if _, known := counted[task.kind]; !known {
			t.next.Sample, counted[task.kind] = task.kind, m.World.Total(int64(len(points)))
			t.add("galaxies", math.NaN(), math.NaN(), float64(counted[task.kind]), math.Sqrt(float64(counted[task.kind])))
		}
		e, err := regions.Correlate(m.World, m.Device, points, task.bins, m.JackknifeDivisions)
		if err != nil {
			return nil, err
		}
		m.effort.Add(e.Effort)
		switch task.statistic {
		case xiR:
			t.addFunction(xiR, edges, e, func(xi []float64, bin int) float64 { return xi[bin] })
			for bin, xi := range m.linear {
				t.add("xi_matter", edges[bin], edges[bin+1], growth*growth*xi, 0)
			}
			t.derive("bias", biasLow, biasHigh, e, func(xi []float64) float64 { return bias(edges, xi, m.inBox) / growth })
			t.addScales("_r", edges, e, func(xi []float64) []float64 { return xi })
		case xiS:
			for order, name := range []string{xiS, "xi_s2", "xi_s4"}[:min(3, 1+m.MuBins/5)] {
				t.addFunction(name, edges, e, func(xi []float64, bin int) float64 { return multipole(2*order, xi[bin*m.MuBins:][:m.MuBins]) })
			}
			t.addScales("_s", edges, e, func(xi []float64) (monopole []float64) {
				for wedges := range slices.Chunk(xi, m.MuBins) {
					monopole = append(monopole, multipole(0, wedges))
				}
				return monopole
			})
		case wp:
			t.addFunction(wp, m.rings.Edges, e, func(xi []float64, bin int) float64 { return 2 * m.rings.PiMax * xi[bin] })
		}
		stop()
	}
	report := ""
	for _, r := range t.rows {
		if (r.Statistic == "bias" || r.Statistic == "zero_crossing_s") && !math.IsNaN(r.Value+r.Error) {
			report += fmt.Sprintf(", %s %.2f +- %.2f", r.Statistic, r.Value, r.Error)
		}
	}
	m.Printf("z = %g, log mass %g to %g: %d galaxies%s", header.Redshift(), bin.low, bin.high, counted["all"], report)
	return t.rows, nil
}

// addScales adds the BAO peak and the zero crossing, if the bins reach so far.
func (t *table) addScales(suffix string, edges []float64, e *regions.Estimate, monopole func([]float64) []float64) {
	if last := edges[len(edges)-1]; last >= peakHigh {
		t.derive("bao_peak"+suffix, peakLow, peakHigh, e, func(xi []float64) float64 { return peak(edges, monopole(xi)) })
		t.derive("zero_crossing"+suffix, crossingLow, last, e, func(xi []float64) float64 { return zeroCrossing(edges, monopole(xi)) })
	}
}
