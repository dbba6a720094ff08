package points

import (
	"gonum.org/v1/gonum/spatial/r3"

	"galaxynet/src/clustering/pointfile"
)

// Places is pointfile.Positions.
func Places(path string, boxSize float64, threads int) ([]r3.Vec, error) {
	return pointfile.Positions(path, boxSize, threads)
}
