package relations

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"galaxynet/src/galaxies/published"
	"galaxynet/src/machine/mpi"
	"galaxynet/src/testkit"
)

// sampled is a law in bins of 0.2 dex, with noise of sigma times the draws.
func sampled(p [parameters]float64, from, to, sigma float64, noise func() float64) (data []measurement) {
	for x := from; x <= to; x += 0.2 {
		ratio := 2 * p[1] / (math.Pow(10, -p[2]*(x-p[0])) + math.Pow(10, p[3]*(x-p[0])))
		data = append(data, measurement{x, math.Log10(ratio) + sigma*noise(), sigma})
	}
	return data
}

func none() float64 { return 0 }

func TestKnownLawsAreRecovered(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var want [parameters]float64
		for i, limits := range [parameters][2]float64{{11.2, 13}, {0.003, 0.8}, {0.3, 3.2}, {0.2, 1.5}} {
			want[i] = rapid.Float64Range(limits[0], limits[1]).Draw(t, Parameters[i])
		}
		got := fitLaw(sampled(want, 10.4, 14.8, 0.02, none))
		for i := range want {
			if !got.constrained[i] || !(math.Abs(got.values[i]-want[i]) < 0.05*got.errors[i]) {
				t.Fatalf("got %+v, want %v", got, want)
			}
		}
	})
}

func TestErrorsMatchTheSpreadOfFits(t *testing.T) {
	want, random := published.Table5[0].Values, rand.New(rand.NewPCG(1, 2))
	var pulls [parameters][]float64
	for range 400 {
		got := fitLaw(sampled(want, 10.4, 14.8, 0.03, random.NormFloat64))
		for i := range want {
			pulls[i] = append(pulls[i], (got.values[i]-want[i])/got.errors[i])
		}
	}
	for i, name := range Parameters {
		mean, deviation := stat.MeanStdDev(pulls[i], nil)
		testkit.Near(t, name+"'s mean pull", mean, 0, 0.2)
		testkit.Near(t, name+"'s spread of pulls", deviation, 0.96, 0.12) // errors only ever grow with chi-squared
	}
}

func TestOneSideConstrainsOnlyItsSlope(t *testing.T) {
	unconstrained := 0
	for seed := range uint64(50) {
		noise := rand.New(rand.NewPCG(seed, 0)).NormFloat64
		for slope, data := range map[int][]measurement{
			beta: sampled([parameters]float64{13.5, 0.1, 1.3, 0.6}, 10.3, 11.8, 0.02, noise), gamma: sampled([parameters]float64{10.5, 0.1, 2, 0.6}, 12.4, 14.4, 0.02, noise),
		} {
			got := fitLaw(data)
			if got.constrained[logMass] || got.constrained[normalisation] || got.constrained[beta+gamma-slope] {
				t.Errorf("seed %d, only %s: got %+v", seed, Parameters[slope], got)
			}
			if testkit.Near(t, Parameters[slope], got.values[slope], map[int]float64{beta: 1.3, gamma: 0.6}[slope], 4*got.errors[slope]); !got.constrained[slope] {
				unconstrained++
			}
		}
	}
	testkit.Near(t, "slopes that were not found", float64(unconstrained), 0, 2)
}

func TestThePapersEvolutionIsRecovered(t *testing.T) {
	for p, want := range published.Evolution {
		var data []measurement
		for _, z := range []float64{0, 0.1, 0.2, 0.5, 1, 2, 3, 4, 6} {
			data = append(data, measurement{z, published.ConversionEfficiency(1 / (1 + z))[p], 0.003})
		}
		got := fitTrend(data, true)
		testkit.Near(t, "today", got.Today.Value, want[0], 1e-3)
		testkit.Near(t, "slope", got.Slope.Value, want[1], 3e-3)
		if (got.Break != nil) != (p == normalisation) {
			t.Fatalf("%s has the break %v", Parameters[p], got.Break)
		}
		if got.Break != nil {
			testkit.Near(t, "break", got.Break.Value, 0.7, 0.01)
		}
		if fitTrend(data[:2], true) != nil {
			t.Error("two redshifts gave a trend")
		}
	}
	// With x = 0, 1/2 and 3/4, the sum of squares about the mean is 7/24.
	line, _ := fitUpTo([]measurement{{0, 1, 0.1}, {1, 1, 0.1}, {3, 1, 0.1}}, 3)
	testkit.Near(t, "error of the slope", line.Slope.Error, 0.1*math.Sqrt(24.0/7), 1e-12)
}

func TestProfileGivesPercentilesAndGaps(t *testing.T) {
	p, random := newProfile(), rand.New(rand.NewPCG(1, 2))
	for range 100_000 {
		p.add(11+0.2*random.Float64(), -1.5+0.3*random.NormFloat64())
	}
	for range 20 {
		p.add(10.9, -2)
		p.add(11.5, math.Inf(-1))
	}
	p.add(11.7, -1)
	bins := p.bins(mpi.Self, 10)
	if len(bins) != 5 || bins[0].fitted || !bins[1].fitted || bins[3].fitted || !math.IsNaN(bins[2].y) || !math.IsNaN(bins[4].y) || bins[4].galaxies != 1 {
		t.Fatalf("got %+v", bins)
	}
	for name, pair := range map[string][2]float64{"mass": {bins[1].x, 11.1}, "median": {bins[1].y, -1.5}, "16th": {bins[1].low, -1.798}, "84th": {bins[1].high, -1.202}} {
		testkit.Near(t, name, pair[0], pair[1], 0.005)
	}
}
