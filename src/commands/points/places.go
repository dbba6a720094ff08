package points

import (
	"os"

	"gonum.org/v1/gonum/spatial/r3"

	"galaxynet/src/clustering/pairs"
	"galaxynet/src/machine/mpi"
)

// Places reads a whole file of points in a periodic box, for other commands.
func Places(path string, boxSize float64, threads int) ([]r3.Vec, error) {
	r := reader{box: newBox([3]float64{boxSize, boxSize, boxSize}), world: mpi.Self, threads: threads, scratchFolder: os.TempDir()}
	points, err := r.read(path, 0)
	places := make([]r3.Vec, len(points))
	for i, p := range points {
		places[i] = r3.Scale(boxSize/pairs.LatticeSteps, r3.Vec{X: float64(p[0]), Y: float64(p[1]), Z: float64(p[2])})
	}
	return places, err
}
