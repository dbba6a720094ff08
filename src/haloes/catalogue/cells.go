package catalogue

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat"
)

const coverageCells = 20 // along each side

// Counts in tiles are close to lognormal, so an empty tile is a hole if the others are never small.
const (
	leastTypical     = 50  // points in a tile
	leastDeviations  = 6   // from the mean log count down to a count of 1
	uniformDeviation = 0.3 // of the log counts, below which points are hardly clustered
)

// Cells counts points in the cells of a box.
type Cells []int64

// NewCells returns an empty count.
func NewCells() Cells { return make(Cells, coverageCells*coverageCells*coverageCells) }

// Add counts a point, whose coordinates are shares of the sides, from 0 up to 1.
func (c Cells) Add(shares [3]float64) {
	*c.at(int(shares[0]*coverageCells), int(shares[1]*coverageCells), int(shares[2]*coverageCells))++
}

func (c Cells) at(x, y, z int) *int64 { return &c[(x*coverageCells+y)*coverageCells+z] }

// Hole is an empty tile that clustering cannot explain.
type Hole struct {
	corner, size [3]int  // in cells
	typical      float64 // points in other tiles
	AmongUniform bool    // those hold about as many each
}

// Describe says where the hole lies, in a box whose sides have a unit.
func (h Hole) Describe(sides [3]float64, unit string) string {
	span := func(axis int) string {
		cell := sides[axis] / coverageCells
		return fmt.Sprintf("%.4g to %.4g", float64(h.corner[axis])*cell, float64(h.corner[axis]+h.size[axis])*cell)
	}
	return fmt.Sprintf("x from %s, y from %s and z from %s%s, where about %.0f belong", span(0), span(1), span(2), unit, h.typical)
}

// Hole tiles the box with cubes, columns and slabs of several sizes, and returns the first hole.
func (c Cells) Hole() (hole Hole, found bool) {
	const allAxes = 0b111              // a bit for each axis that is divided
	tileSides := []int{10, 5, 4, 2, 1} // in cells; they divide coverageCells
	for _, side := range tileSides {
		for axes := 1; axes <= allAxes; axes++ {
			size := [3]int{coverageCells, coverageCells, coverageCells}
			for axis := range size {
				if axes>>axis&1 == 1 {
					size[axis] = side
				}
			}
			if hole, found = c.holeOfSize(size); found {
				return hole, true
			}
		}
	}
	return hole, false
}

// EverySlabFilled reports whether each layer of cells, across any axis, holds a point.
func (c Cells) EverySlabFilled() bool {
	for axis := range 3 {
		for layer := range coverageCells {
			var corner [3]int
			corner[axis] = layer
			size := [3]int{coverageCells, coverageCells, coverageCells}
			size[axis] = 1
			if c.inTile(corner, size) == 0 {
				return false
			}
		}
	}
	return true
}

func (c Cells) holeOfSize(size [3]int) (hole Hole, found bool) {
	const n = coverageCells
	var logCounts []float64
	for x := 0; x < n; x += size[0] {
		for y := 0; y < n; y += size[1] {
			for z := 0; z < n; z += size[2] {
				if count := c.inTile([3]int{x, y, z}, size); count > 0 {
					logCounts = append(logCounts, math.Log(float64(count)))
				} else if !found {
					hole = Hole{corner: [3]int{x, y, z}, size: size}
					found = true
				}
			}
		}
	}
	if !found || len(logCounts) == 0 {
		return hole, false
	}
	mean, deviation := stat.PopMeanStdDev(logCounts, nil)
	hole.typical = math.Exp(mean)
	hole.AmongUniform = deviation < uniformDeviation
	return hole, hole.typical > leastTypical && mean > leastDeviations*deviation
}

func (c Cells) inTile(corner, size [3]int) (count int64) {
	for x := range size[0] {
		for y := range size[1] {
			for z := range size[2] {
				count += *c.at(corner[0]+x, corner[1]+y, corner[2]+z)
			}
		}
	}
	return count
}
