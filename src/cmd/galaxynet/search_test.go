package main

import (
	"encoding/csv"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"galaxynet/src/commands/job"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/testkit"
)

func resultRows(name string) [][]string {
	return testkit.Must(csv.NewReader(strings.NewReader(testkit.Text(results + name))).ReadAll())[1:]
}

func TestSearchTrainsAsTrainDoesOnAnyRanks(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	inNewMock(t)
	keys := []string{"search", mockKeys, quickNet, fewLabels}
	galaxynet(t, 1, append(keys, "Threads=2")...)
	want := digests(results + "search*.csv")
	rows := resultRows("search.csv")
	if len(rows) != 12 || rows[9][0] != "4x16+2x8" || rows[9][1] != "1202" || rows[10][1] != "1746" {
		t.Fatalf("these are not the paper's networks: %v", rows)
	}

	galaxynet(t, 2, "train", mockKeys, quickNet, fewLabels, "Layers=2x16+4x8")
	var history [][]string
	for _, row := range resultRows("search-history.csv") {
		if row[0] == "2x16+4x8" {
			history = append(history, row[1:])
		}
	}
	if alone := resultRows("training.csv"); len(history) != 4 || !slices.EqualFunc(history, alone, slices.Equal) {
		t.Errorf("search has the history %v, and train %v", history, alone)
	}

	testkit.Check(t, os.Remove(results+"search.csv"))
	stopEarly(t, 2, job.Interrupted, append(keys, "TimeLimit=0")...)
	galaxynet(t, 3, keys...)
	checkSameFiles(t, digests(results+"search*.csv"), want)
}

func TestSearchChoosesTheSmallestAdequateNetwork(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	inNewMock(t)
	for tolerance, want := range map[string]string{"0": "2x16", "1000": "1"} {
		galaxynet(t, 1, "search", mockKeys, "TrainEpochs=10", fewLabels, "SearchLayers=2x16,1", "SearchTolerance="+tolerance)
		rows := resultRows("search.csv")
		if !(testkit.Must(strconv.ParseFloat(rows[0][2], 64)) < testkit.Must(strconv.ParseFloat(rows[1][2], 64))) {
			t.Fatalf("one node does better than 32: %v", rows)
		}
		for _, row := range rows {
			if (row[4] == "1") != (row[0] == want) {
				t.Errorf("with a tolerance of %s: %v", tolerance, rows)
			}
		}
	}
	for list, words := range map[string]string{"4x8,4y8": "4y8", "2x8,8+8": "twice", ",": "must list"} {
		if output, err := testkit.Launch(t, 2, "search", mockKeys, "SearchLayers="+list); err == nil || !strings.Contains(output, words) {
			t.Errorf("%s: %v\n%s", list, err, output)
		}
	}
}

func TestTheFourFeatureNetworkIsTrainedFittedAndUsed(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	inNewMock(t)
	galaxynet(t, 1, "train", mockKeys, "TrainEpochs=40", "TrainThinning=2000", "Layers=4x8+2x4",
		"Features=Halo_mass_peak,Halo_growth_peak,Scale,Scale_peak_mass")
	galaxynet(t, 2, "fit", mockKeys, bySwarm, quickFit, "ModelFile="+results+"supervised.json")
	galaxynet(t, 1, "populate", mockKeys)
	if model := testkit.Must(network.Read(results + "model.json")); len(model.Features) != 4 || len(model.Parameters) != 330 {
		t.Errorf("the model is %+v", model.Shape)
	}
	if s := readSummary(t, results+"fit.json"); !(s.Loss.Total <= s.StartLoss.Total) {
		t.Errorf("%+v", s)
	}
	labels := readTable(results + "mock.z0.100.h5")
	galaxies := readTable(results + "galaxies.z0.100.h5")
	var miss float64
	for row := range labels.rows {
		miss += math.Abs(galaxies.at(row, schema.StellarMass)-labels.at(row, schema.StellarMass)) / float64(len(labels.rows))
	}
	testkit.Near(t, "the mean miss in log stellar mass", miss, 0, 0.5)
}
