//go:build !noqhull

package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"galaxynet/src/testkit"
)

func checkSimulateRefuses(t *testing.T, ranks int, words string, keys ...string) {
	t.Helper()
	if printed, err := testkit.Launch(t, ranks, append([]string{"simulate"}, keys...)...); err == nil || !strings.Contains(printed, words) {
		t.Errorf("%v: want %q, got %v\n%s", keys, words, err, printed)
	}
}

func TestASurveyThatTheBoxesCannotMakeIsRefused(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	inNewSuite(t, "0.5")
	narrow := "MaskFile=" + testkit.Write(t, "mask.ply", "polygon 0 ( 1 caps, 1 weight):\n0 0.6 0.8 0.0005\n")
	density := func(nbar float64) string {
		return "DensityFile=" + testkit.Write(t, "nz.txt", fmt.Sprintln(0, 3, nbar))
	}
	checkSimulateRefuses(t, 2, "AllowRepeatedVolume=yes", "RedshiftRange=0.45,0.5", density(1e-6))
	checkSimulateRefuses(t, 1, "AllowOtherRedshifts=yes", "RedshiftRange=1,1.01", narrow, density(1e-5))
	checkSimulateRefuses(t, 2, "AllowFewGalaxies=yes", "RedshiftRange=0.45,0.5", narrow, density(1e-2))

	// Where only some parameters give too few galaxies, those simulations fail.
	galaxynet(t, 1, "simulate", "RedshiftRange=0.45,0.5", narrow, density(1.5e-4), "Summaries=density", "Simulations=30", "HOD_Sigma=0.1",
		"Priors=HOD_LogMmin:uniform(12.8,13.6)")
	failed := 0
	for _, row := range rowsUnderHeader(t, results+"summaries.csv") {
		if math.IsNaN(row[0]) {
			failed++
		} else {
			testkit.Near(t, "log density", row[0], math.Log10(1.5e-4), 0.01)
		}
	}
	if failed == 0 {
		t.Error("no simulation failed")
	}
}

func TestAnObservationMustBeMeasuredAsTheSimulations(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	inNewSuite(t, "0.5")
	spectra := []string{"suite.param", "Summaries=density,power"}
	galaxynet(t, 1, slices.Concat([]string{"simulate"}, spectra, []string{"Simulations=100", "SavedCatalogues=1", "KBins=0.1,0.2,0.3"})...)
	for keys, words := range map[string]string{
		"KBins=0.1,0.2,0.4":                    "Only in the observation: power_l0_k0.3",
		"KBins=0.11,0.19,0.31":                 "KBins (0.11,0.19,0.31 against 0.1,0.2,0.3)", // the bins have the same centres
		"KBins=0.1,0.2,0.3 MeshOversampling=1": "MeshOversampling (1 against 2)",
		"KBins=lin:0.1:0.3:2":                  "too few groups", // which is checked later
	} {
		galaxies := "GalaxyFile=" + results + "catalogue0.csv"
		galaxynet(t, 1, slices.Concat([]string{"summarise"}, spectra, strings.Fields(keys), []string{galaxies})...)
		checkInferRefuses(t, 1, words, "suite.param", "Priors=HOD_LogMmin:uniform(13,13.2)")
	}
}

func TestBoxTableGivesTheCosmologyOfPlainTables(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	t.Chdir(t.TempDir())
	random := rand.New(rand.NewPCG(1, 2))
	haloes := "id,pid,Mvir,x,y,z,vx,vy,vz\n"
	for id := range 2000 {
		haloes += fmt.Sprintf("%d,-1,%g,%g,%g,%g,500,-900,%g\n", id+1, math.Pow(10, 12+3*math.Pow(random.Float64(), 4)),
			100*random.Float64(), 100*random.Float64(), 100*random.Float64(), 500*random.NormFloat64())
	}
	path := testkit.Write(t, "haloes.csv", haloes)
	keys := []string{"simulate", "BoxSize=100", "HubbleParam=0.7", "Simulations=4", "Summaries=power", "KBins=0.1,1"}
	galaxynet(t, 1, append(keys, "HaloFiles="+path, "Omega0=0.25", "OmegaLambda=0.75", "ScaleFactor=0.5")...)
	want := digests(results + "summaries.csv")
	table := "BoxTable=" + testkit.Write(t, "boxes.csv", "Omega0,redshift,HaloFiles\n0.25,1,"+path+"\n")
	galaxynet(t, 2, append(keys, table)...)
	checkSameFiles(t, digests(results+"summaries.csv"), want)
	checkSimulateRefuses(t, 1, "both give Omega0", append(keys[1:], table, "Omega0=0.3")...)
	checkSimulateRefuses(t, 1, "curved", append(keys[1:], table, "OmegaLambda=0.6")...)
}
