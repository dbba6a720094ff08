package main

import (
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"galaxynet/src/commands/job"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/testkit"
)

const fromTrained = "ModelFile=" + results + "supervised.json"

// lastColumns reads so many numbers from the end of each row of a table of cells.
func lastColumns(name string, n int) (rows [][]float64) {
	for _, record := range testkit.Must(csv.NewReader(strings.NewReader(testkit.Text(results + name))).ReadAll())[1:] {
		var row []float64
		for _, field := range record[len(record)-n:] {
			row = append(row, testkit.Must(strconv.ParseFloat(field, 64)))
		}
		rows = append(rows, row)
	}
	return rows
}

func TestGradientsFitEachStatisticAlone(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	inNewMock(t, "BoxSize=40", "OutputRedshifts=0.1,1")
	galaxynet(t, 1, "train", mockKeys, "TrainEpochs=30", fewLabels)
	for statistic, steps := range map[string]string{"smf": "2", "fq": "2", "ssfr": "2", "csfrd": "2", "wp": "4"} {
		for _, thinning := range []string{"Thinning=200", "Thinning=0"} {
			galaxynet(t, 1, "fit", "HaloFiles="+results+"mock.z*.h5", fromTrained, thinning, "GradientSteps="+steps,
				statistic+"fileName="+results+"mock."+statistic+".dat")
			if s := readSummary(t, results+"fit.json"); !(s.Loss.Total < 0.8*s.StartLoss.Total) {
				t.Errorf("%s, %s: from %.1f to %.1f", statistic, thinning, s.StartLoss.Total, s.Loss.Total)
			}
		}
	}
}

func TestRefitsResumeOnOtherRanksToTheSameBits(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	inNewMock(t)
	galaxynet(t, 1, "train", mockKeys, quickNet, fewLabels, "Layers=8+4")
	keys := []string{"fit", mockKeys, fromTrained, "Thinning=50", "GradientSteps=2", "CrossValidation=2", "Ensemble=2"}
	written := func() digestList { return digests(results+"model.json", results+"member*", results+"fit*.csv") }
	galaxynet(t, 1, keys...)
	want := written()
	for path := range want {
		testkit.Check(t, os.Remove(path))
	}
	for i := range 9 {
		stopEarly(t, 1+i%3, job.Interrupted, append(keys, "TimeLimit=0", fmt.Sprint("Threads=", 1+i%2))...)
	}
	refuse(t, 1, append(keys, "Optimiser=swarm"), "differs in: Optimiser")
	galaxynet(t, 2, keys...)
	checkSameFiles(t, written(), want)
	if s := readSummary(t, results+"fit.json"); s.ResumedFromStep != 9 || len(want) != 8 {
		t.Errorf("%+v, and %d files", s, len(want))
	}

	galaxynet(t, 1, "fit", mockKeys, "ModelFile="+results+"member002.json", "GradientSteps=1")
	if left := digests(results+"member*", results+"fit-spread.csv", results+"fit-held-out.csv"); len(left) != 1 {
		t.Errorf("of the earlier fit's refits, only the input should stay: %v", left)
	}
}

func TestCrossValidationChoosesThePriorThatPredictsBest(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	inNewMock(t)
	output := galaxynet(t, 1, "fit", mockKeys, "TrainEpochs=20", fewLabels, "GradientSteps=2", "Restraint=1e6,1", "CrossValidation=3")
	s := readSummary(t, results+"fit.json")
	heldOut := 0.0
	for _, row := range lastColumns("fit-held-out.csv", 3) {
		heldOut += math.Pow((row[0]-row[2])/row[1], 2)
	}
	testkit.Near(t, "held-out loss", s.HeldOut.Total, heldOut, 1e-9*heldOut)
	if !strings.Contains(output, "The fit has Restraint 1\n") || !(s.Loss.Total < heldOut && heldOut < s.StartLoss.Total) {
		t.Errorf("%+v\n%s", s, output)
	}
	refuse(t, 2, []string{"fit", mockKeys, "CrossValidation=1"}, "hold out every cell")
	refuse(t, 2, []string{"populate", mockKeys, "OutputFields=SFR_spread"}, "has no ensemble")
}

func TestSpreadsAreThoseOfTheMembers(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	inNewMock(t)
	galaxynet(t, 2, "fit", mockKeys, "TrainEpochs=20", fewLabels, "GradientSteps=2", "Ensemble=3")
	galaxynet(t, 2, "populate", mockKeys, "OutputMassThreshold=9")
	galaxies := readTable(results + "galaxies.z0.100.h5")
	var logs [3][2][]float64
	var cells [3][][]float64
	for i := range logs {
		member := fmt.Sprintf("%smember%03d.json", results, i+1)
		galaxynet(t, 1, "loss", mockKeys, "ModelFile="+member)
		logs[i] = runInFloat64(t, member, galaxies)
		cells[i] = lastColumns("loss.csv", 1)
	}
	for row := range galaxies.rows {
		var masses, rates []float64
		for _, member := range logs {
			masses = append(masses, member[0][row])
			rates = append(rates, max(member[1][row], member[0][row]-12))
		}
		testkit.Near(t, "spread of log mass", galaxies.at(row, schema.StellarMassSpread), stat.StdDev(masses, nil), 1e-4)
		testkit.Near(t, "spread of log SFR", galaxies.at(row, schema.SFRSpread), stat.StdDev(rates, nil), 5e-4)
	}
	for i, band := range lastColumns("fit-spread.csv", 2) {
		want := stat.StdDev([]float64{cells[0][i][0], cells[1][i][0], cells[2][i][0]}, nil)
		testkit.Near(t, "half the band", (band[1]-band[0])/2, want, 1e-9*(1+want))
	}

	galaxynet(t, 1, "populate", "HaloFiles="+results+"galaxies.z0.100.h5", "ModelName=one", "ModelFile="+results+"member001.json")
	if readTable("output/one/galaxies.z0.100.h5").Fields&schema.Spreads != 0 {
		t.Error("another model's spreads were copied")
	}
}

func TestAWildStartEndsNoWorse(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	inNewMock(t)
	galaxynet(t, 1, "train", mockKeys, quickNet, fewLabels)
	for _, factor := range []float64{0, 5, 1e4} {
		model := testkit.Must(network.Read(results + "supervised.json"))
		for i := range model.Parameters {
			model.Parameters[i] *= factor
		}
		testkit.Check(t, os.WriteFile("wild.json", testkit.Must(model.JSON()), 0o600))
		galaxynet(t, 2, "fit", mockKeys, "ModelFile=wild.json", "Thinning=50", "GradientSteps=2", "Ensemble=2")
		if s := readSummary(t, results+"fit.json"); !(s.Loss.Total <= s.StartLoss.Total) {
			t.Errorf("weights times %g: %+v", factor, s)
		}
	}
}
