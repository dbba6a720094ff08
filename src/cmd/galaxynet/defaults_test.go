package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"galaxynet/src/testkit"
)

func mustFail(t *testing.T, ranks int, message string, arguments ...string) {
	t.Helper()
	if output, err := testkit.Launch(t, ranks, arguments...); err == nil || !strings.Contains(output, message) {
		t.Errorf("%v: %v\n%s", arguments, err, output)
	}
}

func TestClusterTakesTheGalaxiesOfTheCurrentModel(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	inNewMock(t, "BoxSize=20", "OutputRedshifts=0")
	train := []string{"train", mockKeys, "TrainEpochs=1", fewLabels}
	populate := []string{"populate", mockKeys, "ModelFile=" + results + "supervised.json"}
	cluster := []string{"cluster", mockKeys, "ClusterStatistics=xi_r", "ClusterMassBins=7,13"}
	galaxynet(t, 1, train...)
	galaxynet(t, 1, populate...)
	galaxynet(t, 1, cluster...)
	first := testkit.Text(results + "cluster.csv")
	galaxynet(t, 1, append(cluster, "HaloFiles="+testkit.Must(filepath.Abs(results+"mock.z*.h5")))...)
	if testkit.Text(results+"cluster.csv") != first {
		t.Error("the same haloes under another path give other galaxies")
	}

	galaxynet(t, 1, append(train, "Seed=2")...)
	mustFail(t, 2, "supervised.json has changed since the galaxies", cluster...)
	galaxynet(t, 1, populate...)
	galaxynet(t, 1, append(cluster[:3], "ClusterMassBins=8,13")...)
	if testkit.Text(results+"cluster.1.csv") != first {
		t.Error("the earlier table is lost")
	}
}

func TestPointsInMpcAreRefusedInABoxInMpcOverH(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	t.Chdir(t.TempDir())
	var text strings.Builder
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		fmt.Fprintln(&text, 100*random.Float64(), 100*random.Float64(), 100*random.Float64())
	}
	path := testkit.Write(t, "xyz.txt", text.String())
	mustFail(t, 2, "fill a larger box", "pairs", "PointFile="+path, "BoxSize=67.77", "Bins=1,2")
	mustFail(t, 1, "fill a larger box", "summarise", "GalaxyFile="+path, "BoxSize=67.77", "Summaries=density")
	mustFail(t, 2, "fill a smaller box", "pairs", "PointFile="+path, "BoxSize=147.6", "Bins=1,2")
	galaxynet(t, 1, "pairs", "PointFile="+path, "BoxSize=220", "Bins=1,2", "PartialBox=yes")
}

func TestTreesOnTheCommandLineOverrideAFilesHaloes(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	inNewMock(t, "BoxSize=20", "OutputRedshifts=0")
	t.Setenv("HOME", "/nowhere")
	mustFail(t, 1, `TreefileName: no file matches "/nowhere/tree*"`, "features", mockKeys, "TreefileName=~/tree*")
	mustFail(t, 1, "output is a folder", "features", "HaloFiles=output")
}

func TestAFitThatMeetsFewOfItsObservationsIsNoSuccess(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	inNewMock(t, "BoxSize=30", "OutputRedshifts=0.1,2")
	galaxynet(t, 1, "fit", mockKeys, "HaloFiles="+results+"mock.z2.000.h5", "TrainEpochs=20", fewLabels, "GradientSteps=2")
	output := galaxynet(t, 1, "report")
	if !strings.Contains(output, "Partly.") || !strings.Contains(output, "The files for wp were given") {
		t.Error(output)
	}
}

func TestSimulateKeepsEarlierTablesAndRefusesUnresolvedGalaxies(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	inNewMock(t, "MockBoxes=1", "MockLattice=16", "BoxSize=150", "MockMassLimit=12.5", "OutputRedshifts=0.5")
	simulate := []string{"simulate", "Summaries=density", "Simulations=20", "Priors=HOD_LogMmin:uniform(13,13.5)"}
	galaxynet(t, 1, simulate...)
	want := map[string]string{}
	for _, name := range []string{"parameters", "summaries", "groups"} {
		want[name] = testkit.Text(results + name + ".csv")
	}
	galaxynet(t, 1, simulate...)
	galaxynet(t, 2, append(simulate, "HOD_Sigma=0.2")...)
	for name, text := range want {
		if testkit.Text(results+name+".1.csv") != text {
			t.Errorf("the earlier %s are lost", name)
		}
	}
	if _, err := os.Stat(results + "summaries.2.csv"); err == nil {
		t.Error("a run that changed nothing was kept")
	}
	mustFail(t, 2, "lacks the light haloes", append(simulate[:3], "Priors=HOD_LogMmin:uniform(12,13)")...)
}

func TestAShellThatSrunStartedNeedsNoMPI(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	t.Chdir(t.TempDir())
	for _, setting := range []string{
		"SLURM_STEP_NUM_TASKS=1", "SLURM_JOBID=1", "SLURM_STEP_ID=0", "SLURM_NODELIST=node", "PMI_RANK=0", "PMI_FD=99",
	} {
		name, value, _ := strings.Cut(setting, "=")
		t.Setenv(name, value)
	}
	galaxynet(t, 1, "mock", "BoxSize=10", "OutputRedshifts=0")
}
