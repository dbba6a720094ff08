package summary

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"

	"galaxynet/src/formats/params"
	"galaxynet/src/machine/qhull"
	"galaxynet/src/machine/threads"
	"galaxynet/src/surveys/spectra"
	"galaxynet/src/testkit"
)

const boxSize = 200

func planOf(keys ...string) (*Plan, error) {
	p := testkit.Must(params.Parse(keys))
	plan, err := New(p.Summary, p.VoidRedshiftBins)
	if err != nil {
		return nil, err
	}
	return plan, plan.InBox(boxSize)
}

func unclustered(count int) (galaxies spectra.Points) {
	random := rand.New(rand.NewPCG(1, 2))
	for range count {
		galaxies.Places = append(galaxies.Places, r3.Scale(boxSize, r3.Vec{X: random.Float64(), Y: random.Float64(), Z: random.Float64()}))
	}
	return galaxies
}

func Example() {
	keys := params.Defaults().Summary
	keys.Summaries = "density,power"
	keys.KBins = []float64{0.1, 0.2}
	plan := testkit.Must(New(keys, nil))
	testkit.Must(0, plan.InBox(boxSize))

	result := testkit.Must(plan.Measure(threads.NewPool(1), unclustered(8000)))
	fmt.Println(plan.Names())
	fmt.Printf("log n = %.1f, shot noise %.0f (Mpc/h)^3\n", result.Values[0], result.ShotNoise)
	// Output:
	// [log_density power_l0_k0.15 power_l2_k0.15]
	// log n = -3.0, shot noise 1000 (Mpc/h)^3
}

func TestUnclusteredGalaxiesHaveNoPower(t *testing.T) {
	plan := testkit.Must(planOf("Summaries=power", "KBins=0.1,0.2,0.3", "Multipoles=0"))
	result := testkit.Must(plan.Measure(threads.NewPool(1), unclustered(8000)))
	testkit.Near(t, "bins", float64(len(result.Values)), 2, 0)
	for i, e := range plan.Entries {
		sigma := result.ShotNoise / math.Sqrt(float64(e.K.Modes))
		testkit.Near(t, e.Name, result.Values[i], 0, 4*sigma)
	}
}

func TestTheVoidBinsHoldEveryVoidOnce(t *testing.T) {
	if qhull.Missing != nil {
		t.Skip(qhull.Missing)
	}
	plan := testkit.Must(planOf("Summaries=voids", "VoidRadiusBins=0,65,200"))
	result := testkit.Must(plan.Measure(threads.NewPool(1), unclustered(500)))
	small, large := result.Values[0], result.Values[1]
	if small == 0 || large == 0 || int(small+large) != len(result.Voids) {
		t.Errorf("%v of %d voids", result.Values, len(result.Voids))
	}
}

func TestNoGalaxiesGiveNaN(t *testing.T) {
	result := testkit.Must(testkit.Must(planOf("Summaries=density")).Measure(threads.NewPool(1), spectra.Points{}))
	if len(result.Values) != 1 || !math.IsNaN(result.Values[0]) {
		t.Error(result.Values)
	}
}

func TestTheTableLeavesBinsThatDoNotApplyEmpty(t *testing.T) {
	plan := Plan{Entries: []Entry{
		{Kind: Density}, {Kind: Cross, Order: 2, Radii: [2]float64{30, 80}, K: spectra.Bin{Low: 0.1, High: 0.2, Mean: 0.16, Modes: 7}},
	}}
	_, rows, _ := strings.Cut(string(testkit.Must(plan.Table(Result{Values: []float64{-3, 1.0 / 3}}))), "\n")
	if rows != "density,,,,,,,,,,-3\ncross,2,0.1,0.2,0.16,7,30,80,,,0.33333333\n" {
		t.Error(rows)
	}
}

func TestMistakenKeysAreNamedTogether(t *testing.T) {
	_, err := planOf("Summaries=power,bispectrum", "Multipoles=1", "KBins=0.2,0.1")
	testkit.Refused(t, err, "Summaries", "Multipoles", "KBins needs rising edges")
}
