package catalogue

import (
	"fmt"

	"galaxynet/src/haloes/schema"
	"galaxynet/src/machine/mpi"
)

// Coverage counts haloes in cells, to find out whether they fill their box.
type Coverage struct {
	snapshot *Snapshot
	cells    Cells
	outside  int64
	overlap  *Overlap
}

// NewCoverage returns an empty count.
func NewCoverage(s *Snapshot) *Coverage {
	return &Coverage{snapshot: s, cells: NewCells(), overlap: new(Overlap)}
}

// Add counts a block that holds positions.
func (c *Coverage) Add(b *schema.Block) {
	scale := float32(coverageCells / c.snapshot.BoxSize)
	var wrapped [2 * coverageCells]int
	for i := range wrapped {
		wrapped[i] = (i + coverageCells/2) % coverageCells
	}
	for i := range b.Rows {
		// Positions up to half a box outside are taken as periodic images.
		x := uint(int(b.Values[schema.X][i]*scale + coverageCells/2))
		y := uint(int(b.Values[schema.Y][i]*scale + coverageCells/2))
		z := uint(int(b.Values[schema.Z][i]*scale + coverageCells/2))
		if max(x, y, z) < 2*coverageCells {
			*c.cells.at(wrapped[x], wrapped[y], wrapped[z])++
			c.overlap[0][x]++
			c.overlap[1][y]++
			c.overlap[2][z]++
		} else {
			c.outside++
		}
	}
}

// Check sums the counts of all ranks, and refuses a snapshot with haloes twice, or with a hole that
// clustering cannot explain.
func (c *Coverage) Check(world mpi.Comm) error {
	s := c.snapshot
	if err := s.CheckRepeats(world); err != nil {
		return err
	}
	path := s.files[0].Path
	if outside := world.Total(c.outside); outside > 0 {
		return fmt.Errorf("%s: %d haloes lie far outside the box of %g Mpc; positions must be in comoving Mpc", path, outside, s.BoxSize)
	}
	if c.overlap.Found(world) {
		return fmt.Errorf("%s: the haloes fill a larger box than its %g Mpc; is a length in Mpc/h taken for Mpc, or BoxSize too small?",
			path, s.BoxSize)
	}
	world.Sum(c.cells)
	if hole, found := c.cells.Hole(); found {
		return fmt.Errorf("%s: part of the box is missing at z = %g: no halo has %s; densities and clustering need a whole cubic box",
			path, s.Redshift(), hole.Describe([3]float64{s.BoxSize, s.BoxSize, s.BoxSize}, " Mpc"))
	}
	return nil
}
