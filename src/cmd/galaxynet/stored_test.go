package main

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"galaxynet/src/commands/job"
	"galaxynet/src/commands/job/checkpoint"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/numerics/adam"
	"galaxynet/src/testkit"
)

// The files of a release, whose keys.param says how they were made. Every later release must take them.
const (
	storedFolder    = "testdata/4c965b2"
	storedKeys      = "keys.param"
	storedCatalogue = "galaxies.z0.100.h5"
)

// inStoredFolder moves to a copy of them.
func inStoredFolder(t *testing.T) {
	t.Helper()
	folder := t.TempDir()
	testkit.Check(t, os.CopyFS(folder, os.DirFS(storedFolder)))
	t.Chdir(folder)
	written := time.Unix(1e9, 0) // the checkpoints of cluster and simulate know a catalogue by its time
	testkit.Check(t, os.Chtimes(storedCatalogue, written, written))
	testkit.Check(t, os.MkdirAll(results, 0o777))
}

func TestStoredCheckpointsResume(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	for _, c := range []struct {
		name, command string
		keys          []string
		resumed       string // in the summary
		otherKey      string // which the checkpoint leaves out, because it had its default
	}{
		{"train", "train", nil, `"resumed_from_epoch": 1`, "LearningRate=0.01"},
		{"search", "search", nil, `"resumed_from_epoch": 1`, "SearchTolerance=0.1"},
		{"cluster", "cluster", nil, `"resumed_from_sample": 1`, "JackknifeDivisions=2"},
		{"simulate", "simulate", nil, `"resumed_from_simulation": 1`, "HOD_Sigma=0.3"},
		{"fit-training", "fit", []string{"Features=Halo_mass,Halo_mass_peak", "GradientSteps=1"}, `"resumed_from_epoch": 1`, "Seed=2"},
		{"fit-gradient", "fit", []string{"ModelFile=model.json", "GradientSteps=2"}, `"resumed_from_step": 1`, "Restraint=2"},
		{
			"fit-swarm", "fit", []string{"ModelFile=model.json", "Optimiser=swarm", "SwarmSteps=3", "SwarmParticles=4"},
			`"resumed_from_step": 1`, "SwarmSpread=0.2",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			inStoredFolder(t)
			testkit.Check(t, os.Rename(c.name+".checkpoint", results+c.command+".checkpoint"))
			arguments := slices.Concat([]string{c.command, storedKeys}, c.keys)
			otherName, _, _ := strings.Cut(c.otherKey, "=")
			refuse(t, 1, append(arguments, c.otherKey), "differs in: "+otherName)
			galaxynet(t, 1, arguments...)
			if summary := testkit.Text(results + c.command + ".json"); !strings.Contains(summary, c.resumed) {
				t.Errorf("the summary lacks %s:\n%s", c.resumed, summary)
			}
		})
	}
}

func TestACheckpointStatesTheDefaultsAndTheFeaturesThatItUsed(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	inStoredFolder(t)
	stopEarly(t, 1, job.Interrupted, "train", storedKeys, "TimeLimit=0")
	const path = results + "train.checkpoint"
	settings := testkit.Must(checkpoint.Decode[adam.State](path, testkit.Must(os.ReadFile(path)))).Settings
	if settings["LearningRate"] != "0.005" || settings["Seed"] != "1" || !strings.Contains(settings["Features"], "Halo_mass") {
		t.Error(settings)
	}
}

func TestAStoredModelGivesItsStoredCatalogue(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	inStoredFolder(t)
	model := testkit.Must(network.Read("model.json"))
	if len(model.Ensemble) != 2 || model.TrainedOn == nil || !model.TrainedOn.Synthetic || model.TrainedOn.Snapshots[0].Haloes != 489 {
		t.Fatalf("%d refits, trained on %+v", len(model.Ensemble), model.TrainedOn)
	}
	galaxynet(t, 1, "populate", storedKeys, "ModelFile=model.json")
	stored, made := readTable(storedCatalogue), readTable(results+storedCatalogue)
	if len(stored.rows) != 489 || len(made.rows) != 489 || stored.Fields&^made.Fields != 0 || !stored.Synthetic {
		t.Fatalf("%d rows of %v became %d of %v", len(stored.rows), stored.Fields, len(made.rows), made.Fields)
	}
	for row := range stored.rows {
		testkit.Near(t, "log stellar mass", made.at(row, schema.StellarMass), stored.at(row, schema.StellarMass), 1e-4)
	}
}
