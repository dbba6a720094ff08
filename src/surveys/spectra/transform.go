package spectra

import (
	"math"
	"slices"

	"galaxynet/kernels"
	"galaxynet/src/machine/threads"
)

// waves are the cosines and sines along each axis. Along x and y they are the rows 2n and 2n + 1 of a
// matrix, for the wave n. Along z they lie across the lanes of tiles, in that order.
type waves struct {
	x, y *kernels.Matrix
	z    [][]kernels.Row
}

func (m *Mesh) newWaves() (w waves) {
	tabulate := func(axis, spare int, set func(row, cell int, value float32)) {
		for n := range m.reach[axis] + 1 {
			for cell := range m.cells[axis] + 2*spare {
				sin, cos := math.Sincos(2 * math.Pi * float64(n*(cell-spare)) / float64(m.cells[axis]))
				set(2*n, cell, float32(cos))
				set(2*n+1, cell, float32(sin))
			}
		}
	}
	matrix := func(axis, spare int) *kernels.Matrix {
		a := kernels.NewMatrix(2*m.reach[axis]+2, m.cells[axis]+2*spare)
		tabulate(axis, spare, func(row, cell int, value float32) { a.Packed[a.RowStart(row)+kernels.ColumnStep*cell] = value })
		return a
	}
	for range kernels.Tiles(2*m.reach[2] + 2) {
		w.z = append(w.z, make([]kernels.Row, m.cells[2]+2))
	}
	tabulate(2, 1, func(lane, cell int, value float32) { w.z[lane/kernels.TileSize][cell][lane%kernels.TileSize] = value })
	w.x, w.y = matrix(0, 0), matrix(1, 1)
	return w
}

// workspace is the memory of some transforms, one after another.
type workspace struct {
	threads []struct {
		plane       *kernels.Matrix
		first, next []kernels.Row
	}
	partial []kernels.Row // by tile of z waves, y wave, and x
}

func (m *Mesh) newWorkspace(pool *threads.Pool) (w workspace) {
	w.threads = slices.Grow(w.threads, pool.Size())[:pool.Size()]
	for i := range w.threads {
		t := &w.threads[i]
		t.plane = kernels.NewMatrix(m.cells[1]+2, m.cells[2]+2)
		t.first = make([]kernels.Row, max(t.plane.Rows(), m.waves.x.Rows()))
		t.next = make([]kernels.Row, max(m.waves.x.Rows(), m.waves.y.Rows()))
	}
	w.partial = make([]kernels.Row, len(m.waves.z)*m.waves.y.Rows()*m.cells[0])
	return w
}

// transform passes on the sum of weight exp(-i k r) for each mode. The bins need only an eighth of a mesh's
// modes, so three products with the waves, on the vector kernels, take less time than a fast Fourier
// transform. No whole mesh is held: each plane is transformed as it is made.
func (m *Mesh) transform(pool *threads.Pool, w workspace, planes [][]cloud, weights []float32, use func(mode int, sum complex128)) {
	nx := m.cells[0]
	wavesY := m.waves.y.Rows()
	pool.Run(nx, func(thread, x int) {
		t := &w.threads[thread]
		filled := assign(t.plane, x, planes, weights)
		for tile, alongZ := range m.waves.z {
			if filled {
				t.plane.Times(t.first, alongZ)
				m.waves.y.Times(t.next, t.first)
			} else {
				clear(t.next)
			}
			for y := range wavesY {
				w.partial[(tile*wavesY+y)*nx+x] = t.next[y]
			}
		}
	})
	pool.Run(len(m.groups), func(thread, number int) {
		group := m.groups[number]
		cosY := w.threads[thread].first
		sinY := w.threads[thread].next
		m.waves.x.Times(cosY, w.partial[(group.tile*wavesY+2*group.y)*nx:])
		m.waves.x.Times(sinY, w.partial[(group.tile*wavesY+2*group.y+1)*nx:])
		for i := group.from; i < group.to; i++ {
			k := &m.modes[i]
			x := 2 * int(max(k.x, -k.x))
			lane := 2 * int(k.z) % kernels.TileSize
			signX := math.Copysign(1, float64(k.x))
			signY := math.Copysign(1, float64(k.y))
			at := func(row *kernels.Row) complex128 { return complex(float64(row[lane]), -float64(row[lane+1])) }
			even := at(&cosY[x]) - scale(signX*signY, at(&sinY[x+1]))
			odd := scale(signX, at(&cosY[x+1])) + scale(signY, at(&sinY[x]))
			use(i, scale(1/float64(k.window), even+complex(imag(odd), -real(odd))))
		}
	})
}

func scale(factor float64, c complex128) complex128 { return complex(factor*real(c), factor*imag(c)) }
