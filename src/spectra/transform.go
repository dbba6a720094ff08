package spectra

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/spatial/r3"

	"galaxynet/src/threads"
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
	planes, counts, all := make([][]cloud, m.cells[0]), make([]int, m.cells[0]), make([]cloud, len(points))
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
func triangle(offset float32) (before, own, after float64) {
	d := float64(offset)
	return (0.5 - d) * (0.5 - d) / 2, 0.75 - d*d, (0.5 + d) * (0.5 + d) / 2
}

// assign sums one plane of the mesh, in rows that have a spare cell at either end. One thread does
// that, in a fixed order, so no result depends on the threads.
func (m *Mesh) assign(plane []float64, x int, planes [][]cloud, weights []float32) {
	clear(plane)
	ny, nz, width := m.cells[1], m.cells[2], m.cells[2]+2
	for side := range 3 {
		for _, c := range planes[(x+1-side+len(planes))%len(planes)] {
			var along, across [3]float64
			along[0], along[1], along[2] = triangle(c.offset[0])
			across[0], across[1], across[2] = triangle(c.offset[1])
			z0, z1, z2 := triangle(c.offset[2])
			weight := along[side]
			if weights != nil {
				weight *= float64(weights[c.point])
			}
			for i, share := range &across {
				row, w := plane[(int(c.y)+i)*width+int(c.z):][:3], weight*share
				row[0], row[1], row[2] = row[0]+w*z0, row[1]+w*z1, row[2]+w*z2
			}
		}
	}
	for z := range width {
		plane[ny*width+z] += plane[z]
		plane[width+z] += plane[(ny+1)*width+z]
	}
	for row := range slices.Chunk(plane, width) {
		row[nz], row[1] = row[nz]+row[0], row[1]+row[nz+1]
	}
}

// workspace is one thread's.
type workspace struct {
	plane      []float64
	rows, line []complex128
	x, y, z    *fourier.CmplxFFT
}

// transform returns the sum of weight exp(-i k r) for each mode. It holds no whole mesh: each plane is
// transformed as it is made, and only the waves that the bins need go on to the next axis.
func (m *Mesh) transform(pool *threads.Pool, planes [][]cloud, weights []float32) []complex128 {
	nx, ny, nz := m.cells[0], m.cells[1], m.cells[2]
	wavesY, wavesZ := 2*m.reach[1]+1, m.reach[2]+1
	spaces, partial := make([]workspace, pool.Size()), make([]complex64, nx*wavesY*wavesZ)
	for i := range spaces {
		spaces[i] = workspace{
			plane: make([]float64, (ny+2)*(nz+2)), rows: make([]complex128, wavesZ*(ny+1)), line: make([]complex128, max(nx, nz)),
			x: fourier.NewCmplxFFT(nx), y: fourier.NewCmplxFFT(ny), z: fourier.NewCmplxFFT(nz),
		}
	}
	pool.Run(nx, func(thread, x int) {
		w := &spaces[thread]
		m.assign(w.plane, x, planes, weights)
		for y := 0; y < ny; y += 2 { // two real rows make one complex one
			line, first, second := w.line[:nz], w.plane[(y+1)*(nz+2)+1:], w.plane[(y+2)*(nz+2)+1:]
			for z := range line {
				line[z] = complex(first[z], second[z])
			}
			w.z.Coefficients(line, line)
			for z := range wavesZ {
				a, b := line[z], line[(nz-z)%nz]
				w.rows[z*(ny+1)+y] = complex((real(a)+real(b))/2, (imag(a)-imag(b))/2)
				w.rows[z*(ny+1)+y+1] = complex((imag(a)+imag(b))/2, (real(b)-real(a))/2)
			}
		}
		for z := range wavesZ {
			line := w.rows[z*(ny+1):][:ny]
			w.y.Coefficients(line, line)
			for y := range wavesY {
				partial[(x*wavesY+y)*wavesZ+z] = complex64(line[(y-m.reach[1]+ny)%ny])
			}
		}
	})

	sums := make([]complex128, len(m.modes))
	pool.Ranges(len(m.modes), 1<<13, func(thread, from, to int) {
		line := spaces[thread].line[:nx]
		for i := from; i < to; i++ {
			k := &m.modes[i]
			if i == from || k.y != m.modes[i-1].y || k.z != m.modes[i-1].z {
				for x := range line {
					line[x] = complex128(partial[(x*wavesY+int(k.y)+m.reach[1])*wavesZ+int(k.z)])
				}
				spaces[thread].x.Coefficients(line, line)
			}
			sums[i] = scale(1/float64(k.window), line[(int(k.x)+nx)%nx])
		}
	})
	return sums
}

func scale(factor float64, c complex128) complex128 { return complex(factor*real(c), factor*imag(c)) }
