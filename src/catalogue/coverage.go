package catalogue

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat"

	"galaxynet/src/mpi"
)

const coverageCells = 20 // along each side

// Coverage counts haloes in cells, to find out whether they fill their box.
type Coverage struct {
	snapshot *Snapshot
	counts   []int64 // by cell, and last those far outside the box
	overlap  *Overlap
}

// NewCoverage returns an empty count.
func NewCoverage(s *Snapshot) *Coverage {
	return &Coverage{s, make([]int64, coverageCells*coverageCells*coverageCells+1), new(Overlap)}
}

// Add counts a block that holds positions.
func (c *Coverage) Add(b *Block) {
	scale := float32(coverageCells / c.snapshot.BoxSize)
	var wrapped [2 * coverageCells]int
	for i := range wrapped {
		wrapped[i] = (i + coverageCells/2) % coverageCells
	}
	for i := range b.Rows {
		// Positions up to half a box outside are taken as periodic images.
		x := uint(int(b.Values[X][i]*scale + coverageCells/2))
		y := uint(int(b.Values[Y][i]*scale + coverageCells/2))
		z := uint(int(b.Values[Z][i]*scale + coverageCells/2))
		if max(x, y, z) < 2*coverageCells {
			c.counts[(wrapped[x]*coverageCells+wrapped[y])*coverageCells+wrapped[z]]++
			c.overlap[x]++
			c.overlap[y]++
			c.overlap[z]++
		} else {
			c.counts[len(c.counts)-1]++
		}
	}
}

// Check sums the counts of all ranks, and refuses a snapshot with a hole that clustering cannot
// explain. The box is tiled with cubes, columns and slabs of several sizes. Counts in tiles are
// close to lognormal, so an empty one is a hole if the others are never small.
func (c *Coverage) Check(world mpi.Comm) error {
	mpi.Sum(world, c.counts)
	s := c.snapshot
	if outside := c.counts[len(c.counts)-1]; outside > 0 {
		return fmt.Errorf("%s: %d haloes lie far outside the box of %g Mpc; positions must be in comoving Mpc", s.files[0].Path, outside, s.BoxSize)
	}
	if c.overlap.Found(world) {
		return fmt.Errorf("%s: the haloes fill a larger box than its %g Mpc; is a length in Mpc/h taken for Mpc, or BoxSize too small?", s.files[0].Path, s.BoxSize)
	}
	for _, side := range []int{10, 5, 4, 2, 1} {
		for axes := 1; axes < 8; axes++ { // a bit for each axis that is divided
			size := [3]int{coverageCells, coverageCells, coverageCells}
			for axis := range size {
				if axes>>axis&1 == 1 {
					size[axis] = side
				}
			}
			if corner, typical, found := c.hole(size); found {
				span := func(axis int) string {
					cell := s.BoxSize / coverageCells
					return fmt.Sprintf("%.4g to %.4g", float64(corner[axis])*cell, float64(corner[axis]+size[axis])*cell)
				}
				return fmt.Errorf("%s: part of the box is missing at z = %g: no halo has x from %s, y from %s and z from %s Mpc, "+
					"where about %.0f belong; densities and clustering need the whole box", s.files[0].Path, s.Redshift(), span(0), span(1), span(2), typical)
			}
		}
	}
	return nil
}

func (c *Coverage) hole(size [3]int) (corner [3]int, typical float64, found bool) {
	const n = coverageCells
	var logCounts []float64
	for x := 0; x < n; x += size[0] {
		for y := 0; y < n; y += size[1] {
			for z := 0; z < n; z += size[2] {
				if count := c.inTile([3]int{x, y, z}, size); count > 0 {
					logCounts = append(logCounts, math.Log(float64(count)))
				} else if !found {
					corner, found = [3]int{x, y, z}, true
				}
			}
		}
	}
	if !found || len(logCounts) == 0 {
		return corner, 0, false
	}
	mean, deviation := stat.PopMeanStdDev(logCounts, nil)
	return corner, math.Exp(mean), mean > math.Log(50) && mean > 6*deviation
}

func (c *Coverage) inTile(corner, size [3]int) (count int64) {
	for x := range size[0] {
		for y := range size[1] {
			for _, n := range c.counts[((corner[0]+x)*coverageCells+corner[1]+y)*coverageCells+corner[2]:][:size[2]] {
				count += n
			}
		}
	}
	return count
}
