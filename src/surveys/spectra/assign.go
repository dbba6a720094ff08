package spectra

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"galaxynet/kernels"
)

// cloud is a point on the mesh: its nearest cell, and how far it lies from that cell's centre.
type cloud struct {
	y, z   int16
	offset [3]float32
	point  int32
}

// planes lists the clouds by their cell along x, each in the order of the points.
func (m *Mesh) planes(points []r3.Vec) [][]cloud {
	size := m.box.Size()
	place := func(axis int, x, side float64) (cell int, offset float32) {
		x /= side
		x = (x - math.Floor(x)) * float64(m.cells[axis])
		cell = min(int(x), m.cells[axis]-1)
		return cell, float32(x - float64(cell) - 0.5)
	}
	planes := make([][]cloud, m.cells[0])
	counts := make([]int, m.cells[0])
	all := make([]cloud, len(points))
	for _, p := range points {
		x, _ := place(0, p.X-m.box.Min.X, size.X)
		counts[x]++
	}
	for x, count := range counts {
		planes[x], all = all[:0:count], all[count:]
	}
	for i, p := range points {
		x, dx := place(0, p.X-m.box.Min.X, size.X)
		y, dy := place(1, p.Y-m.box.Min.Y, size.Y)
		z, dz := place(2, p.Z-m.box.Min.Z, size.Z)
		planes[x] = append(planes[x], cloud{int16(y), int16(z), [3]float32{dx, dy, dz}, int32(i)})
	}
	return planes
}

// triangle is a cloud's share in the cell before its own, in its own, and in the next.
func triangle(d float32) (before, own, after float32) {
	return (0.5 - d) * (0.5 - d) / 2, 0.75 - d*d, (0.5 + d) * (0.5 + d) / 2
}

// assign sums one plane of the mesh, with a spare cell at either end of y and z. One thread does that,
// in a fixed order, so no result depends on the threads. It reports whether there was anything to sum.
func assign(plane *kernels.Matrix, x int, planes [][]cloud, weights []float32) (filled bool) {
	const step = kernels.ColumnStep
	clear(plane.Packed)
	for side := range 3 {
		clouds := planes[(x+1-side+len(planes))%len(planes)]
		for i := range clouds {
			c := &clouds[i]
			var along, across [3]float32
			along[0], along[1], along[2] = triangle(c.offset[0])
			across[0], across[1], across[2] = triangle(c.offset[1])
			z0, z1, z2 := triangle(c.offset[2])
			weight := along[side]
			if weights != nil {
				weight *= weights[c.point]
			}
			for i, share := range &across {
				row := (*[2*step + 1]float32)(plane.Packed[plane.RowStart(int(c.y)+i)+step*int(c.z):])
				w := weight * share
				row[0] += w * z0
				row[step] += w * z1
				row[2*step] += w * z2
			}
		}
		filled = filled || len(clouds) > 0
	}
	return filled
}
