package kdtree

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"
	"pgregory.net/rapid"
)

func TestSearchesMatchBruteForce(t *testing.T) {
	coordinate := rapid.Map(rapid.IntRange(0, 12), func(i int) float64 { return float64(i) }) // so that many are equal
	point := rapid.Custom(func(r *rapid.T) r3.Vec {
		return r3.Vec{X: coordinate.Draw(r, "x"), Y: coordinate.Draw(r, "y"), Z: coordinate.Draw(r, "z")}
	})
	rapid.Check(t, func(r *rapid.T) {
		n := rapid.IntRange(0, 300).Draw(r, "n")
		points := rapid.SliceOfN(point, n, n).Draw(r, "points")
		from := point.Draw(r, "from")
		tree := New(points)
		box := Around(from, 3)
		search := Search{From: from, Squared: math.Inf(1)}
		var got, want []int32
		least := math.Inf(1)
		for i, p := range points {
			least = min(least, r3.Norm2(r3.Sub(p, from)))
			if box.Contains(p) {
				want = append(want, int32(i))
			}
		}
		tree.Nearest(&search)
		tree.Within(box, func(p Point) { got = append(got, p.Index) })
		slices.Sort(got)
		if search.Squared != least || !slices.Equal(got, want) {
			r.Fatalf("got %v and %v, want %v and %v", search.Squared, got, least, want)
		}
	})
}
