package figure

import (
	"bytes"
	"encoding/csv"
	"image/png"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"galaxynet/src/testkit"
)

func TestAPointIsDrawnWhereItsAxesSay(t *testing.T) {
	// A red point and a blue one mark opposite corners; a green one lies a quarter of the way on both axes.
	f := Figure{Panels: []Panel{{Y: Axis{Log: true}, Series: []Series{
		{Kind: Points, Colour: Red, X: []float64{0}, Y: []float64{1}}, {Kind: Points, Colour: Blue, X: []float64{8}, Y: []float64{1e4}},
		{Kind: Points, Colour: Green, X: []float64{2, math.NaN(), 3}, Y: []float64{10, 10, -1}},
	}}}}
	picture := testkit.Must(png.Decode(bytes.NewReader(testkit.Must(f.PNG()))))
	var sums [3]struct{ x, y, n float64 }
	for y := range picture.Bounds().Dy() {
		for x := range picture.Bounds().Dx() {
			for i, s := range f.Panels[0].Series {
				if picture.At(x, y) == s.Colour {
					sums[i].x += float64(x)
					sums[i].y += float64(y)
					sums[i].n++
				}
			}
		}
	}
	red, blue, green := sums[0], sums[1], sums[2]
	testkit.Near(t, "across", (green.x/green.n-red.x/red.n)/(blue.x/blue.n-red.x/red.n), 0.25, 0.003)
	testkit.Near(t, "up", (green.y/green.n-red.y/red.n)/(blue.y/blue.n-red.y/red.n), 0.25, 0.003)
}

func TestTheTableHoldsTheNumbersAndNoFormula(t *testing.T) {
	d := NewDensity(Bins{0, 2, 2}, Bins{0, 1, 1})
	d.Add(1.5, 0.2)
	d.Add(1.1, 0.9)
	d.Add(2, 0.5)
	s := Series{Name: `=1+"a,b"`, Kind: Points}
	s.AddRange(1, -2, -3, math.Inf(1))
	f := Figure{Panels: []Panel{{Title: "M_{1}", Series: []Series{s}, Density: d}}}
	rows := testkit.Must(csv.NewReader(bytes.NewReader(testkit.Must(f.CSV()))).ReadAll())
	want := [][]string{{"M_1", `'=1+"a,b"`, "1", "-2", "-3", "", "", "", ""}, {"M_1", "density", "1.5", "0.5", "", "", "2", "", ""}}
	if !slices.EqualFunc(rows[1:], want, slices.Equal) {
		t.Errorf("got %q", rows)
	}
}

func TestEveryRangeGetsSomeNumbers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a := Axis{Log: rapid.Bool().Draw(t, "log")}
		a.span(rapid.SliceOfN(rapid.Float64Range(-1e30, 1e30), 0, 3).Draw(t, "values"), 0)
		numbered := 0
		for _, tick := range a.Ticks(a.Min, a.Max) {
			if tick.Label != "" {
				numbered++
			}
		}
		if numbered < 2 || numbered > 8 {
			t.Fatalf("%d numbers from %g to %g", numbered, a.Min, a.Max)
		}
	})
}

func TestNumbersThatWouldTouchAreThinned(t *testing.T) {
	var numbers []string
	for _, tick := range (Axis{length: 97}).Ticks(13.555, 13.645) {
		if tick.Label != "" {
			numbers = append(numbers, tick.Label)
		}
	}
	if !slices.Equal(numbers, []string{"13.56", "13.6", "13.64"}) {
		t.Errorf("got %q", numbers)
	}
}

func TestOddValuesAndNamesStillGiveTheSameFiles(t *testing.T) {
	odd := []float64{math.NaN(), 1, 2, math.Inf(1), 0, -1e300, 1e300, 3}
	f := Figure{Title: "β_{0} 😀 (a\\b) ^{ \x00", Columns: 2, Shared: true, Colours: &ColourScale{"n", 0, 1}}
	for _, log := range []bool{false, true} {
		panel := Panel{X: Axis{Log: log}, Y: Axis{Log: log}}
		for kind := range Labels {
			panel.Series = append(panel.Series, Series{Name: "x", Kind: kind, X: odd, Y: odd, Low: odd, High: odd[1:]}, Series{Kind: kind})
		}
		f.Panels = append(f.Panels, panel, Panel{}, Panel{Gap: "too few", Density: NewDensity(Bins{0, 1, 2}, Bins{0, 1, 2})})
	}
	for _, format := range Formats {
		if first := testkit.Must(format.Render(f)); len(first) < 100 || !bytes.Equal(first, testkit.Must(format.Render(f))) {
			t.Errorf("%s is empty or differs from one time to the next", format.Extension)
		}
	}
}
