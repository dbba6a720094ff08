package pointfile

import (
	"os"

	"gonum.org/v1/gonum/spatial/r3"

	"galaxynet/src/clustering/pairs"
	"galaxynet/src/clustering/periodic"
	"galaxynet/src/machine/mpi"
)

// Positions reads a whole file of points in a periodic cube, on one rank.
func Positions(path string, boxSize float64, threads int) ([]r3.Vec, error) {
	cube := periodic.NewBox([3]float64{boxSize, boxSize, boxSize})
	r := Reader{Box: cube, World: mpi.Self, Threads: threads, ScratchFolder: os.TempDir()}
	points, err := r.Read(path, 0)
	positions := make([]r3.Vec, len(points))
	for i, p := range points {
		positions[i] = r3.Scale(boxSize/pairs.LatticeSteps, r3.Vec{X: float64(p[0]), Y: float64(p[1]), Z: float64(p[2])})
	}
	return positions, err
}
