package catalogue

import "galaxynet/src/machine/mpi"

// slabCounts counts one coordinate in slabs, from half a box below a periodic box to half a box above it.
type slabCounts [2 * coverageCells]int64

// Overlap has those counts for each axis. They tell periodic images from points that fill a larger box,
// as those in Mpc do one in Mpc/h.
type Overlap [3]slabCounts

// Add counts a point in that range.
func (o *Overlap) Add(position, sides [3]float64) {
	for axis, x := range position {
		o[axis][min(uint(int(x*coverageCells/sides[axis]+coverageCells/2)), 2*coverageCells-1)]++
	}
}

// Found sums the counts of all ranks, and reports whether wrapping would lay one part of the points over another,
// along one axis or along all. Every rank calls it.
func (o *Overlap) Found(world mpi.Comm) (found bool) {
	var all slabCounts
	for axis := range o {
		world.Sum(o[axis][:])
		found = found || o[axis].overlaps()
		for slab, n := range o[axis] {
			all[slab] += n
		}
	}
	return found || all.overlaps()
}

// overlaps relies on images leaving the wrapped density even, where a larger box doubles it.
func (c *slabCounts) overlaps() bool {
	density := func(from, to float64) (perSlab float64) {
		slabs := c[int((from+0.5)*coverageCells):int((to+0.5)*coverageCells)]
		for _, n := range slabs {
			perSlab += float64(n) / float64(len(slabs))
		}
		return perSlab
	}
	const (
		leastPerSlab = 30  // points, below which the densities are too noisy to compare
		leastFilling = 0.4 // of the middle's density, in each of the two quarters that wrapping lays over one another
		mostWrapped  = 1.5 // of the middle's density, in both together
	)
	first, beyond, middle := density(0, 0.25), density(1, 1.25), density(0.5, 1)
	return middle > leastPerSlab && min(first, beyond) > leastFilling*middle && first+beyond > mostWrapped*middle
}
