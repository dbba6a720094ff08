package halobox

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"

	"galaxynet/src/haloes/cosmology"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/testkit"
)

func TestOrientationsAreAllDifferent(t *testing.T) {
	v := r3.Vec{X: 1, Y: 2, Z: 4}
	turned := map[r3.Vec]bool{}
	for o := range Orientation(Orientations) {
		turned[o.Turn(v)] = true
		testkit.Near(t, "length", r3.Norm2(o.Turn(v)), 21, 0)
	}
	if len(turned) != Orientations || Orientation(0).Turn(v) != v {
		t.Errorf("%d orientations differ, and the first gives %v", len(turned), Orientation(0).Turn(v))
	}
}

func TestRedshiftSpaceShiftsAlongZAndWraps(t *testing.T) {
	// At z = 3 without a cosmological constant H is 800 h km/s/Mpc, so 600 km/s are 3 Mpc/h.
	header := schema.Header{Scale: 0.25, BoxSize: 200, Cosmology: cosmology.Cosmology{H: 0.5, OmegaMatter: 1}}
	galaxy := Galaxy{Position: r3.Vec{X: 1, Y: -1, Z: 99}, Velocity: r3.Vec{X: 50, Y: 50, Z: 600}}
	got := InRedshiftSpace(header, slices.Values([]Galaxy{galaxy}), 0)
	testkit.Near(t, "error", r3.Norm(r3.Sub(got[0], r3.Vec{X: 1, Y: 99, Z: 2})), 0, 1e-12)
}
