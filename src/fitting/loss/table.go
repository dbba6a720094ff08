package loss

import (
	"gonum.org/v1/gonum/floats"

	"galaxynet/kernels"
	obs "galaxynet/src/fitting/observations"
)

// These keep the statistics of an empty window or box finite, and expensive.
const (
	leastGalaxies = 0.01
	leastSSFR     = 1e-14 // 1/yr
	leastSFR      = 1e-30 // Msun/yr
)

// Table holds one snapshot's one-point statistics.
type Table struct {
	// Values has one at every node for a statistic ByMass, and a single one for that of the WholeBox.
	Values [obs.Statistics][]float64

	observer             *Observer
	windows, box         []obs.Moments // by node; and one
	counts, inRow, ssfrs []float64     // the grid's sums: by row and column, and by row
}

// NewTable returns an empty table.
func (o *Observer) NewTable() *Table {
	t := &Table{
		observer: o, windows: make([]obs.Moments, o.nodes.Nodes), box: make([]obs.Moments, 1),
		counts: make([]float64, o.mass.Nodes*columns), inRow: make([]float64, o.mass.Nodes), ssfrs: make([]float64, o.mass.Nodes),
	}
	for s := range obs.Statistics {
		t.Values[s] = make([]float64, len(along(s, t.windows, t.box)))
	}
	return t
}

// along chooses the moments that a statistic has a value for.
func along(s obs.Statistic, windows, box []obs.Moments) []obs.Moments {
	switch s.Traits().Axis {
	case obs.ByMass:
		return windows
	case obs.WholeBox:
		return box
	}
	return nil
}

// Tabulate computes the values and empties the grid. The quenched galaxies, which cost the most, are
// counted only at the nodes in [quenchedFrom, quenchedTo).
func (t *Table) Tabulate(grid *kernels.Grid, quenchedFrom, quenchedTo int) {
	o := t.observer
	t.takeSums(grid, quenchedFrom < quenchedTo)
	for node := range t.windows {
		from := o.firstRow(node)
		to := from + len(o.inWindow)
		t.windows[node] = obs.Moments{
			Galaxies: floats.Dot(o.inWindow, t.inRow[from:to])*kernels.CountUnit + leastGalaxies,
			SSFR:     floats.Dot(o.ssfrSeen, t.ssfrs[from:to])*kernels.SSFRUnit + leastSSFR,
			Volume:   Window * o.volume,
		}
		if quenchedFrom <= node && node < quenchedTo {
			t.windows[node].Quenched = floats.Dot(o.quenched, t.counts[from*columns:to*columns]) * kernels.CountUnit
		}
	}
	t.box[0] = obs.Moments{SFR: floats.Dot(o.sfrSeen, t.ssfrs)*kernels.SSFRUnit + leastSFR, Volume: o.volume}
	for s := range obs.Statistics {
		statistic := s.OnePoint()
		for i, moments := range along(s, t.windows, t.box) {
			t.Values[s][i] = statistic.Value(moments)
		}
	}
}

func (t *Table) takeSums(grid *kernels.Grid, byColumn bool) {
	for row := range t.inRow {
		sums := (*[kernels.GridStride]int64)(grid.Sums[row*kernels.GridStride:])
		var inRow int64
		for i := 0; i < columns; i += 4 {
			inRow += sums[i] + sums[i+1] + sums[i+2] + sums[i+3]
		}
		if byColumn && (inRow != 0 || t.inRow[row] != 0) {
			counts := (*[columns]float64)(t.counts[row*columns:])
			for i := range counts {
				counts[i] = float64(sums[i])
			}
		}
		t.inRow[row] = float64(inRow)
		t.ssfrs[row] = float64(sums[columns])
	}
	clear(grid.Sums)
}

// Galaxies is the number expected in a node's window, after Tabulate.
func (t *Table) Galaxies(node int) float64 { return t.windows[node].Galaxies - leastGalaxies }

// value is a cell's, after Tabulate.
func (t *Table) value(cell *Cell) float64 {
	return floats.Dot(cell.nodeWeights, t.Values[cell.Statistic][cell.firstNode:][:len(cell.nodeWeights)])
}

// pullBack is Tabulate and value in reverse: it turns a loss's derivatives with respect to the cells of
// one snapshot into those with respect to the sums of its grid.
func (t *Table) pullBack(ofSums []float64, cells []Cell, snapshot int, ofCells []float64) {
	ofWindows, ofBox := make([]obs.Moments, len(t.windows)), make([]obs.Moments, 1)
	for i := range cells {
		cell := &cells[i]
		if cell.Snapshot != snapshot || ofCells[i] == 0 {
			continue
		}
		moments, ofMoments := along(cell.Statistic, t.windows, t.box), along(cell.Statistic, ofWindows, ofBox)
		for k, weight := range cell.nodeWeights {
			node := cell.firstNode + k
			cell.Statistic.OnePoint().PullBack(&ofMoments[node], moments[node], weight*ofCells[i])
		}
	}

	o := t.observer
	clear(ofSums)
	ofRows := make([]float64, o.mass.Nodes)
	for node, of := range ofWindows {
		if of == (obs.Moments{}) {
			continue
		}
		from := o.firstRow(node)
		floats.AddScaled(ofRows[from:][:len(o.inWindow)], of.Galaxies*kernels.CountUnit, o.inWindow)
		for k, seen := range o.ssfrSeen {
			row := ofSums[(from+k)*kernels.GridStride:]
			row[columns] += of.SSFR * kernels.SSFRUnit * seen
			if of.Quenched != 0 {
				floats.AddScaled(row[:columns], of.Quenched*kernels.CountUnit, o.quenched[k*columns:][:columns])
			}
		}
	}
	for i, seen := range o.sfrSeen {
		row := ofSums[i*kernels.GridStride:]
		floats.AddConst(ofRows[i], row[:columns])
		row[columns] += ofBox[0].SFR * kernels.SSFRUnit * seen
	}
}
