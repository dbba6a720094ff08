package forward

import (
	"fmt"
	"iter"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"

	"galaxynet/src/formats/params"
	"galaxynet/src/haloes/cosmology"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/machine/threads"
	"galaxynet/src/numerics/random"
	"galaxynet/src/surveys/halobox"
	"galaxynet/src/surveys/suite"
	"galaxynet/src/surveys/summary"
	"galaxynet/src/testkit"
)

var twoBoxes = &suite.Boxes{
	Path: "boxes.csv", Names: []string{"Omega_m", "w"}, Files: []string{"a.h5", "b.h5"}, Values: [][]float64{{0.25, -1}, {0.35, -0.9}},
}

func designOf(keys ...string) (*Design, error) {
	return NewDesign(KeysOf(testkit.Must(params.Parse(keys))), twoBoxes)
}

// toyBox spans 100 Mpc/h, and has 10^(15 - HOD_LogMmin) galaxies at random places.
func toyBox() []halobox.Snapshot {
	const size = 100
	galaxies := func(keys halobox.Keys, key random.Key) (iter.Seq[halobox.Galaxy], error) {
		all := make([]halobox.Galaxy, int(math.Round(math.Pow(10, 15-keys.HODLogMmin))))
		stream := key.Stream(0)
		for i := range all {
			all[i].Position = r3.Scale(size, r3.Vec{X: stream.Float64(), Y: stream.Float64(), Z: stream.Float64()})
		}
		return slices.Values(all), nil
	}
	return []halobox.Snapshot{{Header: schema.Header{Scale: 1, BoxSize: size, Cosmology: cosmology.Paper.InMpcOverH()}, Galaxies: galaxies}}
}

func Example() {
	keys := testkit.Must(params.Parse([]string{"Simulations=2", "Priors=HOD_LogMmin:uniform(11,12)", "Summaries=density"}))
	model := Model{Design: testkit.Must(NewDesign(KeysOf(keys), twoBoxes)), Plan: testkit.Must(summary.New(keys.Summary, nil))}
	testkit.Must(0, model.Plan.InBox(100))

	for simulation, parameters := range model.Parameters {
		_, summaries, err := model.Simulate(threads.NewPool(1), toyBox(), simulation)
		fmt.Printf("box %d: log n + log Mmin = %.2f, %v\n", model.Box(simulation), summaries[0]+parameters[0], err)
	}
	// Output:
	// box 0: log n + log Mmin = 9.00, <nil>
	// box 1: log n + log Mmin = 9.00, <nil>
}

func TestParametersComeFromTheBoxesAndThePriors(t *testing.T) {
	d := testkit.Must(designOf("Simulations=4", "HOD_Alpha=0.7", "Priors=omega_M:uniform(0.2,0.4),hod_sigma:uniform(0.5,0.6)"))
	if !slices.Equal(d.Varied, []string{"HOD_Sigma"}) || !slices.Equal(d.Marginalised(), []string{"w"}) {
		t.Errorf("varied %v, marginalised %v", d.Varied, d.Marginalised())
	}
	for simulation, omega := range []float64{0.25, 0.25, 0.35, 0.35} {
		keys := testkit.Must(d.GalaxyKeys(simulation))
		if !slices.Equal(d.Parameters[simulation], []float64{omega, keys.HODSigma}) || keys.HODAlpha != 0.7 {
			t.Errorf("simulation %d has %v and %+v", simulation, d.Parameters[simulation], keys)
		}
		testkit.Near(t, "HOD_Sigma", keys.HODSigma, 0.55, 0.05)
	}
}

func TestPriorsThatCannotBeSimulatedAreRefused(t *testing.T) {
	for prior, words := range map[string]string{
		"Omega_m:uniform(0.2,0.3)":     "box 1 (from 0) has Omega_m = 0.35",
		"SampleLogMass:uniform(10,11)": "neither a column",
		"HOD_Sigma:uniform(-1,1)":      "too wide",
	} {
		_, err := designOf("Priors=" + prior)
		testkit.Refused(t, err, words)
	}
}

func TestASimulationFollowsFromItsNumber(t *testing.T) {
	model := Model{Design: testkit.Must(designOf("Simulations=2"))}
	places := func(simulation int) []r3.Vec { return testkit.Must(model.Observe(toyBox(), simulation)).Places }
	first, second, again := places(0), places(1), places(0)
	if !slices.Equal(first, again) || slices.Equal(first, second) {
		t.Error("the same number must give the same galaxies, and another other ones")
	}
}
