package sky

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"galaxynet/src/surveys/kdtree"
)

// record thins to n(z) with a surplus for the collisions of fibres, lets them collide, and thins again.
// So all simulations have nearly the same number of galaxies, which inference then cannot rely on.
func (s *Survey) record(objects []Object, random *rand.Rand) (recorded []Object, short bool) {
	const margin = 1.05
	random.Shuffle(len(objects), func(i, k int) { objects[i], objects[k] = objects[k], objects[i] })
	trial, _ := s.thin(objects, 1)
	surplus := margin * float64(len(trial)) / float64(max(1, len(s.collide(trial, random))))
	objects, _ = s.thin(objects, surplus)
	return s.thin(s.collide(objects, random), 1)
}

// thin keeps the first objects of each shell, up to some multiple of n(z). short says that over 1% are lacking.
func (s *Survey) thin(objects []Object, factor float64) (kept []Object, short bool) {
	room := s.expected()
	wanted := 0.0
	for i := range room {
		room[i] = math.Round(factor * room[i])
		wanted += room[i]
	}
	for _, o := range objects {
		if i := s.shellAt(o.Redshift); room[i] > 0 {
			kept = append(kept, o)
			room[i]--
		}
	}
	return kept, float64(len(kept)) < 0.99*wanted
}

// collide gives each close pair whose galaxies are both still there a chance to lose one. It overwrites objects.
func (s *Selection) collide(objects []Object, random *rand.Rand) []Object {
	if s.CollisionAngle*s.CollisionChance == 0 {
		return objects
	}
	directions := make([]r3.Vec, len(objects))
	for i, o := range objects {
		directions[i] = o.Direction
	}
	tree := kdtree.New(directions)
	chord := 2 * math.Sin(s.CollisionAngle/3600*degree/2)
	for _, a := range tree.Tiles(math.MaxInt)[0].Points {
		tree.Within(kdtree.Around(a.Vec, chord), func(b kdtree.Point) {
			pair := [2]*Object{&objects[a.Index], &objects[b.Index]}
			isClose := a.Index < b.Index && r3.Norm2(r3.Sub(a.Vec, b.Vec)) < chord*chord
			if isClose && pair[0].Weight*pair[1].Weight > 0 && random.Float64() < s.CollisionChance {
				pair[random.IntN(2)].Weight = 0
			}
		})
	}
	return slices.DeleteFunc(objects, func(o Object) bool { return o.Weight == 0 })
}
