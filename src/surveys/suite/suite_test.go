package suite

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"galaxynet/src/numerics/distributions"
	"galaxynet/src/testkit"
)

func TestTablesAreReadHoweverTheyAreSaved(t *testing.T) {
	want := &Boxes{Names: []string{"a", "b"}, Files: []string{"one/*.list", "two.h5"}, Values: [][]float64{{1, 2.5}, {-3, 4e-9}}}
	for name, text := range testkit.ResavedTable("a HaloFiles b\n1 one/*.list 2.5\n-3 two.h5 4e-9\n") {
		want.Path = testkit.Write(t, "boxes.csv", text)
		if got, err := Read(want.Path); err != nil || !strings.EqualFold(fmt.Sprint(got), fmt.Sprint(want)) {
			t.Errorf("%s: %v, %v", name, got, err)
		}
	}
	remarks := "a,HaloFiles,remark,b\neV,-,-,-\n1,one/*.list,first run,2.5\n-3,two.h5,,4e-9\n"
	if got := testkit.Must(Read(testkit.Write(t, "boxes.csv", remarks))); !sameBoxes(got, want) {
		t.Errorf("with units and remarks: %v", got)
	}
	want.Files[1] = `my "box", part 1;2`
	if got := testkit.Must(Read(testkit.Write(t, "boxes.csv", string(testkit.Must(want.CSV()))))); !sameBoxes(got, want) {
		t.Errorf("wrote %v, and read %v", want, got)
	}
	for text, words := range map[string]string{
		"a,b\n1,2\n": "HaloFiles", "a HaloFiles\n1 my box\n": "line 2", "a,HaloFiles\nnan,f\n": "not a number", "a,HaloFiles\n": "a row",
		"a,A,HaloFiles\n1,2,f\n": "two columns", "a,HaloFiles\n1,f\nx,g\n": "line 3",
	} {
		_, err := Read(testkit.Write(t, "boxes.csv", text))
		testkit.Refused(t, err, "boxes.csv", words)
	}
}

func TestDrawsCoverEveryPairOfPriorsEvenly(t *testing.T) {
	priors := make([]distributions.Prior, 17)
	for i := range priors {
		priors[i] = distributions.Prior{Kind: distributions.Uniform, B: 3}
	}
	rows := Draw(priors, 1800, 1)
	variance := 0.0
	for i := range priors {
		for k := range i {
			var counts [9]float64
			for _, row := range rows {
				counts[3*int(row[i])+int(row[k])]++
			}
			for _, count := range counts {
				variance += (count - 200) * (count - 200) / (9 * 17 * 16 / 2)
			}
		}
	}
	testkit.Near(t, "variance of the draws in a ninth, which if independent would be 178", variance, 0, 30)
}

func sameBoxes(a, b *Boxes) bool {
	return slices.Equal(a.Names, b.Names) && slices.Equal(a.Files, b.Files) && reflect.DeepEqual(a.Values, b.Values)
}
