package periodic

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"galaxynet/src/clustering/regions"
	"galaxynet/src/machine/device"
	"galaxynet/src/machine/mpi"
	"galaxynet/src/machine/threads"
	"galaxynet/src/testkit"
)

func TestAFlatBoxCountsAcrossAllItsFaces(t *testing.T) {
	box := NewBox([3]float64{30, 20, 10})
	edges := []float64{1, 3, 5}
	task := regions.Task{Bins: testkit.Must(box.Shells(edges, 1))}
	random := rand.New(rand.NewPCG(1, 2))
	positions := make([][3]float64, 400)
	for i := range positions {
		for axis, side := range box.Sides {
			positions[i][axis] = side * random.Float64()
		}
		task.Points = append(task.Points, testkit.Must(box.Place(positions[i])))
	}
	want := make([]int64, len(edges)-1)
	for _, p := range positions {
		for _, q := range positions {
			var distance float64
			for axis, side := range box.Sides {
				distance = math.Hypot(distance, math.Remainder(p[axis]-q[axis], side))
			}
			if above, _ := slices.BinarySearch(edges, distance); above > 0 && above < len(edges) {
				want[above-1]++
			}
		}
	}
	counts := testkit.Must(box.Count(mpi.Self, device.CPU(threads.NewPool(1)), task))
	if !slices.Equal(counts.Total(), want) {
		t.Errorf("got %v, want %v", counts.Total(), want)
	}
	for _, xi := range box.Correlation(task, counts) {
		testkit.Near(t, "xi of random points", xi, 0, 0.08)
	}
}

func TestWhatTheBoxCannotHoldIsRefused(t *testing.T) {
	box := NewBox([3]float64{30, 20, 10})
	_, err := box.Shells([]float64{1, 6}, 1)
	testkit.Refused(t, err, "half the box, 5")
	_, err = box.Rings([]float64{1, 6}, 1e-9)
	testkit.Refused(t, err, "PiMax is 1e-09")
	_, err = box.Place([3]float64{1, 1, 16})
	testkit.Refused(t, err, "not in a box of BoxSize 30,20,10")
}
