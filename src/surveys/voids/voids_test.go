//go:build !noqhull

package voids

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"

	"galaxynet/src/machine/threads"
	"galaxynet/src/surveys/voids/voronoi"
	"galaxynet/src/testkit"
)

func TestAHoleAcrossTheCornerOfABoxIsOneVoid(t *testing.T) {
	const size, radius = 100.0, 25.0
	random := rand.New(rand.NewPCG(1, 2))
	hole := r3.Vec{X: 98, Y: 3, Z: 50}
	apart := func(p r3.Vec) float64 {
		return r3.Norm(r3.Vec{X: math.Remainder(p.X-hole.X, size), Y: math.Remainder(p.Y-hole.Y, size), Z: p.Z - hole.Z})
	}
	galaxies := []r3.Vec{hole}
	for len(galaxies) < 5000 {
		if p := r3.Scale(size, r3.Vec{X: random.Float64(), Y: random.Float64(), Z: random.Float64()}); apart(p) > radius {
			galaxies = append(galaxies, p)
		}
	}
	zones := testkit.Must(Find(threads.NewPool(1), galaxies, voronoi.Region{BoxSize: size}))
	var volume, members float64
	for _, z := range zones {
		volume += z.Volume
		members += float64(z.Galaxies)
	}
	testkit.Near(t, "volume of all zones", volume, size*size*size, 1e-3)
	testkit.Near(t, "their galaxies", members, 5000, 0)
	testkit.Near(t, "core", float64(zones[0].Core), 0, 0)
	testkit.Near(t, "distance from the hole", apart(zones[0].Centre), 0, 2)
	testkit.Near(t, "radius, with the walls that drain into it", zones[0].Radius(), 1.5*radius, 0.5*radius)
}
