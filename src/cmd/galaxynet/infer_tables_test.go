package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"galaxynet/src/testkit"
)

const unitPriors = "Priors=uniform(-1,1),uniform(-1,1)"

func TestInferTellsSmallCountsApart(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	inNewSimulations(t, 5000, func(_ int, random *rand.Rand) (parameters, summaries []float64) {
		a := 14 * random.Float64()
		return []float64{a, 0}, []float64{distuv.Poisson{Lambda: math.Exp(a), Src: random}.Rand()}
	})
	writeRows(t, "observed.csv", "", []float64{5})
	got := inferred(t, 1, "Priors=a:uniform(0,14)").Posteriors[0].Intervals[0]
	testkit.Near(t, "median", got.Median, 1.54, 0.08)
	testkit.Near(t, "16%", got.Within68[0], 1.05, 0.1)
	testkit.Near(t, "84%", got.Within68[1], 1.97, 0.1)
}

func TestInferMatchesAnObservationByName(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	tables := []string{
		unitPriors, "ParameterTable=" + testkit.Data(t, "cases/theta-units-row.csv"), "SummaryTable=" + testkit.Data(t, "cases/x.csv"),
	}
	t.Chdir(t.TempDir())
	checkInferRefuses(t, 1, "Only in the observation: s_3. Only in the simulations: s3",
		append(tables, "ObservedSummary="+testkit.Data(t, "cases/obs-one-name-differs.csv"))...)
	for _, text := range []string{"s2,s1,s3\n0.45,0.21,1590.5\n", "s3,1590.5\ns2,0.45\ns1,0.21\n"} {
		observed := "ObservedSummary=" + testkit.Write(t, "obs.csv", text)
		got := inferred(t, 1, append(tables, "InferEpochs=20", observed)...).Posteriors[0].Intervals[1]
		testkit.Near(t, "beta", got.Median, 0.493, 0.04)
		if got.Name != "beta" {
			t.Errorf("the second parameter is %s", got.Name)
		}
	}
}

func TestInferRefusesRowsThatDoNotCorrespond(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	inNewSimulations(t, 300, func(_ int, random *rand.Rand) (parameters, summaries []float64) {
		a := 2*random.Float64() - 1
		b := 2*random.Float64() - 1
		return []float64{a, b}, []float64{a + 0.1*random.NormFloat64(), b + 0.1*random.NormFloat64()}
	})
	writeRows(t, "observed.csv", "", []float64{0, 0})
	parameters := strings.Fields(testkit.Text(results + "parameters.csv"))[1:]
	summaries := strings.Fields(testkit.Text(results + "summaries.csv"))
	labelled := func(rows []string, format string, id func(row int) int) (lines []string) {
		for row, text := range rows {
			lines = append(lines, fmt.Sprintf(format, id(row))+","+text)
		}
		return lines
	}
	inOrder := func(row int) int { return row }
	swapped := func(row int) int { return row ^ 1 }
	write := func(name, header string, lines []string) {
		testkit.Check(t, os.WriteFile(results+name, []byte(header+"\n"+strings.Join(lines, "\n")), 0o666))
	}
	reversed := slices.Clone(summaries)
	slices.Reverse(reversed)
	var coarse []string
	for row := range parameters {
		coarse = append(coarse, fmt.Sprint(float64(row%20)/9.5-1, ",", strings.Split(parameters[row], ",")[1]))
	}
	for _, c := range []struct {
		words, idName         string
		parameters, summaries []string
	}{
		{`line 2: the row is labelled "0", but`, "sim_id,", labelled(parameters, "%d", inOrder), labelled(summaries, "%d", swapped)},
		{`line 2: the row is labelled "LH_0", but`, "box,", labelled(parameters, "LH_%d", inOrder), labelled(summaries, "LH_%d", swapped)},
		{"line 302 repeats the simulation of line 2", "", slices.Concat(parameters, parameters), slices.Concat(summaries, summaries)},
		{"line 2: a is -999", "", slices.Concat([]string{"-999,0"}, parameters[1:]), summaries},
		{"tell nothing of the parameters", "", parameters, reversed},
		{"has 20 values", "", coarse, summaries},
	} {
		write("parameters.csv", c.idName+"a,b", c.parameters)
		write("summaries.csv", c.idName+"x,y", c.summaries)
		checkInferRefuses(t, 1, c.words, unitPriors, "InferEpochs=20")
	}

	// Labels that agree, however they are spelt, are no obstacle; but three boxes are.
	write("parameters.csv", "name,a,b", labelled(parameters, "LH_%03d", inOrder))
	write("summaries.csv", ",x,y", labelled(summaries, "%d", inOrder))
	write("groups.csv", "box", slices.Repeat([]string{"p", "q", "r"}, 100))
	checkInferRefuses(t, 1, "AllowFewGroups=yes", unitPriors)
	r := inferred(t, 1, unitPriors, "InferEpochs=20", "AllowFewGroups=yes")
	testkit.Near(t, "spread", r.Posteriors[0].Intervals[0].Spread, 0.1, 0.03)
	if r.Calibrated {
		t.Error(r.Verdict)
	}
}
