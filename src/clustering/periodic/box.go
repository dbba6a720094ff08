// Package periodic counts pairs and measures correlation functions in a periodic box with any three sides.
package periodic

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

// Box is periodic, with any three sides.
type Box struct {
	Sides   [3]float64
	lattice float64  // the side of the cube that pairs counts in
	periods [3]int64 // the sides, in lattice steps
}

// NewBox returns the box with these sides.
func NewBox(sides [3]float64) Box {
	b := Box{Sides: sides, lattice: slices.Max(sides[:])}
	if !b.isCube() {
		b.lattice *= room
	}
	for axis, side := range sides {
		b.periods[axis] = int64(math.Round(side / b.lattice * pairs.LatticeSteps))
	}
	return b
}

func (b Box) isCube() bool { return b.Sides[0] == b.Sides[1] && b.Sides[1] == b.Sides[2] }

// String is the value of BoxSize.
func (b Box) String() string {
	if b.isCube() {
		return fmt.Sprint(b.Sides[0])
	}
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(b.Sides), "[]"), " ", ",")
}

// Place puts a position on the lattice. It takes a point up to half a box outside for a periodic image, and any other for a mistake.
func (b *Box) Place(position [3]float64) (p pairs.Point, err error) {
	for axis, x := range position {
		if !(x >= -b.Sides[axis]/2 && x <= 1.5*b.Sides[axis]) {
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

// Share is how far along a side a point lies, from 0 up to 1.
func (b *Box) Share(p pairs.Point, axis int) float64 {
	return float64(p[axis]) / float64(b.periods[axis])
}

// volumeShare is the box's share of the lattice.
func (b Box) volumeShare() float64 {
	return b.Sides[0] / b.lattice * b.Sides[1] / b.lattice * b.Sides[2] / b.lattice
}

// images are the periodic copies of the points that lie outside the box, but within reach of it.
func (b Box) images(points []pairs.Point, reach [3]int64) []pairs.Point {
	var images, copies []pairs.Point
	for _, p := range points {
		copies = append(copies[:0], p)
		for axis, period := range b.periods {
			for _, image := range copies { // the point and its copies along the earlier axes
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

// Count counts the pairs inside the box and across its faces. Every rank calls it.
func (b Box) Count(world mpi.Comm, d device.Device, task regions.Task) (*regions.Counts, error) {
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
