//go:build !noqhull

package qhull

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"

	"galaxynet/src/testkit"
)

func TestAPointInATetrahedronSplitsItIntoFour(t *testing.T) {
	const inner = 4
	points := []r3.Vec{{}, {X: 1}, {Y: 1}, {Z: 1}, inner: {X: 0.2, Y: 0.2, Z: 0.3}}
	tetrahedra := testkit.Must(Delaunay(points))
	volume := 0.0
	for _, corners := range tetrahedra {
		if !slices.Contains(corners[:], inner) {
			t.Errorf("%v lacks the inner point", corners)
		}
		edge := func(i int) r3.Vec { return r3.Sub(points[corners[i]], points[corners[0]]) }
		volume += math.Abs(r3.Dot(edge(1), r3.Cross(edge(2), edge(3)))) / 6
	}
	testkit.Near(t, "tetrahedra", float64(len(tetrahedra)), 4, 0)
	testkit.Near(t, "volume", volume, 1.0/6, 1e-12)
}

func TestPointsInAPlaneAreAnError(t *testing.T) {
	_, err := Delaunay([]r3.Vec{{}, {X: 1}, {Y: 1}, {X: 1, Y: 2}, {X: 3, Y: 1}, {X: 2, Y: 5}})
	testkit.Refused(t, err, "the triangulation failed")
}
