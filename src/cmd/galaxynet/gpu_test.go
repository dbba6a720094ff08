//go:build cuda

package main

import (
	"math"
	"os"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"galaxynet/kernels"
	"galaxynet/src/fitting/shard"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/machine/device"
	"galaxynet/src/machine/mpi"
	"galaxynet/src/machine/threads"
	"galaxynet/src/testkit"
	"galaxynet/src/testkit/haloes"
)

// These tests run bin/galaxynet, on the emulator that `make test-cuda` sets up.

func TestGPUFitsAndPopulatesAsTheCPUDoes(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	inNewMock(t, "BoxSize=20", "OutputRedshifts=0.1,2")
	t.Setenv("EMULATED_GPUS", "2")
	training := []string{"train", mockKeys, "TrainEpochs=12", "TrainThinning=300", "BatchSize=256"}
	galaxynet(t, 1, append(training, "Device=cpu")...)
	onCPU := readSummary(t, results+"train.json")
	output := galaxynet(t, 3, training...)
	onGPU := readSummary(t, results+"train.json")
	if onCPU.Kernel == "cuda" || onGPU.Kernel != "cuda" || !strings.Contains(output, "Rank 1 uses emulator (GPU 1 of 2)") ||
		!strings.Contains(output, "Rank 2 uses emulator (GPU 0 of 2)") {
		t.Fatalf("%+v\n%s", onGPU, output)
	}
	testkit.Near(t, "validation error", onGPU.ValidationError, onCPU.ValidationError, 0.2*onCPU.ValidationError)

	for _, thinning := range []string{"Thinning=20", "Thinning=0"} {
		keys := []string{"fit", mockKeys, fromTrained, thinning, bySwarm, "SwarmParticles=8", quickFit, "Device=cuda", "SwarmSpread=0.1"}
		t.Setenv("EMULATED_MEMORY", "1e9")
		galaxynet(t, 1, keys...)
		fit := readSummary(t, results+"fit.json")
		want := digests(results+"model.json", results+"fit.csv")
		t.Setenv("EMULATED_MEMORY", "1.3e6") // too little for a second network's tally
		galaxynet(t, 2, append(keys, "Threads=2")...)
		checkSameFiles(t, digests(results+"model.json", results+"fit.csv"), want)

		galaxynet(t, 1, "loss", mockKeys, "ModelFile="+results+"model.json", "Device=cpu")
		exact := readSummary(t, results+"loss.json").Loss
		testkit.Near(t, "the reported loss", fit.Loss.Total, exact.Total, 1e-3*exact.Total)
		if !(fit.Loss.Total < fit.StartLoss.Total) || fit.Loss.WP != exact.WP || exact.WP == 0 {
			t.Errorf("%+v, and on the CPU %+v", fit, exact)
		}
	}

	t.Setenv("EMULATED_MEMORY", "1e9")
	var ends []float64
	for _, device := range []string{"Device=cpu", "Device=cuda"} {
		galaxynet(t, 2, "fit", mockKeys, fromTrained, "Thinning=20", "GradientSteps=1", device)
		ends = append(ends, readSummary(t, results+"fit.json").Loss.Total)
	}
	testkit.Near(t, "the loss after a step of gradients", ends[1], ends[0], 0.1*ends[0])

	galaxynet(t, 2, "populate", mockKeys, "Device=cuda")
	galaxies := readTable(results + "galaxies.z0.100.h5")
	for row, want := range runInFloat64(t, results+"model.json", galaxies)[0] {
		testkit.Near(t, "log mass", galaxies.at(row, schema.StellarMass), want, 1e-4)
	}
}

func TestGPUWorksInBatchesIfItsMemoryIsShort(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	inNewMock(t, "BoxSize=50", "OutputRedshifts=0.1") // 2 MB of haloes
	galaxynet(t, 1, "train", mockKeys, quickNet, fewLabels, "Device=cpu")
	keys := []string{"loss", mockKeys, "ModelFile=" + results + "supervised.json", "Device=cuda"}
	galaxynet(t, 1, keys...)
	want := digests(results + "loss.csv")
	t.Setenv("EMULATED_MEMORY", "1.2e6")
	galaxynet(t, 1, keys...)
	checkSameFiles(t, digests(results+"loss.csv"), want)
}

func TestGPUInHalfPrecisionKeepsAFittedModelsMasses(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	o := testkit.Observations(t)
	files := testkit.Data(t, "box/emerge/galaxies.S*.h5")
	t.Chdir(t.TempDir())
	galaxynet(t, 1, "fit", "HaloFiles="+files, "SMFfileName="+o.SMFfileName, "FQfileName="+o.FQfileName,
		"SSFRfileName="+o.SSFRfileName, "Device=cpu")
	model := testkit.Must(network.Read(results + "model.json"))
	pool := threads.NewPool(1)
	gpu, _, err := device.OpenGPU(pool, 0)
	testkit.Check(t, err)
	var masses [2][]float64
	for _, s := range testkit.Must(shard.Load(mpi.Self, pool, haloes.Open(files), shard.Needs{Model: model})) {
		for i, d := range []device.Device{device.CPU(pool), gpu} {
			logs := make([][kernels.Outputs]kernels.Row, s.Features.Len())
			d.Forward(model.Pack(), device.Half, logs, s.Features.Rows)
			for halo := range s.Haloes {
				masses[i] = append(masses[i], float64(logs[halo/kernels.TileSize][0][halo%kernels.TileSize]))
			}
		}
	}
	rms := floats.Distance(masses[0], masses[1], 2) / math.Sqrt(float64(len(masses[0])))
	worst := floats.Distance(masses[0], masses[1], math.Inf(1))
	t.Logf("%.2g dex rms, %.2g at worst", rms, worst)
	testkit.Near(t, "rms", rms, 0.0051, 0.0049)
	testkit.Near(t, "worst", worst, 0, 0.05)
}

func TestGPUThatIsMissingOrFaulty(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	inNewMock(t, "BoxSize=20", "OutputRedshifts=0.1")
	keys := []string{"train", mockKeys, "TrainEpochs=2", "TrainThinning=100"}
	t.Setenv("EMULATED_FAULT", "-1")
	refuse(t, 2, keys, "cannot be trusted", "differs from the CPU's")

	t.Setenv("EMULATED_GPUS", "2")
	t.Setenv("EMULATED_FAULT", "30") // after the check at start-up, and on one rank only
	output, err := testkit.Launch(t, 2, keys...)
	if err == nil || !strings.Contains(output, "rank 0: the GPU emulator (GPU 0 of 2) failed") {
		t.Errorf("%v\n%s", err, output)
	}

	for _, absence := range [][2]string{{"EMULATED_GPUS", "0"}, {"LD_LIBRARY_PATH", os.TempDir()}} {
		t.Setenv("EMULATED_GPUS", "1")
		t.Setenv(absence[0], absence[1])
		refuse(t, 2, append(keys, "Device=cuda"), "Device is cuda", "no usable GPU")
		galaxynet(t, 2, keys...)
		if readSummary(t, results+"train.json").Kernel == "cuda" {
			t.Error("it ran on a GPU")
		}
	}
}
