package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"galaxynet/src/haloes/schema"
	"galaxynet/src/testkit"
)

func TestTreesGiveTheSameOnAnyRanksAndInAnyFiles(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	packed := testkit.Data(t, "box/trees/tree_0_0_0.dat.gz")
	binary := []string{
		testkit.Data(t, "box/emerge/emerge.param"), "ModelName=galaxynet", "TreefileName=" + testkit.Data(t, "box/emerge/box.trees"),
	}
	t.Chdir(t.TempDir())
	galaxynet(t, 1, append([]string{"features"}, binary...)...)
	want := digests(results + "*.h5")
	first := readTable(results + "features.z0.100.h5").rows

	text := testkit.Text(packed)
	testkit.Check(t, os.WriteFile("whole.dat", []byte(text), 0o600))
	for _, keys := range [][]string{
		binary, {"TreefileName=" + packed, "OmegaBaryon=0.0485", "Threads=2"}, {"HaloFiles=whole.dat", "OmegaBaryon=0.0485"},
	} {
		galaxynet(t, 3, append([]string{"features"}, keys...)...)
		if got := digests(results + "*.h5"); keys[0] == binary[0] {
			checkSameFiles(t, got, want)
		} else if !slices.Equal(readTable(results+"features.z0.100.h5").rows, first) {
			t.Errorf("%v differs", keys)
		}
	}

	// The trees are dealt to three files, whose names put them in the opposite order.
	parts := strings.Split(text, "#tree ")
	header := parts[0][:strings.LastIndex(parts[0], "1850")]
	for i, trees := range [][]string{parts[1:3], parts[3:900], parts[900:]} {
		content := fmt.Sprintf("%s%d\n#tree %s", header, len(trees), strings.Join(trees, "#tree "))
		testkit.Check(t, os.WriteFile(fmt.Sprintf("tree_%d_0_0.dat", 2-i), []byte(content), 0o600))
	}
	galaxynet(t, 2, "features", "TreefileName=tree_*.dat", "OutputRedshifts=0.1", "OmegaBaryon=0.0485")
	byID := func(a, b schema.Row) int { return cmp.Compare(a.HaloID, b.HaloID) }
	dealt := readTable(results + "features.z0.100.h5").rows
	if !slices.Equal(slices.SortedFunc(slices.Values(dealt), byID), slices.SortedFunc(slices.Values(first), byID)) {
		t.Error("three files differ from one")
	}

	testkit.Check(t, os.WriteFile("cut.dat", []byte(text[:strings.LastIndex(text[:len(text)*3/4], "\n 0.5")+1]), 0o600))
	refuse(t, 3, []string{"features", "TreefileName=cut.dat"}, "cut.dat: halo", "cut off")
	refuse(t, 3, []string{"features", "TreefileName=whole.dat,tree_0_0_0.dat"}, "tree_0_0_0.dat: halo", "whole.dat: a duplicate ID")
	refuse(t, 2, []string{"features", "TreefileName=whole.dat", "OutputRedshifts=30"}, "no snapshot is near z = [30]")
}

func TestFitAndPopulateFromEveryInput(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	trees := "TreefileName=" + testkit.Data(t, "box/trees/tree_0_0_0.dat.gz")
	hlists := "HaloFiles=" + testkit.Data(t, "box/hlists/hlist_*")
	rockstar := "HaloFiles=" + testkit.Data(t, "box/rockstar/out_55.list.gz")
	emerge := "HaloFiles=" + testkit.Data(t, "box/emerge/galaxies.S*.h5")
	o := testkit.Observations(t)
	t.Chdir(t.TempDir())
	for name, c := range map[string][2]string{
		"trees":    {trees, "1202 parameters"},
		"hlists":   {hlists, "The haloes lack Halo_growth_peak, so the network takes Halo_mass,Halo_mass_peak,Halo_growth_rate,Scale,"},
		"rockstar": {rockstar, "the network takes Halo_mass,Scale,Concentration\nThe haloes have no labels"},
	} {
		output := galaxynet(t, 2, "fit", c[0], "ModelName="+name, "SMFfileName="+o.SMFfileName, "SSFRfileName="+o.SSFRfileName,
			"WPfileName="+o.WPfileName, "TrainEpochs=20", fewLabels, bySwarm, "SwarmSteps=15")
		s := readSummary(t, "output/"+name+"/fit.json")
		if !strings.Contains(strings.ReplaceAll(output, "\r", ""), c[1]) || !(s.Loss.Total < min(s.StartLoss.Total, 5*float64(s.Cells))) {
			t.Errorf("%s: %+v\n%s", name, s, output)
		}
		galaxynet(t, 1, "populate", c[0], "ModelName="+name)
	}

	from := func(name string) string { return "ModelFile=output/" + name + "/model.json" }
	refuse(t, 2, []string{"populate", hlists, from("trees")}, "lacks Halo_growth_peak",
		"Features Halo_mass,Halo_mass_peak,Scale,Scale_peak_mass,Concentration")
	refuse(t, 1, []string{"train", rockstar, "Features=Halo_mass,Halo_mass_peak"}, "no column Mpeak", "Features Halo_mass\n")
	refuse(t, 1, []string{"loss", hlists, "SMFfileName=" + o.SMFfileName}, "lacks Stellar_mass, SFR")
	refuse(t, 2, []string{"populate", trees, from("hlists")}, "MixDefinitions=yes",
		"Features Halo_mass,Halo_mass_peak,Scale,Scale_peak_mass,Concentration")
	galaxynet(t, 1, "populate", emerge, from("hlists"), "MixDefinitions=yes", "Orphans=no")
	const galaxies, orphans = 2064, 415
	if n := len(readTable(results + "galaxies.z0.000.h5").rows); n != galaxies-orphans {
		t.Errorf("%d galaxies without the orphans", n)
	}

	// The definitions survive in the catalogues that features writes, and so do the galaxies.
	galaxynet(t, 1, "features", hlists)
	galaxynet(t, 1, "populate", "HaloFiles="+results+"features.*.h5", from("hlists"))
	if !slices.Equal(readTable(results+"galaxies.z1.000.h5").rows, readTable("output/hlists/galaxies.z1.000.h5").rows) {
		t.Error("an hlist and its features give different galaxies")
	}

	// With features that all formats share, a halo gets one galaxy from any of them.
	masses := map[int64]float32{}
	for i, input := range []string{trees, hlists, emerge} {
		galaxynet(t, 1, "populate", input, from("rockstar"), "OutputRedshifts=0")
		for _, row := range readTable(results + "galaxies.z0.000.h5").rows {
			if mass := row.Values[schema.StellarMass]; i == 0 {
				masses[row.HaloID] = mass
			} else if row.Values[schema.Type] != schema.Orphan {
				testkit.Near(t, input, float64(mass), float64(masses[row.HaloID]), 1e-4)
			}
		}
	}
}

func TestATableOfManySnapshotsOnAnyRanks(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	text := testkit.Text(testkit.Data(t, "haloes/cosmosim-mdpl2/four.csv.gz"))
	t.Chdir(t.TempDir())
	testkit.Check(t, os.WriteFile("four.csv", []byte(text), 0o600))
	arguments := []string{"features", "HaloFiles=four.csv", "HubbleParam=0.6777", "Omega0=0.307115", "OmegaLambda=0.692885", "BoxSize=1000"}
	galaxynet(t, 1, arguments...)
	want := digests(results + "*.h5")
	galaxynet(t, 3, arguments...)
	checkSameFiles(t, digests(results+"*.h5"), want)
	if n := len(readTable(results + "features.z0.000.h5").rows); n != 84 || len(want) != 52 {
		t.Errorf("%d haloes at z = 0, of %d snapshots", n, len(want))
	}
}
