package loss

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"galaxynet/kernels"
	obs "galaxynet/src/fitting/observations"
)

// pullBack is Tabulate in reverse: it turns a loss's derivatives with respect to the values into
// those with respect to the sums of the grid.
func (t *Table) pullBack(ofSums []float64, ofValues *[obs.WP][]float64) {
	o := t.observer
	clear(ofSums)
	ofRows := make([]float64, o.mass.Nodes)
	for node := range o.nodes.Nodes {
		ofSMF, ofFQ, ofSSFR := ofValues[obs.SMF][node], ofValues[obs.FQ][node], ofValues[obs.SSFR][node]
		if ofSMF == 0 && ofFQ == 0 && ofSSFR == 0 {
			continue
		}
		n, from := t.Galaxies(node)+leastGalaxies, o.firstNodeRow+node*o.rowsPerNode-o.reach
		ofGalaxies := ((ofSMF-ofSSFR)/math.Ln10 - ofFQ*t.Values[obs.FQ][node]) / n
		floats.AddScaled(ofRows[from:][:len(o.inWindow)], ofGalaxies*kernels.CountUnit, o.inWindow)
		ofRates := ofSSFR / (math.Ln10 * n * math.Pow(10, t.Values[obs.SSFR][node]))
		for k, seen := range o.ssfrSeen {
			row := ofSums[(from+k)*kernels.GridStride:]
			row[columns] += ofRates * kernels.SSFRUnit * seen
			if ofFQ != 0 {
				floats.AddScaled(row[:columns], ofFQ/n*kernels.CountUnit, o.quenched[k*columns:][:columns])
			}
		}
	}
	ofSFR := ofValues[obs.CSFRD][0] / (math.Ln10 * o.volume * math.Pow(10, t.Values[obs.CSFRD][0]))
	for i, seen := range o.sfrSeen {
		row := ofSums[i*kernels.GridStride:]
		floats.AddConst(ofRows[i], row[:columns])
		row[columns] += ofSFR * kernels.SSFRUnit * seen
	}
}

// ofTable gathers the derivatives with respect to one snapshot's values from those with respect to the cells'.
func (c *Cells) ofTable(snapshot int, ofCells []float64) *[obs.WP][]float64 {
	ofValues := new([obs.WP][]float64)
	for statistic := range ofValues {
		ofValues[statistic] = make([]float64, c.nodes.Nodes)
	}
	for i := range c.computed {
		switch cell := &c.computed[i]; {
		case cell.Snapshot != snapshot || cell.Statistic == obs.WP:
		case cell.Statistic == obs.CSFRD:
			ofValues[obs.CSFRD][0] += ofCells[i]
		default:
			floats.AddScaled(ofValues[cell.Statistic][cell.firstNode:][:len(cell.nodeWeights)], ofCells[i], cell.nodeWeights)
		}
	}
	return ofValues
}
