package main

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"galaxynet/src/commands/importance"
	"galaxynet/src/commands/relations"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/testkit"
)

// smallChain are keys that make every step of paper quick.
var smallChain = []string{
	"GridHaloes=300", "GridTrees=2,4", "ForestHaloes=3000", "SearchLayers=2x8,2x8-S", quickNet, fewLabels,
	bySwarm, quickFit, "SwarmParticles=10", "Thinning=50", "ClusterMassBins=9.5,10.5,13,13.5",
}

func decoded[Results any](t *testing.T, path string) (r Results) {
	t.Helper()
	testkit.Check(t, json.Unmarshal([]byte(testkit.Text(path)), &r))
	return r
}

func TestImportanceFindsTheFeaturesThatMakeTheLabels(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	inNewMock(t)
	// The stellar mass follows the spin alone, and the SFR the concentration, by less.
	rewrite(t, "mock.z1.000.h5", "odd.h5", 0, func(_ *schema.Header, block *schema.Block) {
		for row := range block.Rows {
			block.Values[schema.StellarMass][row] = 12 + 2*float32(math.Log10(float64(block.Values[schema.HaloSpin][row])))
			block.Values[schema.SFR][row] = block.Values[schema.Concentration][row]
		}
	})
	var first digestList
	for _, layout := range [][2]int{{1, 1}, {3, 2}} {
		galaxynet(t, layout[0], "importance", "HaloFiles=odd.h5", "GridHaloes=300", "GridTrees=2,7", "ForestHaloes=5000",
			fmt.Sprint("Threads=", layout[1]))
		if got := digests(results+"importance*.csv", results+"fig*"); first == nil {
			first = got
		} else {
			checkSameFiles(t, got, first)
		}
	}
	r := decoded[importance.Results](t, results+"importance.json")
	if len(r.Importance) != 10 || !slices.Equal(r.Ranked()[:2], []string{"Halo_spin", "Concentration"}) || len(r.Removal) != 10 ||
		r.Removal[9].Least != "Halo_spin" || r.Removal[8].Least != "Concentration" || !(r.Removal[8].Error < 0.3*r.Removal[9].Error) {
		t.Errorf("%+v", r)
	}
	testkit.Near(t, "impurity of the two", r.Importance["Halo_spin"]+r.Importance["Concentration"], 1, 0.002)
	testkit.Near(t, "permutation against impurity", r.Permutation["Halo_spin"], r.Importance["Halo_spin"], 0.03)
	testkit.Near(t, "training haloes", float64(r.TrainingHaloes), 4000, 150)
	testkit.Near(t, "rows of the grid", float64(strings.Count(testkit.Text(results+"importance-grid.csv"), "\n")), 1+2*3*3*2, 0)
}

// hinged is a model whose log ratios are straight lines in log peak mass, for growth rates within its
// scaling: log m = 1.5 log Mpeak - 8 + shift, and log SFR = log dM/dt - 0.5 log Mpeak + 3.
func hinged(shift float64) *network.Model {
	m := &network.Model{Features: []network.Quantity{
		{Name: "Halo_mass_peak", Log: true, Min: 1, Max: 1e99},
		{Name: "Halo_growth_rate", Log: true, Min: 1e-9, Max: 1e90},
	}}
	m.Targets = [2]network.Quantity{{Name: "Stellar_mass", Log: true, Min: 1, Max: 1e99}, {Name: "SFR", Log: true, Min: 1e-30, Max: 1e69}}
	m.Shape.Features = 2
	m.Shape.Hidden = []int{1}
	m.Shape.Wide = true
	// Each scaled value is (log - log Min + 1) / 100, and SELU multiplies what is positive by lambda.
	m.Parameters = []float64{0, 0, 0, 1.5, 0, 0, -0.5, 1, 0, (-8.5 + shift) / 100, (3 + 31 - 10 + 0.5) / 100}
	for i := range m.Parameters {
		m.Parameters[i] /= seluLambda
	}
	return m
}

func TestRelationsOfAKnownModel(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	inNewMock(t, "BoxSize=40", "OutputRedshifts=0,1,2,12")
	if output, err := testkit.Launch(t, 1, "relations", mockKeys); err == nil || !strings.Contains(output, "run `galaxynet fit` first") {
		t.Errorf("without a model: %s", output)
	}
	model := hinged(0)
	model.Ensemble = [][]float64{hinged(-0.1).Parameters, hinged(0).Parameters, hinged(0.1).Parameters}
	testkit.Check(t, os.WriteFile(results+"model.json", testkit.Must(model.JSON()), 0o600))
	galaxynet(t, 1, "relations", mockKeys, "Threads=1")
	want := digests(results+"*.csv", results+"*.png")
	galaxynet(t, 2, "relations", mockKeys, "Threads=2")
	checkSameFiles(t, digests(results+"*.csv", results+"*.png"), want)

	checked := 0
	logBaryonShare := math.Log10(baryonShare)
	for line := range strings.Lines(testkit.Text(results + "relations.csv")) {
		var z, x, y, sigma, p16, p84, low, high float64
		name, numbers, _ := strings.Cut(line, ",")
		if _, err := fmt.Sscanf(numbers, "%g,%g,%g,%g,%g,%g,%g,%g", &z, &x, &y, &sigma, &p16, &p84, &low, &high); err != nil {
			continue
		}
		ratio := 0.5*x - 8 - logBaryonShare
		spread := 0.1
		checked++
		if name == "efficiency" {
			ratio = 3 - 0.5*x - logBaryonShare
			spread = 0
		}
		testkit.Near(t, line, y, ratio, 0.012)
		testkit.Near(t, "half the band of "+line, (high-low)/2, spread, 0.003)
	}
	r := decoded[relations.Results](t, results+"relations.json")
	share, efficiency := r.StellarShare.Fits[0].Parameters, r.Efficiency.Fits[0].Parameters
	if checked < 50 || r.Refits != 3 || share["beta"] == nil || share["beta"].Band == nil || efficiency["gamma"] == nil ||
		share["log_m1"] != nil || share["gamma"] != nil || efficiency["beta"] != nil ||
		!strings.Contains(r.StellarShare.Fits[3].Gap, "too few") {
		t.Fatalf("%d bins\n%s", checked, testkit.Text(results+"relations-fits.csv"))
	}
	testkit.Near(t, "beta", share["beta"].Value, 0.5, 0.03)
	testkit.Near(t, "gamma", efficiency["gamma"].Value, 0.5, 0.03)
}

func TestPaperFromTreesGivesWhatTheCommandsDo(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	o := testkit.Observations(t)
	lines := []string{
		realTrees(t), "SMFfileName " + o.SMFfileName, "CSFRDfileName " + o.CSFRDfileName,
		"FitRedshifts 0,1", "OutputRedshifts 0,1", "ModelName a,[b",
	}
	keys := testkit.Write(t, "own.param", strings.Join(append(lines, smallChain...), "\n"))
	t.Chdir(t.TempDir())
	galaxynet(t, 2, "paper", keys, "PaperSteps=loss,fit,populate,cluster")
	want := digests("output/*/*.csv", "output/*/model.json")
	for _, command := range []string{"cluster", "loss", "fit", "populate"} { // cluster must find the galaxies that paper made
		galaxynet(t, 1, command, keys)
	}
	checkSameFiles(t, digests("output/*/*.csv", "output/*/model.json"), want)
}

func TestPaperRefusesMistakesFirstAndResumes(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	inNewMock(t)
	for key, words := range map[string]string{
		"PaperSteps=fit,plot": `names "plot"`, "SMFfileName=none.dat": "none.dat",
		"LargeBox=none.param": "LargeBox", "Layers=4y8": "Layers",
	} {
		output, err := testkit.Launch(t, 1, "paper", mockKeys, key)
		if err == nil || !strings.Contains(output, words) || strings.Contains(output, "galaxynet importance") {
			t.Errorf("%s: %s", key, output)
		}
	}
	arguments := append([]string{"paper", mockKeys, "PaperSteps=loss,fit"}, smallChain...)
	if output, err := testkit.Launch(t, 1, append(arguments, "TimeLimit=0")...); err == nil || !strings.Contains(output, "stopped early") {
		t.Fatal(output)
	}
	if output := galaxynet(t, 1, arguments...); strings.Contains(output, "galaxynet loss") || !strings.Contains(output, "Resuming") {
		t.Error(output)
	}
}
