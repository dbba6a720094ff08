package main

import (
	"os"
	"strings"
	"testing"

	"galaxynet/src/testkit"
)

func TestHaloesTwiceAreRefusedByEveryCommand(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	hlist := testkit.Text(testkit.Data(t, "box/hlists/hlist_1.00000.list.gz"))
	rows := hlist[strings.Index(hlist, "\n1.0")+1:]
	inNewMock(t, "BoxSize=20", "OutputRedshifts=0")
	galaxynet(t, 1, "train", mockKeys, quickNet, fewLabels, "Features=Halo_mass,Scale")
	mock := string(testkit.Must(os.ReadFile(results + "mock.z0.000.h5")))
	firstRow, _, _ := strings.Cut(rows, "\n")
	for path, text := range map[string]string{
		"twice.list": hlist + rows, "one.list": hlist + firstRow, "a.list": hlist, "b.list": hlist, "part.0.h5": mock, "part.1.h5": mock,
	} {
		testkit.Check(t, os.WriteFile(path, []byte(text), 0o600))
	}
	model := "ModelFile=" + results + "supervised.json"
	smf := "SMFfileName=" + results + "mock.smf.dat"
	for _, command := range [][]string{
		{"features"}, {"train"}, {"fit", smf}, {"populate", model}, {"relations", model}, {"cluster", "ClusterMassBins=9,12"},
	} {
		refuse(t, 2, append(command, "HaloFiles=part.*.h5"), "part.0.h5", "halo 0 appears twice")
	}
	refuse(t, 1, []string{"fit", smf, "HaloFiles=twice.list"}, "twice.list: halo", "1850 of 3700 rows")
	refuse(t, 3, []string{"populate", model, "HaloFiles=one.list"}, "halo "+strings.Fields(firstRow)[1]+" appears twice")
	refuse(t, 2, []string{"features", "HaloFiles=a.list,b.list"}, "not parts of one set", "a duplicate ID")
	refuse(t, 2, []string{"pairs", "PointFile=twice.list", "BoxSize=30", "Bins=1,2"}, "a duplicate ID")
	if written := digests(results+"galaxies.*", results+"features.*"); len(written) > 0 {
		t.Errorf("%d files were written", len(written))
	}
}

func TestAModelMeetsAnotherMassOnlyOnRequest(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	virial := testkit.Data(t, "haloes/rockstar-box100/out_64.list")
	other := testkit.Write(t, "out.list", strings.Replace(testkit.Text(virial), "Mvir Vmax Vrms Rvir", "M200c Vmax Vrms R200c", 1))
	t.Chdir(t.TempDir())
	galaxynet(t, 1, "features", "HaloFiles="+other)
	galaxynet(t, 1, "train", "HaloFiles="+results+"features.z0.000.h5", quickNet)
	if !strings.Contains(testkit.Text(results+"supervised.json"), `"mass_definition": "M200c"`) {
		t.Error("the model does not record its mass")
	}
	populate := []string{"populate", "ModelFile=" + results + "supervised.json"}
	galaxynet(t, 1, append(populate, "HaloFiles="+other)...)
	if got := readTable(results + "galaxies.z0.000.h5").MassDefinition; got != "M200c" {
		t.Errorf("the galaxies have %v", got)
	}
	refuse(t, 2, append(populate, "HaloFiles="+virial), "as M200c", "has Mvir", "MixDefinitions=yes")
	galaxynet(t, 1, append(populate, "HaloFiles="+virial, "MixDefinitions=yes")...)
}

func TestRedshiftsChooseAmongCatalogues(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	inNewMock(t, "BoxSize=15", "OutputRedshifts=0,1,3")
	all := "HaloFiles=" + results + "mock.z*.h5"
	one := "HaloFiles=" + results + "mock.z1.000.h5"
	own := testkit.Write(t, "own.param", "OutputRedshifts 0,3\n")
	for name, c := range map[string]struct {
		keys      []string
		snapshots int
	}{
		"typed": {[]string{mockKeys, "OutputRedshifts=1"}, 1}, "file": {[]string{own, all}, 2},
		"default": {[]string{all}, 3}, "overridden": {[]string{mockKeys, one}, 1},
	} {
		galaxynet(t, 1, append(append([]string{"features"}, c.keys...), "ModelName="+name)...)
		galaxynet(t, 1, "features", "output/"+name+"/features.param")
		if got := len(digests("output/" + name + "/*.h5")); got != c.snapshots {
			t.Errorf("%s: %d snapshots, want %d", name, got, c.snapshots)
		}
	}
	refuse(t, 2, []string{"features", all, "OutputRedshifts=0,2"}, "OutputRedshifts asks for z = [2]", "z = 0, 1, 3")
	refuse(t, 1, []string{"train", mockKeys, "FitRedshifts=0.5"}, "FitRedshifts asks for z = [0.5]")
	tree := "TreefileName=" + testkit.Write(t, "trees", binaryTree())
	refuse(t, 1, []string{"features", mockKeys, tree, "OutputRedshifts=0,60"}, "no snapshot is near z = [60]")
}

func TestKeysAreUsedOrRefused(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	inNewMock(t, "BoxSize=15", "OutputRedshifts=0")
	const pairs, train = "pairs PointFile=p BoxSize=10 Bins=1,2 ", "train " + mockKeys + " "
	for arguments, words := range map[string]string{
		"features HaloFiles=a TreefileName=b": "both HaloFiles and TreefileName", train + "PointFile=p": "train does not use it",
		pairs + "PiMax=3": "without Statistic=wp", pairs + "MuBins=20": "without Statistic=smu", pairs + "HubbleParam=0.7": "not converted",
		train + "Eff_MassPeak=12": "with catalogues", "features TreefileName=t ScaleFactor=1": "with trees",
		"fit ModelFile=m Layers=4x8": "with ModelFile", "mock Priors=Sigma8:uniform(0.7,0.9)": "without MockBoxes",
		"paper PointFile=p": "paper does not use it",

		train + "TrainThinning=1e9": "too many for memory", train + "TrainThinning=1": "too few examples",
		train + "TrainEpochs=2 LearningRate=1e-30":              "learnt nothing",
		"mock BoxSize=3e4 MockMassLimit=14.5 OutputRedshifts=3": "spans at most",
		"mock BoxSize=10 MockMassLimit=14.5":                    "no halo", "mock Eff_LowMassSlope=1": "slope must stay",
		"mock Eff_MassPeak_Z=1e300": "outside",
		"pairs Bins=lin:0:1:100001": "from 1 to 100000", "pairs PointFile=p BoxSize=10 Bins=log:1e-30:1:3": "resolve only",
	} {
		refuse(t, 1, strings.Fields(arguments), words)
	}
	output := galaxynet(t, 1, "features", mockKeys, "SMFfileName=smf.dat", "Layers=4")
	if !strings.Contains(output, "does not use them: SMFfileName, Layers") {
		t.Error("the keys of other steps are not named:", output)
	}
}

func TestAHandfulOfHaloesIsNothingToLearnFrom(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	inNewMock(t, "BoxSize=15", "OutputRedshifts=0", "Eff_Normalisation=0", "Eff_Normalisation_Z=0")
	refuse(t, 1, []string{"train", mockKeys}, "too few galaxies")
	galaxynet(t, 1, "mock", "BoxSize=15", "OutputRedshifts=0", "MockMassLimit=12")
	for _, command := range []string{"train", "search"} {
		refuse(t, 2, []string{command, mockKeys}, "too few haloes")
	}
}
