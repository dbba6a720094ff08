package main

import (
	"errors"
	"math"
	"os"
	"strings"
	"syscall"
	"testing"

	"galaxynet/src/haloes/schema"
	"galaxynet/src/testkit"
)

// refuse runs a command that must fail with one message, which holds the words.
func refuse(t *testing.T, ranks int, arguments []string, words ...string) {
	t.Helper()
	output, err := testkit.Launch(t, ranks, arguments...)
	if err == nil || strings.Count(output, "galaxynet: error:") != 1 || strings.Contains(output, "goroutine") {
		t.Errorf("%v: %v\n%s", arguments, err, output)
	}
	testkit.Refused(t, errors.New(output), words...)
}

func TestBadInputStopsAllRanksAndLeavesEarlierResults(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	inNewMock(t)
	galaxynet(t, 1, "fit", mockKeys, quickNet, fewLabels, bySwarm, quickFit)
	galaxynet(t, 1, "populate", mockKeys)
	testkit.Check(t, syscall.Mkfifo("pipe", 0o600))
	before := digests(results + "*")

	const early, late = "mock.z1.000.h5", "mock.z0.100.h5"
	write := func(path, text string) { testkit.Check(t, os.WriteFile(path, []byte(text), 0o600)) }
	whole := string(testkit.Must(os.ReadFile(results + early)))
	write("cut.h5", whole[:len(whole)-100])
	write("twin.h5", whole)
	write("short.dat", "# 3 0 0.2 0 0.7 A\n10 -2 -1.9 -2.1 1\n10.5 -2.2 -2.1 -2.3 1\n# 1 0 0.2 0 0.7 B\n10 -2 -1.9 -2.1 1\n")
	write("certain.dat", "# 1 0 0.2 0 0.7 A\n10 0.5 0 1\n")
	write("cut.json", testkit.Text(results + "model.json")[:5000])
	rewrite(t, early, "lacking.h5", schema.Concentration.Set(), func(*schema.Header, *schema.Block) {})
	rewrite(t, early, "box.h5", 0, func(h *schema.Header, _ *schema.Block) { h.BoxSize *= 2 })
	rewrite(t, early, "omega.h5", 0, func(h *schema.Header, _ *schema.Block) { h.Cosmology.OmegaMatter = 0.27 })
	rewrite(t, early, "nan.h5", 0, func(_ *schema.Header, b *schema.Block) {
		if 0 < b.Rows && b.Rows < schema.BlockRows { // the last row, which only the last rank reads
			b.Values[schema.HaloMass][b.Rows-1] = float32(math.NaN())
		}
	})
	rewrite(t, early, "half.h5", 0, func(_ *schema.Header, b *schema.Block) {
		for row := range b.Rows {
			b.Values[schema.X][row] /= 2
		}
	})

	with := "HaloFiles=" + results + late + ","
	for _, c := range [][]string{ // command, key, and the words of the message
		{"fit", with + "absent.h5", "absent.h5"},
		{"fit", with + "cut.h5", "cut.h5", "truncated"},
		{"fit", with + "lacking.h5", "lacking.h5 lacks Concentration"},
		{"fit", with + "nan.h5", "nan.h5, row", "Halo_mass is NaN"},
		{"populate", with + "nan.h5", "nan.h5, row", "Halo_mass is NaN"},
		{"loss", with + "half.h5", "half.h5", "part of the box is missing"},
		{"fit", with + "twin.h5," + results + early, "twin.h5", "not parts of one set"},
		{"populate", with + "box.h5", "Box Size", "box.h5"},
		{"train", with + "omega.h5", "Omega_0", "omega.h5"},
		{"fit", "HubbleParam=0.7", "HubbleParam is 0.7"},
		{"fit", "SMFfileName=short.dat", "short.dat, line"},
		{"loss", "FQfileName=certain.dat", "certain.dat, line 2"},
		{"populate", "ModelFile=cut.json", "cut.json, line"},
		{"fit", "OutputDir=twin.h5/below", "cannot write to the folder twin.h5/below"},
		{"fit", "ModelFile=" + results + "model.json", "would be overwritten"},
		{"fit", "SMFfileName=pipe", "pipe is a pipe"},
		{"populate", with + "pipe", "pipe is a pipe"},
		{"fit", "SwarmSteps=3", "needs Optimiser=swarm"},
		{"fit", "SwarmStep=3", "the nearest is SwarmSteps"},
	} {
		t.Run(c[0]+" "+c[2], func(t *testing.T) {
			refuse(t, 2, []string{c[0], mockKeys, c[1]}, c[2:]...)
			checkSameFiles(t, digests(results+"*"), before)
		})
	}
}

func TestFitDoesNotWriteItsTrainingOverAnInput(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	inNewMock(t)
	testkit.Check(t, os.WriteFile(results+"training.csv", []byte("# 1 0 0.2 0 0.7 A\n10 -2 -1.9 -2.1 1\n"), 0o600))
	refuse(t, 1, []string{"fit", mockKeys, "SMFfileName=" + results + "training.csv"}, "training.csv is an input")
}

func TestTasksThatAllThinkTheyAreRankZero(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	t.Chdir(t.TempDir())
	t.Setenv("SLURM_STEP_NUM_TASKS", "4")
	refuse(t, 1, []string{"mock", "BoxSize=20"}, "srun --mpi=")
}
