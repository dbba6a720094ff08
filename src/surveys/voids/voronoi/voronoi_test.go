//go:build !noqhull

package voronoi

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/spatial/r3"
	"pgregory.net/rapid"

	"galaxynet/src/machine/threads"
	"galaxynet/src/testkit"
)

var one, two = threads.NewPool(1), threads.NewPool(2)

// scattered puts points in the unit box, with a share of them in a few tight clumps.
func scattered(n int, clumped float64, seed uint64) (points []r3.Vec) {
	random := rand.New(rand.NewPCG(seed, 1))
	for i := range n {
		p := r3.Vec{X: random.Float64(), Y: random.Float64(), Z: random.Float64()}
		if i > 5 && random.Float64() < clumped {
			p = r3.Add(r3.Scale(0.99, points[random.IntN(5)]), r3.Scale(0.01, p))
		}
		points = append(points, p)
	}
	return points
}

func TestCellsFillThePeriodicBox(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		count := rapid.IntRange(1, 150).Draw(r, "n")
		points := scattered(count, rapid.Float64Range(0, 1).Draw(r, "clumped"), rapid.Uint64().Draw(r, "seed"))
		points = append(points, points[:rapid.IntRange(0, len(points)).Draw(r, "twice")]...)
		cells := testkit.Must(Tessellate(one, points, Region{BoxSize: 1}))
		if total := floats.Sum(cells.Volumes); !(math.Abs(total-1) < 1e-6) || slices.Min(cells.Volumes) <= 0 {
			r.Fatalf("the cells hold %v, the least %v", total, slices.Min(cells.Volumes))
		}
	})
}

func TestTilesFitTogether(t *testing.T) {
	points := scattered(2*tileSize+1, 0.7, 3)
	cells := testkit.Must(Tessellate(two, points, Region{BoxSize: 1}))
	testkit.Near(t, "volume", floats.Sum(cells.Volumes), 1, 1e-9)
	for i, neighbours := range cells.Neighbours {
		for _, n := range neighbours {
			if !slices.Contains(cells.Neighbours[n], int32(i)) {
				t.Fatalf("cell %d touches %d, but not the reverse", i, n)
			}
		}
	}
}

func TestVolumesMatchCountingNearestPoints(t *testing.T) {
	const probes = 200_000
	points := scattered(20, 0, 5)
	counts := make([]float64, len(points))
	for _, probe := range scattered(probes, 0, 6) {
		var distances [20]float64
		for i, p := range points {
			d := r3.Sub(p, probe)
			distances[i] = r3.Norm2(r3.Sub(d, r3.Vec{X: math.Round(d.X), Y: math.Round(d.Y), Z: math.Round(d.Z)}))
		}
		counts[floats.MinIdx(distances[:])]++
	}
	for i, volume := range testkit.Must(Tessellate(one, points, Region{BoxSize: 1})).Volumes {
		testkit.Near(t, "probes in a cell", counts[i], volume*probes, 4*math.Sqrt(counts[i]))
	}
}

func TestALatticeHasEqualCells(t *testing.T) {
	const side = 20
	var points []r3.Vec
	for i := range side * side * side {
		points = append(points, r3.Vec{X: float64(i % side), Y: float64(i / side % side), Z: float64(i / side / side)})
	}
	volumes := testkit.Must(Tessellate(one, points, Region{BoxSize: side})).Volumes
	testkit.Near(t, "least", slices.Min(volumes), 1, 1e-3)
	testkit.Near(t, "greatest", slices.Max(volumes), 1, 1e-3)
	open := Region{Inside: r3.NewBox(0, 0, 0, side-1, side-1, side-1).Contains}
	testkit.Near(t, "inner cells", floats.Sum(testkit.Must(Tessellate(one, points, open)).Volumes), math.Pow(side-2, 3), 0.01)
}

func TestManyCoincidentPointsShareOneCell(t *testing.T) {
	points := append(scattered(3000, 0, 1), slices.Repeat([]r3.Vec{{X: 0.5, Y: 0.5, Z: 0.5}}, tileSize)...)
	volumes := testkit.Must(Tessellate(one, points, Region{BoxSize: 1})).Volumes
	testkit.Near(t, "all cells", floats.Sum(volumes), 1, 1e-5)
	single := testkit.Must(Tessellate(one, points[:3001], Region{BoxSize: 1}))
	testkit.Near(t, "theirs", floats.Sum(volumes[3000:]), single.Volumes[3000], 1e-5)
}

func TestFewOrFlatPointsOfASurveyHaveOnlyEdgeCells(t *testing.T) {
	flat := scattered(300, 0, 1)
	for i := range flat {
		flat[i].Z = 0.5
	}
	for _, points := range [][]r3.Vec{nil, flat[:1], {flat[0], flat[0]}, scattered(4, 0, 1), flat} {
		cells := testkit.Must(Tessellate(one, points, Region{Inside: r3.NewBox(0, 0, 0, 1, 1, 1).Contains}))
		testkit.Near(t, "volume", floats.Sum(cells.Volumes), 0, 0)
	}
}

func BenchmarkTessellate(b *testing.B) {
	points := scattered(60_000, 0, 1)
	for b.Loop() {
		testkit.Must(Tessellate(one, points, Region{BoxSize: 1}))
	}
}
