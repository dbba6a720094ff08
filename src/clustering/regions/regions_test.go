package regions

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"galaxynet/src/clustering/pairs"
	"galaxynet/src/machine/device"
	"galaxynet/src/machine/mpi"
	"galaxynet/src/machine/threads"
	"galaxynet/src/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m, compareWithOneTree) }

var cpu = device.CPU(threads.NewPool(1))

// clumpy has points in groups, of which half crowd into one corner of the box.
func clumpy(random *rand.Rand, groups, members int, spread float64) (points []pairs.Point) {
	for group := range groups {
		side := 100.0
		if group%2 == 1 {
			side = 20
		}
		x, y, z := side*random.Float64(), side*random.Float64(), side*random.Float64()
		for range members {
			near := func(centre float64) float64 { return centre + spread*random.NormFloat64() }
			points = append(points, pairs.Place(near(x), near(y), near(z), 100))
		}
	}
	return points
}

// compareWithOneTree runs on every rank. Package pairs holds one tree to brute force.
func compareWithOneTree() {
	world := testkit.Must(mpi.Start())
	random := rand.New(rand.NewPCG(1, 2))
	defer mpi.Exit(0)
	defer mpi.Stop()
	mine := func(points []pairs.Point) []pairs.Point {
		from, to := world.Share(int64(len(points)))
		return slices.Clone(points[from:to])
	}
	agreed := 0
	for _, points := range [][]pairs.Point{
		nil, clumpy(random, 1, 1, 1), clumpy(random, 1, 3, 1), clumpy(random, 2, 200, 0), clumpy(random, 300, 10, 2),
	} {
		for _, bins := range []*pairs.Bins{
			testkit.Must(pairs.NewShells([]float64{0, 1, 3}, 1, 100)), testkit.Must(pairs.NewShells([]float64{0.5, 20, 50}, 4, 100)),
			testkit.Must(pairs.NewRings([]float64{0, 2, 7}, 45, 100)),
		} {
			for _, cross := range []bool{false, true} {
				task := Task{Points: mine(points), Bins: bins, Cross: cross, Divisions: 3}
				others := clumpy(random, 50, 10, 5)
				var a, b pairs.Tree
				a.Build(cpu.Pool(), slices.Clone(points), bins)
				second := &a
				whole := Task{Points: slices.Clone(points), Bins: bins, Cross: cross, Divisions: 3}
				if cross {
					task.Others = mine(others)
					whole.Others = slices.Clone(others)
					second = &b
					b.Build(cpu.Pool(), others, bins)
				}
				got := testkit.Must(Count(world, cpu, task))
				alone := testkit.Must(Count(mpi.Self, cpu, whole))
				oneTree := pairs.Count(mpi.Self, cpu, &a, second, bins)
				if slices.Equal(got.Total(), oneTree.Pairs) && slices.EqualFunc(got.ByRegion, alone.ByRegion, slices.Equal) {
					agreed++
				}
			}
		}
	}
	large := Task{Points: mine(clumpy(random, 10000, 10, 2)), Bins: testkit.Must(pairs.NewShells([]float64{0, 3}, 1, 100))}
	effort := testkit.Must(Count(world, cpu, large)).Effort
	var total int64
	for _, n := range effort.PairsCompared {
		total += n
	}
	balanced := float64(slices.Max(effort.PairsCompared)) < 1.4*float64(total)/float64(world.Size)
	fmt.Printf("%d agree; balanced: %v %v\n", agreed, balanced, effort.PairsCompared)
}

func TestAnyNumberOfRanksCountsAsOneTreeDoes(t *testing.T) {
	for _, ranks := range []int{1, 2, 3, 7} {
		if output, err := testkit.Launch(t, ranks); err != nil || strings.Count(output, "30 agree; balanced: true") != ranks {
			t.Errorf("%v\n%s", err, output)
		}
	}
}

func TestJackknifeErrorsMatchTheScatterBetweenBoxes(t *testing.T) {
	bins := testkit.Must(pairs.NewShells([]float64{0.5, 1, 8, 10}, 1, 100))
	random := rand.New(rand.NewPCG(3, 4))
	var values, errors [3][]float64
	for range 60 {
		var points []pairs.Point
		for range 1000 {
			x, y, z := 100*random.Float64(), 100*random.Float64(), 100*random.Float64()
			for range 5 {
				points = append(points, pairs.Place(x+random.NormFloat64(), y+random.NormFloat64(), z+random.NormFloat64(), 100))
			}
		}
		e := testkit.Must(Correlate(mpi.Self, cpu, points, bins, 3))
		for bin := range values {
			value, sigma := e.Derive(func(xi []float64) float64 { return xi[bin] })
			values[bin] = append(values[bin], value)
			errors[bin] = append(errors[bin], sigma)
		}
	}
	// Far beyond the groups, the scatter is that of the pairs alone. Without the terms in R the error would be twice that.
	testkit.Near(t, "xi between groups", stat.Mean(values[2], nil), 0, 0.01)
	testkit.Near(t, "error over scatter", stat.Mean(errors[2], nil)/stat.StdDev(values[2], nil), 1, 0.3)

	one := testkit.Must(Correlate(mpi.Self, cpu, []pairs.Point{{}}, bins, 2))
	if value, sigma := one.Derive(func(xi []float64) float64 { return xi[0] }); !math.IsNaN(value) || !math.IsNaN(sigma) {
		t.Errorf("one point has xi = %v +- %v", value, sigma)
	}
}
