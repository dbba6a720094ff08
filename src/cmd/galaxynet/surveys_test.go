//go:build !noqhull

package main

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"galaxynet/src/haloes/schema"
	"galaxynet/src/testkit"
)

func rowsUnderHeader(t *testing.T, path string) [][]float64 {
	_, rows, _ := strings.Cut(testkit.Text(path), "\n")
	return testkit.Table(testkit.Write(t, "rows.txt", strings.ReplaceAll(rows, ",", " ")))
}

func TestTheVoidsOfVASTsTestAreFound(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	galaxies := testkit.Data(t, "inference/vast_v2/galaxies.csv")
	want := rowsUnderHeader(t, testkit.Data(t, "inference/vast_v2/zones.csv"))
	t.Chdir(t.TempDir())
	printed := galaxynet(t, 2, "summarise", "GalaxyFile="+galaxies, "RedshiftRange=0.03,0.1", "FiducialOmega0=0.3")
	got := rowsUnderHeader(t, results+"voids.csv")
	if len(got) != 93 || len(want) != 93 || !strings.Contains(printed, "576 pixels at nside 16") {
		t.Fatalf("got %d zones, want %d\n%s", len(got), len(want), printed)
	}
	slices.SortFunc(want, func(a, b []float64) int { return int(math.Copysign(1, b[4]-a[4])) })
	for i, zone := range want {
		testkit.Near(t, "galaxies", got[i][6], zone[3], 0)
		testkit.Near(t, "radius", got[i][3], zone[5], 1e-3)
		for axis := range 3 {
			testkit.Near(t, "centre", got[i][axis], zone[6+axis], 1e-3)
		}
	}
}

const suiteKeys = `Priors NeutrinoMass:uniform(0,0.6),hod_logmmin:uniform(13,13.2),HOD_AssemblyBias:uniform(-1,1)
MockBoxes 3
MockLattice 32
BoxSize 150
MockMassLimit 12.7
Simulations 10
VoidRadiusBins 10,40,100
CrossVoidRadii 10
`

func inNewSuite(t *testing.T, redshifts string) {
	t.Chdir(t.TempDir())
	testkit.Check(t, os.WriteFile("suite.param", []byte(suiteKeys+"OutputRedshifts "+redshifts), 0o666))
	galaxynet(t, 1, "mock", "suite.param")
}

// checkSimulations runs simulate in several ways, and summarise on the galaxies of its first simulation.
func checkSimulations(t *testing.T, keys ...string) (summaries [][]float64) {
	simulate := append([]string{"simulate", "suite.param", "SavedCatalogues=1"}, keys...)
	galaxynet(t, 1, append(simulate, "Threads=1")...)
	want := digests(results + "*.csv")
	summaries = rowsUnderHeader(t, results+"summaries.csv")
	testkit.Check(t, os.Remove(results+"summaries.csv"))
	for ranks := 1; ranks <= 2; ranks++ {
		printed, err := testkit.Launch(t, ranks, append(simulate, "TimeLimit=0", "CheckpointInterval=0", "Threads=1")...)
		if err == nil || !strings.Contains(printed, "stopped early") {
			t.Fatal(err, printed)
		}
	}
	printed, err := testkit.Launch(t, 1, append(simulate, "HOD_Alpha=1.1")...)
	if err == nil || !strings.Contains(printed, "differs in: HOD_Alpha") {
		t.Error(err, printed)
	}
	galaxynet(t, 2, append(simulate, "Threads=2")...)
	checkSameFiles(t, digests(results+"*.csv"), want)
	if !strings.Contains(testkit.Text(results+"simulate.json"), `"resumed_from_simulation": 3`) {
		t.Error(testkit.Text(results + "simulate.json"))
	}

	galaxynet(t, 1, append([]string{"summarise", "suite.param", "Seed=5", "GalaxyFile=" + results + "catalogue0.csv"}, keys...)...)
	header := func(name string) string { return strings.Split(testkit.Text(results+name), "\n")[0] }
	if header("observed.csv") != header("summaries.csv") || header("parameters.csv") != "NeutrinoMass,HOD_LogMmin,HOD_AssemblyBias" {
		t.Error(header("observed.csv"), header("summaries.csv"), header("parameters.csv"))
	}
	for i, value := range rowsUnderHeader(t, results+"observed.csv")[0] {
		testkit.Near(t, fmt.Sprint("summary ", i), value, summaries[0][i], 1e-3*math.Abs(value)+0.1)
	}
	return summaries
}

func TestSimulatedBoxesAreTheSameOnAnyRanksAndAfterAStop(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	inNewSuite(t, "0.5")
	want := digests(results + "box*")
	galaxynet(t, 2, "mock", "suite.param", "Threads=2")
	checkSameFiles(t, digests(results+"box*"), want)
	summaries := checkSimulations(t)

	// Each row has its own box's mass, and as many galaxies as that box's hosts should have.
	boxes := strings.Split(testkit.Text(results+"boxes.csv"), "\n")[1:]
	for i, row := range rowsUnderHeader(t, results+"parameters.csv") {
		box := int(rowsUnderHeader(t, results+"groups.csv")[i][0])
		if !strings.HasPrefix(boxes[box], fmt.Sprint(row[0], ",")) {
			t.Errorf("simulation %d has %v, but its box is %s", i, row, boxes[box])
		}
		hosts := readTable(fmt.Sprintf("%sbox%d.z0.500.h5", results, box))
		expected := 0.0
		for host := range hosts.rows {
			mass := math.Pow(10, hosts.at(host, schema.HaloMass)) * hubble
			const sigma, logM0, logM1 = 0.4, 13.1, 14.1 // the keys' defaults
			centrals := (1 + math.Erf((math.Log10(mass)-row[1])/sigma)) / 2
			expected += centrals * (1 + max(0, mass-math.Pow(10, logM0))/math.Pow(10, logM1))
		}
		testkit.Near(t, "galaxies", math.Pow(10, summaries[i][0])*150*150*150, expected, 4*math.Sqrt(expected))
	}
}

func TestSimulatedSurveysAreTheSameOnAnyRanksAndAfterAStop(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	inNewSuite(t, "0.4,0.5\nAllowRepeatedVolume yes")
	mask := testkit.Write(t, "mask.ply", "polygon 0 ( 1 caps, 1 weight):\n0 0.6 0.8 0.005\n")
	density := testkit.Write(t, "nz.txt", "0.4 0.5 1e-4\n")
	summaries := checkSimulations(t, "RedshiftRange=0.4,0.5", "MaskFile="+mask, "DensityFile="+density, "VoidRedshiftBins=0.4,0.45,0.5")
	for _, row := range summaries {
		testkit.Near(t, "log density", row[0], -4, 0.001)
	}
}

func TestTheNetworksGalaxiesAreThoseOfPopulate(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	inNewMock(t, "BoxSize=40", "OutputRedshifts=0.5", "MockMassLimit=11")
	galaxynet(t, 1, "train", mockKeys, quickNet, fewLabels)
	model := "ModelFile=" + results + "supervised.json"
	galaxynet(t, 1, "populate", mockKeys, model)
	populated := readTable(results + "galaxies.z0.500.h5")
	sample := []string{"Summaries=density,power", "KBins=0.1,1", "SampleLogSSFR=-9.5"}
	checkDensity := func(name string, logDensity, logMass float64) {
		count := 0.0
		for row := range populated.rows {
			if mass := populated.at(row, schema.StellarMass); mass >= logMass && math.Log10(populated.at(row, schema.SFR))-mass <= -9.5 {
				count++
			}
		}
		testkit.Near(t, name, logDensity, math.Log10(count/(40*40*40)), 1e-6)
	}
	galaxynet(t, 1, append([]string{"summarise", "GalaxyFile=" + populated.Paths()[0], "SampleLogMass=10"}, sample...)...)
	checkDensity("summarise", rowsUnderHeader(t, results+"observed.csv")[0][0], 10)
	for kind, haloes := range map[string]string{"network": results + "mock.z0.500.h5", "labels": populated.Paths()[0]} {
		keys := []string{"simulate", "HaloFiles=" + haloes, "GalaxyModel=" + kind, "Simulations=3", "Priors=SampleLogMass:uniform(9,10.5)"}
		if kind == "network" {
			keys = append(keys, model)
		}
		galaxynet(t, 1, append(keys, sample...)...)
		for i, row := range rowsUnderHeader(t, results+"summaries.csv") {
			checkDensity(kind, row[0], rowsUnderHeader(t, results+"parameters.csv")[i][0])
		}
	}
}

func TestBadSurveyInputsAreRefused(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	inNewSuite(t, "0.5")
	file := func(text string) string { return testkit.Write(t, "input.txt", text) }
	sky := "GalaxyFile=" + file("ra dec z\n1 2 0.1\n2 3 0.2\n")
	rich := "DensityFile=" + file("0 1 1e-6\n")
	const box = results + "box0.z0.500.h5"
	for i, c := range []struct{ words, arguments string }{
		{"has no galaxy to summarise", "summarise BoxSize=100 GalaxyFile=" + file("")},
		{"has no galaxy to summarise", "summarise GalaxyFile=" + file("ra,dec,z\n")},
		{"none of its 2", "summarise RedshiftRange=1,2 " + sky},
		{"need RandomFile or MaskFile", "summarise Summaries=power " + sky},
		{"give BoxSize", "summarise GalaxyFile=" + file("1 2 3\n")},
		{"is a periodic box", "summarise RedshiftRange=1,2 GalaxyFile=" + file("x y z\n1 2 3\n")},
		{"no bin holds a mode", "summarise BoxSize=10 GalaxyFile=" + file("1 2 3\n")},
		{"too few galaxies", "summarise BoxSize=100 GalaxyFile=" + file("1 2 3\n")},
		{"row 2 does that of row 1", "summarise BoxSize=100 GalaxyFile=" + file("1 2 3\n1 2 3\n")},
		{"row 3 does that of row 1", "summarise GalaxyFile=" + file("ra dec z\n1 2 0.1\n2 3 0.2\n1 2 0.1\n")},
		{"vz would be ignored", "summarise BoxSize=100 GalaxyFile=" + file("x y z vz\n1 2 3 4\n")},
		{"count only in the spectra", "summarise GalaxyFile=" + file("ra dec z weight\n1 2 0.1 1\n2 3 0.2 2\n")},
		{"gives Omega0, which is not used in a survey", "summarise Omega0=0.2 " + sky},
		{"gives SampleLogMass", "summarise SampleLogMass=10 " + sky},
		{"gives FiducialOmega0", "simulate FiducialOmega0=0.2"},
		{"gives KBins", "simulate Summaries=density KBins=0.1,0.2"},
		{"gives SampleLogMass", "simulate SampleLogMass=10"},
		{"beside its prior", "simulate HOD_Alpha=2 Priors=HOD_Alpha:uniform(0,1)"},
		{"not both", "simulate HaloFiles=a BoxTable=b"},
		{"take fewer bins", "simulate VoidRadiusBins=lin:1:90:9999 VoidRedshiftBins=lin:0.1:0.2:9999"},
		{"infer cannot read", "simulate Simulations=1e6 VoidRadiusBins=lin:1:90:1000"},
		{"the column Omega_m gives", "simulate BoxTable=" + file("HaloFiles,Omega_m\n"+box+",0.4\n")},
		{"repeats the haloes of box 0", "simulate BoxTable=" + file("HaloFiles\n"+box+"\n./"+box+"\n")},
		{"KBins needs rising edges", "simulate KBins=0.2,0.1"},
		{"must name what each one varies", "simulate Priors=uniform(0,1)"},
		{"neither a column", "simulate Priors=HOD_Mmin:uniform(0,1)"},
		{"outside its prior", "simulate Priors=NeutrinoMass:uniform(1,2)"},
		{"prior of HOD_Sigma is too wide", "simulate Priors=HOD_Sigma:normal(0,1)"},
		{"no simulation has any galaxy", "simulate Simulations=2 HOD_LogMmin=17 HOD_Sigma=0.01"},
		{"needs SampleLogMass", "simulate GalaxyModel=labels"},
		{"lacks Halo_spin", "simulate HOD_AssemblyBias=1 HOD_AssemblyProperty=Halo_spin"},
		{"needs RedshiftRange", "simulate " + rich},
		{"needs DensityFile", "simulate RedshiftRange=0.1,0.2"},
		{"leave nothing", "simulate RedshiftRange=0.1,0.2 " + rich + " MaskFile=" + file("polygon 0 ( 0 caps, 0 weight):\n")},
		{"box 1 (from 0): no file", "simulate BoxTable=" + file("HaloFiles\nsuite.param\nabsent.h5\n")},
		{"has the column HOD_Alpha", "simulate BoxTable=" + file("HaloFiles,HOD_Alpha\nsuite.param,1\n")},
		{"vary only in", "mock MockBoxes=2 Priors=BoxSize:uniform(50,60)"},
	} {
		ranks := 1
		if i%5 == 4 { // every fifth
			ranks = 2
		}
		if printed, err := testkit.Launch(t, ranks, strings.Fields(c.arguments)...); err == nil || !strings.Contains(printed, c.words) {
			t.Errorf("%s: want %q, got %v\n%s", c.arguments, c.words, err, printed)
		}
	}
}

func TestOneGalaxyAndEmptySimulationsGiveTheRightRows(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	inNewSuite(t, "0.5")
	galaxynet(t, 1, "summarise", "BoxSize=100", "AllowFewGalaxies=yes", "GalaxyFile="+testkit.Write(t, "one.txt", "100 0 -1e-6\n"))
	testkit.Near(t, "volume of the only void", rowsUnderHeader(t, results+"voids.csv")[0][4], 1e6, 1)
	printed := galaxynet(t, 1, "simulate", "Simulations=6", "HOD_Sigma=0.01", "Priors=HOD_LogMmin:uniform(13.5,17)")
	for i, row := range strings.Fields(testkit.Text(results + "summaries.csv"))[1:] {
		logMmin := rowsUnderHeader(t, results+"parameters.csv")[i][0]
		if empty := strings.HasPrefix(row, "NaN,"); empty && logMmin < 14 || !empty && (logMmin > 15.5 || strings.Contains(row, "NaN")) {
			t.Errorf("log Mmin = %v gives %s", logMmin, row)
		}
	}
	if !strings.Contains(printed, "simulations have no galaxy") {
		t.Error(printed)
	}
}
