package pairs_test

import (
	"fmt"
	"log"

	"galaxynet/src/clustering/pairs"
	"galaxynet/src/machine/device"
	"galaxynet/src/machine/mpi"
	"galaxynet/src/machine/threads"
)

// Three points on a line are 1.5, 2.5 and 4 apart, the last two across the face of the box. Each pair counts twice.
func Example() {
	const boxSize, muBins = 100, 1
	var points []pairs.Point
	for _, x := range []float64{1, 2.5, 98.5} {
		points = append(points, pairs.Place(x, 50, 50, boxSize))
	}
	bins, err := pairs.NewShells([]float64{1, 2, 5}, muBins, boxSize)
	if err != nil {
		log.Fatal(err)
	}
	pool := threads.NewPool(1)
	var tree pairs.Tree
	tree.Build(pool, points, bins)
	fmt.Println(pairs.Count(mpi.Self, device.CPU(pool), &tree, &tree, bins).Pairs)
	// Output: [2 4]
}
