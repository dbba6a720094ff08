package main

import (
	"fmt"
	"testing"

	"galaxynet/src/haloes/schema"
	"galaxynet/src/testkit"
)

func TestSameBitsOnAnyRanksAndThreads(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	var first digestList
	for _, layout := range [][2]int{{1, 1}, {1, 3}, {2, 1}, {3, 2}} {
		t.Run(fmt.Sprint(layout), func(t *testing.T) {
			t.Chdir(t.TempDir())
			run := func(arguments ...string) {
				galaxynet(t, layout[0], append(arguments, fmt.Sprint("Threads=", layout[1]))...)
			}
			run("mock", "BoxSize=30", "OutputRedshifts=0.1,1,3")
			run("fit", mockKeys, quickNet, fewLabels, bySwarm, quickFit, "Thinning=50")
			run("fit", mockKeys, "ModelName=gradient", fromTrained, "GradientSteps=2", "Thinning=50")
			run("loss", mockKeys)
			run("populate", mockKeys)
			run("fit", mockKeys, "ModelName=exact", "ModelFile="+results+"model.json", "Thinning=0",
				bySwarm, "SwarmSteps=2", "SwarmParticles=6")
			run("populate", mockKeys, "ModelName=exact", "OutputMassThreshold=9")

			s := readSummary(t, results+"fit.json")
			if s.Ranks != layout[0] || s.Threads != layout[1] || !(s.Loss.WP > 0 && s.Loss.Total < s.StartLoss.Total) {
				t.Errorf("%+v", s)
			}
			got := digests("output/*/*.h5", "output/*/*.dat", "output/*/*.csv", "output/*/model.json", "output/*/supervised.json")
			if first == nil {
				first = got
			}
			checkSameFiles(t, got, first)
		})
	}
}

func TestMoreRanksThanHaloes(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	inNewMock(t)
	galaxynet(t, 1, "train", mockKeys, quickNet, fewLabels)
	for haloes, name := range []string{"mock.z3.000.h5", "mock.z1.000.h5"} {
		left := haloes
		rewrite(t, name, name, 0, func(_ *schema.Header, block *schema.Block) {
			block.Rows = min(block.Rows, left)
			left -= block.Rows
		})
	}
	keys := []string{mockKeys, "HaloFiles=*.h5," + results + "mock.z0.100.h5", "ModelFile=" + results + "supervised.json"}
	for _, optimiser := range [][]string{{bySwarm, quickFit}, {"GradientSteps=1"}} {
		galaxynet(t, 1, append([]string{"fit"}, append(keys, optimiser...)...)...)
		alone := digests(results+"fit.csv", results+"model.json")
		galaxynet(t, 3, append([]string{"fit"}, append(keys, optimiser...)...)...)
		checkSameFiles(t, digests(results+"fit.csv", results+"model.json"), alone)
	}
	galaxynet(t, 3, append([]string{"populate"}, keys...)...)
	none := readTable(results + "galaxies.z3.000.h5")
	one := readTable(results + "galaxies.z1.000.h5")
	if len(none.rows) != 0 || len(one.rows) != 1 {
		t.Errorf("%d and %d galaxies", len(none.rows), len(one.rows))
	}
}
