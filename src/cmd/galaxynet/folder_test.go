package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"galaxynet/src/commands/job"
	"galaxynet/src/testkit"
)

func checkNothingHidden(t *testing.T) {
	t.Helper()
	if hidden := testkit.Must(filepath.Glob(results + ".*")); hidden != nil {
		t.Errorf("%v are left", hidden)
	}
}

func TestASecondRunIsRefusedUntilTheFirstIsKilled(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	inNewMock(t)
	first := testkit.Command(t, 1, fitKeys("SwarmSteps=100000", "CheckpointInterval=0.1")...)
	testkit.Check(t, first.Start())
	awaitCheckpoint(t)
	refuse(t, 2, []string{"features", mockKeys}, "is in use", "galaxynet fit", "ModelName")
	galaxynet(t, 1, "pairs", "PointFile="+testkit.Write(t, "xyz.txt", "1 1 1\n2 2 2\n"), "BoxSize=10", "Bins=1,2")

	testkit.Check(t, first.Process.Kill())
	galaxynet(t, 2, "features", mockKeys)
	checkNothingHidden(t)
	if first.Wait() == nil {
		t.Error("the first run ended by itself")
	}
}

func TestManyPairsShareAFolder(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	t.Chdir(t.TempDir())
	var runs sync.WaitGroup
	for i := range 8 {
		points := testkit.Write(t, "xyz.txt", fmt.Sprintf("1 1 1\n2 2 2.%d\n", i))
		runs.Go(func() {
			if output, err := testkit.Launch(t, 1, "pairs", "PointFile="+points, "BoxSize=10", "Bins=1,2"); err != nil {
				t.Error(output)
			}
		})
	}
	runs.Wait()
	if read := decoded[job.Record](t, results+"pairs.json").Read[0]; !strings.Contains(testkit.Text(results+"pairs.param"), read.Path) {
		t.Error("the summary and the parameters are of different runs")
	}
	checkNothingHidden(t)
}

func TestModelNameStaysInOutputDir(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	t.Chdir(t.TempDir())
	for _, name := range []string{"..", "../a", "a/../../b", testkit.Must(filepath.Abs("c"))} {
		refuse(t, 1, []string{"mock", "BoxSize=10", "ModelName=" + name}, "ModelName", "OutputDir")
	}
	if entries := testkit.Must(os.ReadDir(".")); len(entries) != 0 {
		t.Errorf("%v were made", entries)
	}
	galaxynet(t, 1, "mock", "BoxSize=10", "OutputRedshifts=0", "ModelName=suite/a..b")
}

func TestAKeptResultKeepsItsRecordUnderOneNumber(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	inNewMock(t, "BoxSize=20", "OutputRedshifts=0.1,1")
	checkKept := func(arguments []string, number int, names ...string) {
		t.Helper()
		want := map[string]string{}
		for _, name := range names {
			want[strings.Replace(name, ".", fmt.Sprintf(".%d.", number), 1)] = testkit.Text(results + name)
		}
		galaxynet(t, 1, arguments...)
		for name, text := range want {
			if got, _ := os.ReadFile(results + name); string(got) != text {
				t.Errorf("%v did not keep %s", arguments, name)
			}
		}
	}
	galaxynet(t, 1, "train", mockKeys, "TrainEpochs=1", fewLabels)
	checkKept(tinyFit(), 1, "supervised.json", "train.param", "train.json")
	checkKept(tinyFit("Seed=2"), 2, "model.json", "supervised.json", "fit.param", "fit.json")
	galaxynet(t, 1, tinyFit("Seed=2", "Threads=1")...)
	if kept := digests(results + "*.3.*"); len(kept) != 0 {
		t.Errorf("a run that changed nothing kept %v", kept)
	}
	cluster := []string{"cluster", mockKeys, "ClusterLabels=yes", "ClusterStatistics=xi_r"}
	galaxynet(t, 1, append(cluster, "ClusterMassBins=9,12")...)
	checkKept(append(cluster, "ClusterMassBins=10,12"), 1, "cluster.csv", "cluster.param", "cluster.json")
}
