package pairs

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"galaxynet/src/machine/device"
	"galaxynet/src/machine/mpi"
	"galaxynet/src/machine/threads"
	"galaxynet/src/testkit"
)

var pool = threads.NewPool(3)

// clustered scatters points about a few centres, some on top of each other.
func clustered(n int, spread, boxSize float64, seed uint64) (points []Point) {
	random := rand.New(rand.NewPCG(seed, 0))
	var centre [3]float64
	for i := range n {
		if i%40 == 0 {
			centre = [3]float64{boxSize * random.Float64(), boxSize * random.Float64(), boxSize * random.Float64()}
		}
		s := spread * float64(random.IntN(5))
		near := func(x float64) float64 { return x + s*random.NormFloat64() }
		points = append(points, Place(near(centre[0]), near(centre[1]), near(centre[2]), boxSize))
	}
	return points
}

// bruteForce counts in float64, with every separation and mu moved by a factor.
func bruteForce(first, second []Point, b *Bins, factor float64) []int64 {
	counts := make([]int64, b.Len())
	for _, p := range first {
		for _, q := range second {
			var d [3]float64
			for axis := range d {
				d[axis] = math.Remainder((float64(p[axis])-float64(q[axis]))/LatticeSteps, 1) * b.BoxSize
			}
			s := math.Sqrt(d[0]*d[0] + d[1]*d[1] + d[2]*d[2])
			mu := 0
			if b.PiMax > 0 {
				s = math.Sqrt(d[0]*d[0] + d[1]*d[1])
			} else if s > 0 {
				mu = min(int(math.Abs(d[2])/s*factor*float64(b.MuBins)), b.MuBins-1)
			}
			bin := slices.IndexFunc(b.Edges, func(edge float64) bool { return s*factor < edge }) - 1
			if bin >= 0 && (b.PiMax == 0 || math.Abs(d[2]) < b.PiMax) {
				counts[bin*b.MuBins+mu]++
			}
		}
	}
	return counts
}

func count(points []Point, bins *Bins) []int64 {
	var tree Tree
	tree.Build(pool, slices.Clone(points), bins)
	return Count(mpi.Self, device.CPU(pool), &tree, &tree, bins).Pairs
}

func TestCountsEqualBruteForce(t *testing.T) {
	testkit.OnEveryKernel(t, func(t *testing.T) {
		rapid.Check(t, func(t *rapid.T) {
			seed := rapid.Uint64().Draw(t, "seed")
			spread := rapid.SampledFrom([]float64{0, 0.01, 1, 30}).Draw(t, "spread")
			points := clustered(rapid.IntRange(1, 300).Draw(t, "points"), spread, 100, seed)
			edges := []float64{rapid.SampledFrom([]float64{0, 0.001}).Draw(t, "first")}
			n := rapid.IntRange(1, 30).Draw(t, "bins")
			top := rapid.Float64Range(1, 50).Draw(t, "top")
			for len(edges) <= n {
				edges = append(edges, top*math.Pow(1.25, float64(len(edges)-n)))
			}
			bins := testkit.Must(NewRings(edges, rapid.Float64Range(0.1, 50).Draw(t, "pimax"), 100))
			if muBins := rapid.SampledFrom([]int{0, 1, 1, 7}).Draw(t, "mu bins"); muBins > 0 {
				bins = testkit.Must(NewShells(edges, muBins, 100))
			}
			want := bruteForce(points, points, bins, 1-3e-7)
			if !slices.Equal(want, bruteForce(points, points, bins, 1+3e-7)) {
				t.Skip("a pair lies within float32's rounding of an edge")
			}
			if edges[0] == 0 {
				want[0] -= int64(len(points))
			}
			if got := count(points, bins); !slices.Equal(got, want) {
				t.Fatalf("got %v, want %v", got, want)
			}
			var tree Tree
			tree.Build(pool, slices.Clone(points), bins)
			if got, want := tree.Neighbours(bins).Around(points[0]), bruteForce(points[:1], points, bins, 1); !slices.Equal(got, want) {
				t.Fatalf("neighbours: got %v, want %v", got, want)
			}
		})
	})
}

func TestLargeTreeEqualsBruteForce(t *testing.T) {
	points := clustered(4500, 1, 100, 1)
	bins := testkit.Must(NewRings([]float64{0.1, 1, 5, 20}, 15, 100))
	if got, want := count(points, bins), bruteForce(points, points, bins, 1); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAwkwardPoints(t *testing.T) {
	for name, c := range map[string]struct {
		boxSize, low, high float64
		xs                 []float64
		pairs              int64
	}{
		"on the edge of the box":        {1000, 1, 2, []float64{1000, -1e-6, 1.5}, 2},
		"a first bin from 0":            {100, 0, 1, []float64{1, 1, 50}, 1},
		"10 kpc at the corner of 6 Gpc": {5900, 0.0099, 0.0101, []float64{5899.995, 0.005}, 1},
		"one point":                     {100, 0, 1, []float64{1}, 0},
		"no point":                      {100, 0, 1, nil, 0},
		"all in one place":              {100, 0, 1, make([]float64, 5000), 5000 * 4999 / 2},
	} {
		var points []Point
		for _, x := range c.xs {
			points = append(points, Place(x, 1, 1, c.boxSize))
		}
		if got := count(points, testkit.Must(NewRings([]float64{c.low, c.high}, 1, c.boxSize)))[0]; got != 2*c.pairs {
			t.Errorf("%s: %d, want twice %d", name, got, c.pairs)
		}
	}
}

func TestSmallSamplesUseNTimesNMinusOne(t *testing.T) {
	bins := testkit.Must(NewRings([]float64{1, 2}, 2, 10))
	counts := count([]Point{Place(1, 1, 1, 10), Place(2.5, 1, 1, 10)}, bins)
	testkit.Near(t, "wp of two", bins.Correlation(counts, 2)[0], 4*(1000/(3*math.Pi*4)-1), 1e-9)
	testkit.Near(t, "wp of one", bins.Correlation([]int64{0}, 1)[0], 0, 0)
	_, err := NewRings([]float64{40, 60}, 10, 100)
	testkit.Refused(t, err, "half the box, 50")
}

func BenchmarkWp(b *testing.B) {
	points := clustered(30000, 3, 200, 1)
	single := threads.NewPool(1)
	var edges []float64
	for k := range 13 {
		edges = append(edges, 0.01*math.Pow(10, 0.3*float64(k)))
	}
	bins := testkit.Must(NewRings(edges, 14.8, 200))
	tree := new(Tree)
	b.Run("build", func(b *testing.B) {
		for b.Loop() {
			tree.Build(single, slices.Clone(points), bins)
		}
	})
	b.Run("count", func(b *testing.B) {
		for b.Loop() {
			Count(mpi.Self, device.CPU(single), tree, tree, bins)
		}
	})
}
