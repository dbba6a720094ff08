package regions

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"galaxynet/src/clustering/pairs"
	"galaxynet/src/machine/device"
	"galaxynet/src/machine/mpi"
)

// Estimate is a correlation function in each cell: of the whole box, and without each region in turn.
// It is NaN for fewer than two points.
type Estimate struct {
	Xi      []float64
	LeftOut [][]float64
	Effort  Effort
}

// Derive gives any function of it, with its jackknife error.
func (e *Estimate) Derive(f func(xi []float64) float64) (value, sigma float64) {
	var values []float64
	for _, xi := range e.LeftOut {
		values = append(values, f(xi))
	}
	return f(e.Xi), math.Sqrt(float64(len(values)-1) * stat.PopVariance(values, nil))
}

// Correlate measures the correlation of the points with one another. Every rank calls it.
//
// Over the whole periodic box xi is DD / RR - 1. In one region, that would also carry the region's
// own overdensity, which cancels in the whole and so is no error of it. Regions therefore get Landy
// and Szalay's (DD - DR - RD + RR) / RR, whose terms with R follow from a mesh, without random points.
func Correlate(world mpi.Comm, d device.Device, points []pairs.Point, bins *pairs.Bins, divisions int) (*Estimate, error) {
	m := newMesh(world, points, divisions)
	counts, err := Count(world, d, Task{Points: points, Bins: bins, Divisions: divisions})
	if err != nil {
		return nil, err
	}
	e := &Estimate{Effort: counts.Effort}
	regions := float64(len(counts.ByRegion))
	possible := counts.Possible(false)
	for cell, n := range counts.Total() {
		e.Xi = append(e.Xi, bins.Xi(cell, float64(n)/possible))
	}
	const separationsPerBin, leastPerCell = 48, 4 // over which the term RD is averaged
	separations := make([][][3]float64, bins.Len())
	for cell := range separations {
		separations[cell] = bins.Separations(cell, max(leastPerCell, separationsPerBin/bins.MuBins))
	}
	e.LeftOut = make([][]float64, len(counts.ByRegion))
	d.Pool().Run(len(e.LeftOut), func(_, region int) {
		corner := [3]float64{float64(region / divisions / divisions), float64(region / divisions % divisions), float64(region % divisions)}
		overdensity := func(shift [3]float64) float64 {
			for axis := range shift {
				shift[axis] = corner[axis]/float64(divisions) + shift[axis]/bins.BoxSize
			}
			return m.inCube(shift, 1/float64(divisions))*regions/float64(counts.Points) - 1
		}
		xi := make([]float64, bins.Len())
		own := overdensity([3]float64{})
		for cell, n := range counts.ByRegion[region] {
			xi[cell] = bins.Xi(cell, float64(n)*regions/possible) - own
			shifts := separations[cell]
			for _, shift := range shifts {
				xi[cell] -= overdensity(shift) / float64(len(shifts))
			}
		}
		// Without the region, xi is (regions * xi_whole - xi_region) / (regions - 1).
		floats.AddScaled(xi, -regions, e.Xi)
		floats.Scale(1/(1-regions), xi)
		e.LeftOut[region] = xi
	})
	return e, nil
}

// mesh holds the number of points below each corner of its cells, over two lengths of the box.
type mesh struct {
	side  int
	below []float64
}

func newMesh(world mpi.Comm, points []pairs.Point, divisions int) *mesh {
	// Cells are much finer than regions, unless they would be nearly empty.
	perRegion := math.Cbrt(float64(world.Total(int64(len(points))))) / float64(divisions)
	const mostCellsPerSide = 64
	side := divisions * max(1, min(int(perRegion), mostCellsPerSide/divisions))
	counts := make([]int64, side*side*side)
	for _, p := range points {
		counts[cellOf(p, side)]++
	}
	world.Sum(counts)
	n := 2*side + 1
	m := &mesh{side, make([]float64, n*n*n)}
	for x := range n - 1 {
		for y := range n - 1 {
			var inRow float64
			for z := range n - 1 {
				inRow += float64(counts[(x%side*side+y%side)*side+z%side])
				i := ((x+1)*n+y+1)*n + z + 1
				m.below[i] = inRow + m.below[i-n] + m.below[i-n*n] - m.below[i-n*n-n]
			}
		}
	}
	return m
}

// inCube counts the points in a cube, whose corner and side are in lengths of the box. Points are
// taken to fill their cells evenly.
func (m *mesh) inCube(corner [3]float64, side float64) (points float64) {
	var places [3][4]int
	var weights [3][4]float64
	for axis, start := range corner {
		first, part := math.Modf((start - math.Floor(start)) * float64(m.side))
		i := int(first)
		width := int(math.Round(side * float64(m.side)))
		// The count is the cumulative one at the far face minus that at the near face, each interpolated between two corners.
		places[axis] = [4]int{i, i + 1, i + width, i + width + 1}
		weights[axis] = [4]float64{part - 1, -part, 1 - part, part}
	}
	n := 2*m.side + 1
	for x := range 4 {
		for y := range 4 {
			row := m.below[(places[0][x]*n+places[1][y])*n:]
			z, w := &places[2], &weights[2]
			points += weights[0][x] * weights[1][y] * (w[0]*row[z[0]] + w[1]*row[z[1]] + w[2]*row[z[2]] + w[3]*row[z[3]])
		}
	}
	return points
}
