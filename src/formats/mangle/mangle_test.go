package mangle

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"

	"galaxynet/src/testkit"
)

// Two polygons: the northern sky beyond 30 degrees without the pole's own 60, and over it the half with x > 0 of that cap.
const sample = `2 polygons
pixelization 0s
snapped
polygon 0 ( 2 caps, 0.5 weight, 0 pixel, 2.3 str):
 0 0 1 0.5
 0 0 1 -0.133974596
polygon 1 ( 2 caps, 1 weight, 1.57 str):
 0 0 1 0.5
 1 0 0 1
`

// areas are those with any weight and by weight, in steradians.
func areas(m *Mask, draws int) (area, weighted float64) {
	random := rand.New(rand.NewPCG(1, 1))
	for range draws {
		if weight, _ := m.Weight(m.Draw(random)); weight != 0 {
			area += m.Cover() / float64(draws)
			weighted += weight * m.Cover() / float64(draws)
		}
	}
	return area, weighted
}

func checkAgainstEveryPolygon(t *testing.T, m *Mask, draws int) {
	random := rand.New(rand.NewPCG(2, 2))
	for i := range draws {
		unit := direction(random.Float64(), random.Float64())
		want := 0.0
		if i%2 == 0 && m.Cover() > 0 {
			unit = m.Draw(random)
		}
		for k := range m.polygons {
			if m.polygons[k].holds(unit) {
				want = m.polygons[k].weight
				break
			}
		}
		if got, _ := m.Weight(unit); got != want {
			t.Fatalf("the weight at %v is %v, want %v", unit, got, want)
		}
	}
}

func TestCapsHaveTheirAreasHoweverTheyAreSaved(t *testing.T) {
	ring := 2 * math.Pi * (0.5 - 0.133974596)
	for name, text := range testkit.Resaved(sample) {
		m := testkit.Must(Read(testkit.Write(t, "mask.ply", text)))
		area, weighted := areas(m, 1e5)
		testkit.Near(t, name, area, math.Pi/2+ring/2, 0.02)
		testkit.Near(t, name, weighted, math.Pi/2+ring/4, 0.02)
		for pole, want := range map[float64]float64{1: 1, -1: 0} {
			weight, _ := m.Weight(r3.Vec{Z: pole})
			testkit.Near(t, "the pole", weight, want, 0)
		}
	}
}

func TestTheEBOSSFootprintHasItsArea(t *testing.T) {
	const squareDegrees = 180 * 180 / math.Pi / math.Pi
	m := testkit.Must(Read(testkit.Data(t, "inference/boss/mask_eBOSS_DR14_LRG_North.ply.gz")))
	area, weighted := areas(m, 1e6)
	// These are the sums of the areas that the file states. Its polygons overlap in 0.3% of them.
	testkit.Near(t, "area", area*squareDegrees, 1312.9, 10)
	testkit.Near(t, "weighted area", weighted*squareDegrees, 1255.5, 10)
	checkAgainstEveryPolygon(t, m, 4000)
}

func TestBadMasksAreRefused(t *testing.T) {
	for text, words := range map[string]string{
		"":                                     "no polygon",
		sample[:len(sample)-9]:                 "cut off",
		"3" + sample[1:]:                       "announces 3",
		sample + "1 0 0 1\n":                   "line 10",
		"circle 0 0\n10 10 1\n":                "poly2poly",
		"polygon 0 ( 1 caps):\n0 0 2 1\n":      "line 2: a cap's axis",
		"polygon 0 ( 1 caps):\n0 0 1 nan\n":    `"nan" is not a number`,
		"polygon 0 ( 1 caps):\npolygon 1 (0\n": "four numbers",
	} {
		_, err := Read(testkit.Write(t, "mask.ply", text))
		testkit.Refused(t, err, "mask.ply", words)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(sample)
	f.Add("polygon 0 ( 0 caps, -1 weight):\npolygon 1 ( 2 caps):\n0 1 0 2\n0.6 0 0.8 -1e-9")
	f.Fuzz(func(t *testing.T, text string) {
		if m, err := Read(testkit.Write(t, "mask.ply", text)); err == nil {
			checkAgainstEveryPolygon(t, m, 200)
		}
	})
}

func BenchmarkWeight(b *testing.B) {
	path := testkit.Data(b, "inference/boss/mask_eBOSS_DR14_LRG_North.ply.gz")
	for b.Loop() {
		areas(testkit.Must(Read(path)), 3e6)
	}
}
