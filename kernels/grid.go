package kernels

import (
	"math"
	"unsafe"
)

// The layout and units of a Grid.
const (
	GridColumns = 32              // nodes along log sSFR
	GridStride  = GridColumns + 1 // a row holds the counts at one mass, then its sum of sSFR

	LeastLogSSFR = -12 // log 1/yr; lower rates are raised to it

	CountUnit = 1.0 / (wholeStep * wholeStep) // galaxies
	SSFRUnit  = 1e-12 / (1 << ssfrUnitBits)   // 1/yr; one galaxy saturates at 2^31 of these, 1.7e-5

	// MostGalaxies is the total weight that a grid holds without overflow, whatever the outputs.
	MostGalaxies = 1 << 32

	wholeStep    = 1 << 12 // a position between two nodes is a whole number of 1/wholeStep
	ssfrUnitBits = 7
)

// Axis is a run of evenly spaced nodes.
type Axis struct {
	First, Step float64
	Nodes       int
}

// Node is the value at node i.
func (a Axis) Node(i int) float64 { return a.First + float64(i)*a.Step }

type axis struct{ low, high, scale float32 }

type gridAxes struct{ mass, ssfr axis }

func (a Axis) packed() axis {
	// Stopping short of the last node keeps the upper neighbour of every position on the axis.
	return axis{float32(a.First), float32(a.Node(a.Nodes-1) - a.Step/64), float32(wholeStep / a.Step)}
}

// shares is the cloud-in-cell weights of a tile of galaxies, and the cells that they go to.
type shares struct {
	rowStart, cell [TileSize]int32
	count          [4][TileSize]int32 // at cell, the next column, and the same two in the next row
	ssfr           [2][TileSize]int32 // in this row and the next
}

// Grid collects galaxies by cloud-in-cell in log stellar mass and log sSFR. Its sums are
// integers, so they do not depend on the order of the galaxies.
type Grid struct {
	Sums   []int64 // a row of GridStride for each mass node
	axes   gridAxes
	shares *shares
}

// NewGrid returns an empty grid. The sSFR axis has GridColumns nodes.
func NewGrid(logMass, logSSFR Axis) *Grid {
	if logSSFR.Nodes != GridColumns {
		panic("kernels: wrong length of the sSFR axis")
	}
	return &Grid{make([]int64, logMass.Nodes*GridStride), gridAxes{logMass.packed(), logSSFR.packed()}, new(shares)}
}

// Add deposits the first n galaxies of a tile, each as many times as its weight says, or once if
// weights is nil. It reports whether every output in the tile is finite.
func (g *Grid) Add(logMass, logSFR *Row, n int, weights []int32) (finite bool) {
	s := g.shares
	finite = active.locate(s, logMass, logSFR, &g.axes)
	// locate clamps every cell into the grid, so the bounds need no second check.
	sums := unsafe.Pointer(&g.Sums[0])
	add := func(i int, weight int64) {
		corners := (*[GridStride + 2]int64)(unsafe.Add(sums, 8*int(s.cell[i])))
		rows := (*[2 * GridStride]int64)(unsafe.Add(sums, 8*int(s.rowStart[i])))
		corners[0] += weight * int64(s.count[0][i])
		corners[1] += weight * int64(s.count[1][i])
		corners[GridStride] += weight * int64(s.count[2][i])
		corners[GridStride+1] += weight * int64(s.count[3][i])
		rows[GridColumns] += weight * int64(s.ssfr[0][i])
		rows[GridStride+GridColumns] += weight * int64(s.ssfr[1][i])
	}
	if weights == nil {
		for i := range s.cell[:n] {
			add(i, 1)
		}
	} else {
		for i := range s.cell[:n] {
			add(i, int64(weights[i]))
		}
	}
	return finite
}

// Take moves the sums of another grid with the same axes into this one.
func (g *Grid) Take(other *Grid) {
	for i, sum := range other.Sums {
		g.Sums[i] += sum
	}
	clear(other.Sums)
}

// Slopes is Add in reverse. Given a quantity's derivatives with respect to the sums, it finds those
// with respect to the outputs for the first n haloes of a tile, and 0 for the rest.
func (g *Grid) Slopes(slopes, logs *[Outputs]Row, n int, weights []int32, ofSums []float64) {
	s, mass, ssfr := g.shares, g.axes.mass, g.axes.ssfr
	active.locate(s, &logs[LogMass], &logs[LogSFR], &g.axes)
	*slopes = [Outputs]Row{}
	for i, logMass := range logs[LogMass][:n] {
		corners := (*[GridStride + 2]float64)(ofSums[s.cell[i]:])
		rows := (*[2 * GridStride]float64)(ofSums[s.rowStart[i]:])
		u := float64(s.count[2][i]+s.count[3][i]) / wholeStep
		v := float64(s.count[1][i]+s.count[3][i]) / wholeStep
		low, high := float64(s.ssfr[0][i]), float64(s.ssfr[1][i])
		ofRate := math.Ln10 * (low*rows[GridColumns] + high*rows[GridStride+GridColumns])
		ofMass, ofSSFR := ofRate, ofRate // off the mass axis, only the SFR counts
		if mass.holds(logMass) {
			ofMass = float64(mass.scale) * ((wholeStep-v)*(corners[GridStride]-corners[0]) + v*(corners[GridStride+1]-corners[1]) +
				(low+high)/wholeStep*(rows[GridStride+GridColumns]-rows[GridColumns]))
		}
		if logSSFR := logs[LogSFR][i] - logMass; logSSFR <= LeastLogSSFR {
			ofSSFR = 0
		} else if ssfr.holds(logSSFR) {
			ofSSFR += float64(ssfr.scale) * ((wholeStep-u)*(corners[1]-corners[0]) + u*(corners[GridStride+1]-corners[GridStride]))
		}
		weight := 1.0
		if weights != nil {
			weight = float64(weights[i])
		}
		slopes[LogMass][i] = float32(weight * (ofMass - ofSSFR))
		slopes[LogSFR][i] = float32(weight * ofSSFR)
	}
}

func (a axis) holds(value float32) bool { return a.low < value && value < a.high }
