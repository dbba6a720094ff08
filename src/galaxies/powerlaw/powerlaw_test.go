package powerlaw

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"galaxynet/src/galaxies/published"
	"galaxynet/src/testkit"
)

// sampled is a law in bins of 0.2 dex, with noise of sigma times the draws.
func sampled(p [Parameters]float64, from, to, sigma float64, noise func() float64) (data []Measurement) {
	for x := from; x <= to; x += 0.2 {
		ratio := 2 * p[1] / (math.Pow(10, -p[2]*(x-p[0])) + math.Pow(10, p[3]*(x-p[0])))
		data = append(data, Measurement{x, math.Log10(ratio) + sigma*noise(), sigma})
	}
	return data
}

func none() float64 { return 0 }

func TestKnownLawsAreRecovered(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var want [Parameters]float64
		for i, limits := range [Parameters][2]float64{{11.2, 13}, {0.003, 0.8}, {0.3, 3.2}, {0.2, 1.5}} {
			want[i] = rapid.Float64Range(limits[0], limits[1]).Draw(t, Names[i])
		}
		got := Fit(sampled(want, 10.4, 14.8, 0.02, none))
		for i := range want {
			if !got.Constrained[i] || !(math.Abs(got.Values[i]-want[i]) < 0.05*got.Errors[i]) {
				t.Fatalf("got %+v, want %v", got, want)
			}
		}
	})
}

func TestErrorsMatchTheSpreadOfFits(t *testing.T) {
	want := published.Table5[0].Values
	random := rand.New(rand.NewPCG(1, 2))
	var pulls [Parameters][]float64
	for range 400 {
		got := Fit(sampled(want, 10.4, 14.8, 0.03, random.NormFloat64))
		for i := range want {
			pulls[i] = append(pulls[i], (got.Values[i]-want[i])/got.Errors[i])
		}
	}
	for i, name := range Names {
		mean, deviation := stat.MeanStdDev(pulls[i], nil)
		testkit.Near(t, name+"'s mean pull", mean, 0, 0.2)
		testkit.Near(t, name+"'s spread of pulls", deviation, 0.96, 0.12) // errors only ever grow with chi-squared
	}
}

func TestOneSideConstrainsOnlyItsSlope(t *testing.T) {
	unconstrained := 0
	for seed := range uint64(50) {
		noise := rand.New(rand.NewPCG(seed, 0)).NormFloat64
		for slope, data := range map[int][]Measurement{
			beta:  sampled([Parameters]float64{13.5, 0.1, 1.3, 0.6}, 10.3, 11.8, 0.02, noise),
			gamma: sampled([Parameters]float64{10.5, 0.1, 2, 0.6}, 12.4, 14.4, 0.02, noise),
		} {
			got := Fit(data)
			if got.Constrained[logMass] || got.Constrained[Normalisation] || got.Constrained[beta+gamma-slope] {
				t.Errorf("seed %d, only %s: got %+v", seed, Names[slope], got)
			}
			testkit.Near(t, Names[slope], got.Values[slope], map[int]float64{beta: 1.3, gamma: 0.6}[slope], 4*got.Errors[slope])
			if !got.Constrained[slope] {
				unconstrained++
			}
		}
	}
	testkit.Near(t, "slopes that were not found", float64(unconstrained), 0, 2)
}

func TestThePapersEvolutionIsRecovered(t *testing.T) {
	for p, want := range published.Evolution {
		var data []Measurement
		for _, z := range []float64{0, 0.1, 0.2, 0.5, 1, 2, 3, 4, 6} {
			data = append(data, Measurement{z, published.ConversionEfficiency(1 / (1 + z))[p], 0.003})
		}
		got := fitTrend(data, true)
		testkit.Near(t, "today", got.Today.Value, want[0], 1e-3)
		testkit.Near(t, "slope", got.Slope.Value, want[1], 3e-3)
		if (got.Break != nil) != (p == Normalisation) {
			t.Fatalf("%s has the break %v", Names[p], got.Break)
		}
		if got.Break != nil {
			testkit.Near(t, "break", got.Break.Value, 0.7, 0.01)
		}
		if fitTrend(data[:2], true) != nil {
			t.Error("two redshifts gave a trend")
		}
	}
	// With x = 0, 1/2 and 3/4, the sum of squares about the mean is 7/24.
	line, _ := fitUpTo([]Measurement{{0, 1, 0.1}, {1, 1, 0.1}, {3, 1, 0.1}}, 3)
	testkit.Near(t, "error of the slope", line.Slope.Error, 0.1*math.Sqrt(24.0/7), 1e-12)
}
