package pointfile

import (
	"fmt"
	"slices"

	"galaxynet/src/clustering/pairs"
	"galaxynet/src/haloes/catalogue"
)

const (
	slabs = 1000 // along each side
	// A gap is no accident if it takes this share of a side, this many points would lie in it, and it is this
	// many times as wide as the next. The last tells it from the gaps in a grid, or between clumps.
	leastGap       = 0.02
	leastMissing   = 30
	leastContrast  = 4
	leastPoints    = 100
	quarters       = 4
	mostUnevenness = 3 // the fullest quarter of an even range over the emptiest
	// leastFilled is the share of a side below which a range may be a single clump, and not a box.
	leastFilled = 0.2
)

// extent is the range that points fill along one side, in slabs. It may wrap around the box.
type extent struct {
	first, length int
	gapless       bool // no more is empty than chance explains
	even          bool
}

// findExtent takes the counts in the slabs along a side.
func findExtent(counts []int64, points int64) extent {
	var e extent
	gap, widest, next := 0, 0, 0
	start := slices.IndexFunc(counts, func(n int64) bool { return n > 0 })
	for i := start + 1; i <= start+slabs; i++ {
		if counts[i%slabs] == 0 {
			gap++
			continue
		}
		next = max(next, min(gap, widest))
		if gap > widest {
			widest = gap
			e.first = i % slabs
		}
		gap = 0
	}
	e.length = slabs - widest
	empty := float64(widest) / slabs
	e.gapless = empty < leastGap || empty*float64(points) < leastMissing || widest < leastContrast*next
	var inQuarter [quarters]int64
	for i := range e.length {
		inQuarter[i*quarters/e.length] += counts[(e.first+i)%slabs]
	}
	e.even = e.length < 2*quarters || slices.Max(inQuarter[:]) < mostUnevenness*slices.Min(inQuarter[:])
	return e
}

// checkFilled refuses points that leave a part of their box empty: the random pairs that xi is measured
// against fill all of it. Every rank calls it.
func (f *file) checkFilled(points []pairs.Point, total int64) error {
	if total < leastPoints {
		return nil
	}
	counts := make([]int64, len(axisNames)*slabs)
	cells := catalogue.NewCells()
	for _, p := range points {
		var shares [3]float64
		for axis := range shares {
			shares[axis] = f.Box.Share(p, axis)
			counts[axis*slabs+int(shares[axis]*slabs)]++
		}
		cells.Add(shares)
	}
	f.World.Sum(counts)
	f.World.Sum(cells)

	var extents []extent
	for side := range slices.Chunk(counts, slabs) {
		extents = append(extents, findExtent(side, total))
	}
	fillsASide := slices.ContainsFunc(extents, func(e extent) bool { return e.gapless && e.length > slabs/2 })
	fromOrigin := !slices.ContainsFunc(extents, func(e extent) bool { return e.first > 0 })
	for axis, e := range extents {
		if !e.gapless && e.even && (fillsASide || fromOrigin || e.length >= leastFilled*slabs) {
			slab := f.Box.Sides[axis] / slabs
			return fmt.Errorf("the points of %s fill a smaller box than BoxSize %v: %c runs only from %.4g to %.4g (another unit?)%s",
				f.path, f.Box, axisNames[axis], float64(e.first)*slab, float64(e.first+e.length)*slab, f.Remedy)
		}
	}
	// Any points may lie in clumps or on a grid, so only haloes and nearly uniform points show a hole.
	if hole, found := cells.Hole(); found && (f.areHaloes || hole.AmongUniform && cells.EverySlabFilled()) {
		return fmt.Errorf("%s: part of the box is missing: no point has %s%s", f.path, hole.Describe(f.Box.Sides, ""), f.Remedy)
	}
	return nil
}
