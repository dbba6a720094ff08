package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"galaxynet/src/testkit"
)

type place = [3]float64

func uniformPoints(seed uint64, n int, sides place) (points []place) {
	random := rand.New(rand.NewPCG(seed, 2))
	for range n {
		points = append(points, place{sides[0] * random.Float64(), sides[1] * random.Float64(), sides[2] * random.Float64()})
	}
	return points
}

func pointRows(points []place) string {
	var text strings.Builder
	for _, p := range points {
		fmt.Fprintln(&text, p[0], p[1], p[2])
	}
	return text.String()
}

// everyPair compares all pairs, in shells or, with a piMax, in rings.
func everyPair(points, others []place, sides place, edges []float64, piMax float64) []float64 {
	counts := make([]float64, len(edges)-1)
	for _, p := range points {
		for _, q := range others {
			along := func(axis int) float64 { return math.Remainder(p[axis]-q[axis], sides[axis]) }
			separation := math.Hypot(along(0), along(1))
			if piMax == 0 {
				separation = math.Hypot(separation, along(2))
			} else if math.Abs(along(2)) >= piMax {
				continue
			}
			if above, _ := slices.BinarySearch(edges, separation); p != q && above > 0 && above < len(edges) {
				counts[above-1]++
			}
		}
	}
	return counts
}

func TestPairsInABoxOfThreeSidesEqualBruteForce(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	t.Chdir(t.TempDir())
	sides := place{70, 100, 30}
	points := uniformPoints(1, 700, sides)
	others := uniformPoints(2, 300, sides)
	points[0] = place{70, -1e-9, 30}
	points[1] = place{-3, 104, 31}
	cross := "CrossFile=" + testkit.Write(t, "others", pointRows(others))
	for keys, want := range map[string][]float64{
		"Bins=0,5,15":                       everyPair(points, points, sides, []float64{0, 5, 15}, 0),
		"Bins=0,5,15 " + cross:              everyPair(points, others, sides, []float64{0, 5, 15}, 0),
		"Bins=1,9,35 Statistic=wp PiMax=15": everyPair(points, points, sides, []float64{1, 9, 35}, 15),
	} {
		for _, ranks := range []int{1, 3} {
			rows := countPairs(t, ranks, pointRows(points), append(strings.Fields(keys), "BoxSize=70,100,30", "Threads=2")...)
			if got := []float64{rows[0][2], rows[1][2]}; !slices.Equal(got, want) {
				t.Errorf("%s on %d ranks: %v, want %v", keys, ranks, got, want)
			}
		}
	}
	refuse(t, 1, []string{"pairs", "PointFile=any", "BoxSize=70,100,30", "Bins=1,16"}, "half the box, 15")
	refuse(t, 1, []string{"mock", "BoxSize=70,100,30"}, "three different sides")
}

func TestAFlatBoxIsRefusedAsACube(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	flat := testkit.Text(testkit.Data(t, "cases/flat-box.npy"))
	keys := []string{"pairs", "PointFile=" + testkit.Write(t, "flat.npy", flat), "Bins=5,10,25"}
	t.Chdir(t.TempDir())
	refuse(t, 2, append(keys, "BoxSize=100"), "z runs only from 0 to 50", "three sides")
	for _, row := range countPairs(t, 1, flat, "Bins=5,10,25", "BoxSize=100,100,50") {
		testkit.Near(t, "xi of random points", row[3], 0, 3*math.Sqrt(2/row[2]))
	}
	if again := galaxynet(t, 1, "pairs", results+"pairs.param"); !strings.Contains(again, "5 10 181922 ") {
		t.Errorf("the record gives:\n%s", again)
	}
}

func TestPointsMustFillTheirBoxButMayCluster(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	t.Chdir(t.TempDir())
	cube := uniformPoints(1, 4000, place{100, 100, 100})
	cornerless := slices.DeleteFunc(slices.Clone(cube), func(p place) bool { return p[0] > 75 && p[1] > 75 })
	for _, c := range []struct {
		points          []place
		boxSize, reason string
	}{
		{cube, "100,108,100", "y runs only"}, {cube, "300", "x runs only"}, {cube, "1e5", "x runs only"},
		{cube, "100,100,70", "larger box"}, {cornerless, "100", "x from 75 to 100, y from 75 to 100"},
	} {
		path := testkit.Write(t, "p", pointRows(c.points))
		refuse(t, 1, []string{"pairs", "PointFile=" + path, "BoxSize=" + c.boxSize, "Bins=1,5"}, c.reason)
	}
	if row := countPairs(t, 1, pointRows(cube), "BoxSize=300", "Bins=1,5", "PartialBox=yes")[0]; row[2] == 0 || !math.IsNaN(row[3]) {
		t.Errorf("a partial box gives %v", row)
	}

	var grid, clumps []place
	centres := uniformPoints(3, 5, place{100, 100, 100})
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 1000 {
		grid = append(grid, place{float64(i % 10 * 10), float64(i / 10 % 10 * 10), float64(i / 100 * 10)})
		centre := centres[i%len(centres)]
		clumps = append(clumps, place{centre[0] + random.NormFloat64(), centre[1] + random.NormFloat64(), centre[2] + random.NormFloat64()})
	}
	for _, points := range [][]place{grid, clumps} {
		want := everyPair(points, points, place{100, 100, 100}, []float64{1, 11}, 0)[0]
		testkit.Near(t, "pairs", countPairs(t, 1, pointRows(points), "BoxSize=100", "Bins=1,11")[0][2], want, 0)
	}
}

func TestAHundredThousandBinsAddUpToTen(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	t.Chdir(t.TempDir())
	text := pointRows(uniformPoints(1, 2000, place{50, 50, 50}))
	for _, statistic := range [][]string{{"Statistic=xi"}, {"Statistic=wp", "PiMax=7"}} {
		sums := make([]float64, 10)
		for bin, row := range countPairs(t, 1, text, append(statistic, "BoxSize=50", "Bins=lin:0:10:100000")...) {
			sums[bin/10000] += row[2]
		}
		for bin, row := range countPairs(t, 1, text, append(statistic, "BoxSize=50", "Bins=lin:0:10:10")...) {
			testkit.Near(t, statistic[0], sums[bin], row[2], 0)
		}
	}
}
