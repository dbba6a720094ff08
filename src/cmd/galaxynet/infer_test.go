package main

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"galaxynet/src/commands/infer"
	"galaxynet/src/testkit"
)

func writeRows(t *testing.T, name, header string, rows ...[]float64) {
	t.Helper()
	lines := []string{header}
	for _, row := range rows {
		lines = append(lines, strings.ReplaceAll(strings.Trim(fmt.Sprint(row), "[]"), " ", ","))
	}
	testkit.Check(t, os.WriteFile(results+name, []byte(strings.Join(lines, "\n")), 0o666))
}

// inNewSimulations moves to a new folder with the tables of some simulations, whose parameters are a and b.
func inNewSimulations(t *testing.T, count int, simulator func(row int, random *rand.Rand) (parameters, summaries []float64)) {
	t.Helper()
	t.Chdir(t.TempDir())
	testkit.Check(t, os.MkdirAll(results, 0o777))
	parameters := make([][]float64, count)
	summaries := make([][]float64, count)
	random := rand.New(rand.NewPCG(1, 2))
	for row := range count {
		parameters[row], summaries[row] = simulator(row, random)
	}
	writeRows(t, "parameters.csv", "a,b", parameters...)
	writeRows(t, "summaries.csv", "", summaries...)
}

func inferred(t *testing.T, ranks int, keys ...string) (r infer.Results) {
	t.Helper()
	galaxynet(t, ranks, append([]string{"infer"}, keys...)...)
	testkit.Check(t, json.Unmarshal([]byte(testkit.Text(results+"infer.json")), &r))
	return r
}

func checkInferRefuses(t *testing.T, ranks int, words string, keys ...string) {
	t.Helper()
	if output, err := testkit.Launch(t, ranks, append([]string{"infer"}, keys...)...); err == nil || !strings.Contains(output, words) {
		t.Errorf("%v: want %q, got %v\n%s", keys, words, err, output)
	}
	if len(digests(results+"samples*")) > 0 {
		t.Errorf("%v: the refused run left samples", keys)
	}
}

func TestInferGivesAGaussianPosteriorThroughCompressionAndDirt(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	// Forty summaries measure a, and ten b, each with a variance of 10. One is constant, and one missing.
	inNewSimulations(t, 3000, func(row int, random *rand.Rand) (parameters, summaries []float64) {
		parameters = []float64{random.NormFloat64(), random.NormFloat64()}
		summaries = []float64{7, math.NaN()}
		for i := range 50 {
			summaries = append(summaries, parameters[i/40]+math.Sqrt(10)*random.NormFloat64())
		}
		if row%100 == 0 {
			summaries[row%52] = math.Inf(1)
		}
		return parameters, summaries
	})
	usual := append([]float64{7, math.NaN()}, slices.Repeat([]float64{1}, 50)...)
	jagged := slices.Clone(usual)
	other := slices.Clone(usual)
	copy(jagged[2:], []float64{31, -29, 31, -29}) // with the usual mean
	other[0] = 8                                  // the summary that is constant in the simulations
	writeRows(t, "observed.csv", "", usual, jagged, other)
	r := inferred(t, 1, "Priors=normal(0,1),normal(0,1)", "InferEpochs=20", "AllowOutside=yes")
	for i, precision := range []float64{4, 1} {
		got := r.Posteriors[0].Intervals[i]
		testkit.Near(t, "the mean of "+got.Name, got.Mean, precision/(precision+1), 0.07)
		testkit.Near(t, "the spread of "+got.Name, got.Spread*math.Sqrt(precision+1), 1, 0.08)
	}
	if !r.Calibrated || r.Compressed != 2 || r.Training+r.HeldOut != 2970 || r.Posteriors[0].Outside ||
		!strings.HasSuffix(r.Verdict, "trusted: 2, 3.") {
		t.Errorf("%+v", r)
	}

	// Another prior than the simulations', for one parameter alone.
	writeRows(t, "observed.csv", "", usual)
	got := inferred(t, 1, "Priors=b:normal(-0.5,0.5)", "InferEpochs=20").Posteriors[0].Intervals[0]
	testkit.Near(t, "the mean under a narrow prior", got.Mean, (1-0.5*4)/(1+4), 0.05)
	if len(digests(results+"samples*")) != 1 {
		t.Error("the samples of an earlier run remain")
	}
}

func twoModes(_ int, random *rand.Rand) (parameters, summaries []float64) {
	a := 2*random.Float64() - 1
	b := math.Exp(2 * random.Float64())
	return []float64{a, b}, []float64{math.Abs(a) + 0.05*random.NormFloat64(), math.Log(b) + 0.1*random.NormFloat64()}
}

const twoModePriors = "Priors=uniform(-1,1),loguniform(1,7.389056)"

func TestInferFindsBothModesWithTheSameBitsOnAnyRanks(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	inNewSimulations(t, 3000, twoModes)
	writeRows(t, "observed.csv", "", []float64{0.5, 1}, []float64{-0.4, 1})
	r := inferred(t, 1, twoModePriors, "InferEpochs=50", "AllowOutside=yes", "Threads=2")
	var signs, sizes, logs []float64
	for _, row := range resultRows("samples.csv") {
		a := testkit.Must(strconv.ParseFloat(row[0], 64))
		b := testkit.Must(strconv.ParseFloat(row[1], 64))
		signs = append(signs, math.Copysign(1, a))
		sizes = append(sizes, math.Abs(a))
		logs = append(logs, math.Log(b))
	}
	testkit.Near(t, "the balance of the modes", stat.Mean(signs, nil), 0, 0.12)
	testkit.Near(t, "their place", stat.Mean(sizes, nil), 0.5, 0.015)
	testkit.Near(t, "their width", stat.StdDev(sizes, nil), 0.05, 0.01)
	testkit.Near(t, "log b", stat.Mean(logs, nil), 1, 0.03)
	testkit.Near(t, "its width", stat.StdDev(logs, nil), 0.1, 0.015)
	if len(signs) != 10000 || !r.Calibrated || r.Posteriors[0].Outside || !r.Posteriors[1].Outside {
		t.Errorf("%d samples, and %+v", len(signs), r)
	}
	want := digests(results+"samples*.csv", results+"infer-*.csv", results+"intervals.csv")
	inferred(t, 3, twoModePriors, "InferEpochs=50", "AllowOutside=yes", "Threads=1")
	checkSameFiles(t, digests(results+"samples*.csv", results+"infer-*.csv", results+"intervals.csv"), want)
}

// The summaries tell only which box a simulation used. A split by rows would learn each box's a by heart.
func TestInferHoldsOutWholeGroups(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	const boxes = 60
	var groups [][]float64
	inNewSimulations(t, 1800, func(row int, random *rand.Rand) (parameters, summaries []float64) {
		groups = append(groups, []float64{float64(row % boxes)})
		for box, i := rand.New(rand.NewPCG(uint64(row%boxes), 0)), 0; i < 12; i++ {
			summaries = append(summaries, box.NormFloat64()+0.05*random.NormFloat64())
		}
		return []float64{float64(row%boxes) / (boxes - 1), random.Float64()}, summaries
	})
	writeRows(t, "observed.csv", "", make([]float64, 12))
	for _, table := range []bool{false, true} {
		if table {
			writeRows(t, "groups.csv", "group", groups...)
		}
		r := inferred(t, 1, "Priors=uniform(0,1)", "InferParameters=a", "InferEpochs=20")
		if r.Groups != boxes || r.HeldOut != 300 || !(r.Posteriors[0].Intervals[0].Spread > 0.2) {
			t.Errorf("%+v", r)
		}
	}
}

func TestInferRefusesAPosteriorThatFailsItsTest(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	// Far too little training for so sharp a curve.
	inNewSimulations(t, 1000, func(_ int, random *rand.Rand) (parameters, summaries []float64) {
		a := random.Float64()
		b := random.Float64()
		return []float64{a, b}, []float64{a + 1e-6*random.NormFloat64(), b + 1e-6*random.NormFloat64()}
	})
	writeRows(t, "observed.csv", "", []float64{0.5, 0.5})
	keys := []string{"Priors=uniform(0,1),uniform(0,1)", "InferEpochs=1", "InferMembers=1", "PosteriorSamples=100"}
	checkInferRefuses(t, 2, "AllowUncalibrated=yes", keys...)
	if r := inferred(t, 1, append(keys, "AllowUncalibrated=yes")...); r.Calibrated || !strings.Contains(r.Verdict, "FAILED") {
		t.Errorf("%+v", r)
	}
}

func TestInferRefusesBadInput(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	inNewSimulations(t, 200, twoModes)
	writeRows(t, "observed.csv", "", []float64{0.5, 1})
	writeRows(t, "long.csv", "", []float64{0.5, 1, 2})
	writeRows(t, "nan.csv", "", []float64{0.5, math.NaN()})
	writeRows(t, "empty.csv", "a,b")
	writeRows(t, "constant.csv", "c,d", slices.Repeat([][]float64{{0.5, 2}}, 200)...)
	writeRows(t, "far.csv", "", []float64{0.5, 4})
	mostlyFailed := [][]float64{{0.5, 2}, {math.NaN(), 1}, {1, math.NaN()}, {3, 1}, {math.NaN(), math.NaN()}}
	writeRows(t, "failed.csv", "", slices.Repeat(mostlyFailed, 40)...)
	var tied [][]float64
	for i := range 200 {
		tied = append(tied, []float64{float64(i)/100 - 1, math.Exp(float64(i) / 100)})
	}
	writeRows(t, "tied.csv", "a,b", tied...)
	for keys, words := range map[string]string{
		"ObservedSummary=" + results + "long.csv":             "length of 3",
		"ObservedSummary=" + results + "nan.csv":              "the summary 2 is NaN",
		"SummaryTable=" + results + "empty.csv":               "no row",
		"SummaryTable=" + results + "long.csv":                "has 200 rows",
		"SummaryTable=" + results + "failed.csv":              "too few simulations",
		"SummaryTable=" + results + "constant.csv":            "every summary is constant",
		"ParameterTable=" + results + "constant.csv":          "c is constant",
		"GroupTable=" + results + "long.csv":                  "each of the 200",
		"ParameterTable=" + results + "tied.csv":              "correlation of 1.00",
		"ObservedSummary=" + results + "far.csv":              "AllowOutside=yes",
		"InferParameters=b,a":                                 "which prior is that of b",
		"InferLayers=1024,1024,1024,1024,1024,1024,1024,1024": "the limit is",
		"Priors=a:uniform(-1,1),c:uniform(0,1)":               "Priors names c",
		"InferParameters=z":                                   "only: a, b",
		"Priors=uniform(-1,1)":                                "has 2 parameters",
		"Priors=a:uniform(-1,3)":                              "without simulations",
		"ModelName=elsewhere":                                 "galaxynet simulate",
	} {
		arguments := []string{keys}
		ranks := 1
		if !strings.HasPrefix(keys, "Priors") {
			arguments = append(arguments, twoModePriors)
		}
		if strings.HasPrefix(keys, "Observed") {
			ranks = 2
		}
		checkInferRefuses(t, ranks, words, arguments...)
	}
	checkInferRefuses(t, 1, "b do not follow its prior", "Priors=a:uniform(-1,1),b:uniform(1,2)", "InferParameters=a")
}
