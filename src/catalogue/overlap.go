package catalogue

import (
	"slices"

	"galaxynet/src/mpi"
)

// Overlap counts coordinates in slabs, from half a box below a periodic box to half a box above it. That tells
// periodic images from points that fill a larger box, as those in Mpc do one in Mpc/h.
type Overlap [2 * coverageCells]int64

// Add counts a point in that range.
func (o *Overlap) Add(x, y, z, boxSize float64) {
	scale := coverageCells / boxSize
	for _, coordinate := range [...]float64{x, y, z} {
		o[min(uint(int(coordinate*scale+coverageCells/2)), 2*coverageCells-1)]++
	}
}

// Found sums the counts of all ranks, and reports whether wrapping would lay one part of the points over another.
// Images leave the wrapped density even; a larger box doubles it. Every rank calls it.
func (o *Overlap) Found(world mpi.Comm) bool {
	mpi.Sum(world, o[:])
	density := func(from, to float64) (perSlab float64) {
		slabs := o[int((from+0.5)*coverageCells):int((to+0.5)*coverageCells)]
		for _, n := range slabs {
			perSlab += float64(n) / float64(len(slabs))
		}
		return perSlab
	}
	first, beyond, middle := density(0, 0.25), density(1, 1.25), density(0.5, 1)
	return middle > 30 && min(first, beyond) > 0.4*middle && first+beyond > 1.5*middle
}

// Short reports, after Found, whether the points evenly fill half of each side or more, and leave its last tenth
// empty, as those in Mpc/h do in a box in Mpc.
func (o *Overlap) Short() bool {
	half := o[coverageCells/2 : coverageCells]
	return slices.Min(half) > 100 && slices.Max(half) < 2*slices.Min(half) && slices.Max(o[:coverageCells/2]) == 0 && slices.Max(o[coverageCells*14/10:]) == 0
}
