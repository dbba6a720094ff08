package points

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"galaxynet/src/clustering/pairs"
	"galaxynet/src/clustering/regions"
	"galaxynet/src/machine/device"
	"galaxynet/src/machine/mpi"
)

// room is the side of the lattice over the longest side of a box that is no cube. The lattice wraps only
// as a cube, so such a box lies in its corner, among copies of its points. With over 2, those never meet again.
const room = 4

// box is periodic, with any three sides.
type box struct {
	sides   [3]float64
	lattice float64  // the side of the cube that pairs counts in
	periods [3]int64 // the sides, in lattice steps
}

func newBox(sides [3]float64) box {
	b := box{sides: sides, lattice: slices.Max(sides[:])}
	if !b.isCube() {
		b.lattice *= room
	}
	for axis, side := range sides {
		b.periods[axis] = int64(math.Round(side / b.lattice * pairs.LatticeSteps))
	}
	return b
}

func (b box) isCube() bool { return b.sides[0] == b.sides[1] && b.sides[1] == b.sides[2] }

// String is the value of BoxSize.
func (b box) String() string {
	if b.isCube() {
		return fmt.Sprint(b.sides[0])
	}
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(b.sides), "[]"), " ", ",")
}

// place takes a point up to half a box outside for a periodic image, and any other for a mistake.
func (b *box) place(position [3]float64) (p pairs.Point, err error) {
	for axis, x := range position {
		if !(x >= -b.sides[axis]/2 && x <= 1.5*b.sides[axis]) {
			return p, fmt.Errorf("the point (%g, %g, %g) is not in a box of BoxSize %v", position[0], position[1], position[2], b)
		}
		steps := int64(math.Floor(x*(pairs.LatticeSteps/b.lattice) + 0.5))
		if steps < 0 {
			steps += b.periods[axis]
		} else if steps >= b.periods[axis] {
			steps -= b.periods[axis]
		}
		p[axis] = uint32(steps)
	}
	return p, nil
}

// share is how far along a side a point lies, from 0 up to 1.
func (b *box) share(p pairs.Point, axis int) float64 {
	return float64(p[axis]) / float64(b.periods[axis])
}

// volumeShare is the box's share of the lattice.
func (b box) volumeShare() float64 {
	return b.sides[0] / b.lattice * b.sides[1] / b.lattice * b.sides[2] / b.lattice
}

// images are the periodic copies of the points that lie outside the box, but within reach of it.
func (b box) images(points []pairs.Point, reach [3]int64) []pairs.Point {
	var images, copies []pairs.Point
	for _, p := range points {
		copies = append(copies[:0], p)
		for axis, period := range b.periods {
			for _, image := range copies { // those of the earlier axes
				if int64(p[axis]) <= reach[axis] {
					image[axis] = p[axis] + uint32(period)
					copies = append(copies, image)
				}
				if int64(p[axis]) >= period-reach[axis] {
					image[axis] = p[axis] - uint32(period)
					copies = append(copies, image)
				}
			}
		}
		images = append(images, copies[1:]...)
	}
	return images
}

// count counts the pairs inside the box and across its faces. Every rank calls it.
func (b box) count(world mpi.Comm, d device.Device, task regions.Task) (*regions.Counts, error) {
	counts, err := regions.Count(world, d, task)
	if err != nil || b.isCube() {
		return counts, err
	}
	neighbours := task.Points
	if task.Cross {
		neighbours = task.Others
	}
	task.Cross = true
	task.Others = b.images(neighbours, task.Bins.Reach())
	across, err := regions.Count(world, d, task)
	if err != nil {
		return nil, err
	}
	counts.ByRegion = append(counts.ByRegion, across.ByRegion...)
	counts.Effort.Add(across.Effort)
	return counts, nil
}
