package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"galaxynet/src/commands/job"
	"galaxynet/src/commands/paper"
	"galaxynet/src/commands/relations"
	"galaxynet/src/commands/report"
	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/machine/identity"
	"galaxynet/src/testkit"
)

const (
	lateHaloes   = "HaloFiles=" + results + "mock.z0.100.h5"
	earlyHaloes  = "HaloFiles=" + results + "mock.z1.000.h5"
	allGalaxies  = "HaloFiles=" + results + "galaxies.z*.h5"
	lateGalaxies = results + "galaxies.z0.100.h5"
)

func tinyFit(more ...string) []string {
	keys := []string{"fit", mockKeys, "TrainEpochs=2", fewLabels, "Thinning=50", bySwarm, "SwarmSteps=1", "SwarmParticles=4"}
	return append(keys, more...)
}

func tinyCluster(more ...string) []string {
	return slices.Concat([]string{"cluster"}, more, []string{"ClusterStatistics=xi_r", "ClusterMassBins=5,14"})
}

func sha256Of(path string) string { return identity.SHA256(testkit.Must(os.ReadFile(path))) }

func appendLine(t *testing.T, path string) {
	t.Helper()
	testkit.Check(t, os.WriteFile(path, []byte(testkit.Text(path)+"\n"), 0o600))
}

func TestClusterNeverMixesModelsOrTakesLabelsForThem(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	inNewMock(t, "BoxSize=20", "OutputRedshifts=0.1,1")
	measures := func(snapshots int, keys ...string) {
		t.Helper()
		galaxynet(t, 2, tinyCluster(keys...)...)
		got := len(readCluster(results + "cluster.csv")["galaxies all"])
		if model := decoded[job.Record](t, results+"cluster.json").Model; model != sha256Of(results+"model.json") || got != snapshots {
			t.Errorf("%v measured %d snapshots of the model %q", keys, got, model)
		}
	}
	galaxynet(t, 1, tinyFit()...)
	refuse(t, 2, tinyCluster(mockKeys), "galaxynet populate", "ClusterLabels")
	galaxynet(t, 1, "populate", mockKeys, lateHaloes)
	haloes := sha256Of(results + "mock.z0.100.h5")
	want := catalogue.Origin{Model: sha256Of(results + "model.json"), Inputs: haloes, Haloes: haloes}
	if got := catalogue.ReadOrigin(lateGalaxies); got != want {
		t.Errorf("%+v", got)
	}
	refuse(t, 2, tinyCluster(mockKeys), "z = 1", "galaxynet populate")
	galaxynet(t, 1, "populate", mockKeys, earlyHaloes)
	measures(2, mockKeys)
	measures(1, lateHaloes)
	refuse(t, 1, tinyCluster("ModelFile="+results+"supervised.json"), "ModelFile", "galaxynet populate")

	// A copy follows its own model.
	testkit.Check(t, os.CopyFS("output/copy", os.DirFS(results)))
	galaxynet(t, 1, tinyFit("Seed=2")...)
	refuse(t, 1, tinyCluster(), "model.json has changed")
	galaxynet(t, 1, tinyCluster("ModelName=copy")...)

	galaxynet(t, 1, "populate", mockKeys, lateHaloes)
	refuse(t, 2, tinyCluster(mockKeys), "galaxies.z1.000.h5", "another model")
	refuse(t, 2, tinyCluster(allGalaxies, "ModelName=elsewhere"), "galaxies.z1.000.h5", "not of the same model")
	measures(1)
	galaxynet(t, 1, tinyCluster(allGalaxies, "MixModels=yes")...)

	galaxynet(t, 1, "mock", "BoxSize=20", "OutputRedshifts=0.1,1", "Seed=2")
	refuse(t, 1, tinyCluster(lateHaloes), "the present haloes", "z = 0.1")
}

func TestReportShowsOneGeneration(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	inNewMock(t, "BoxSize=20", "OutputRedshifts=0.1")
	leavesOut := func(name string, want ...string) report.Results {
		t.Helper()
		galaxynet(t, 1, "report", "ModelName="+name)
		r := decoded[report.Results](t, "output/"+name+"/report.json")
		if !slices.Equal(r.LeftOut, want) {
			t.Errorf("%s leaves out %v, want %v", name, r.LeftOut, want)
		}
		return r
	}
	galaxynet(t, 1, tinyFit()...)
	galaxynet(t, 1, "relations", mockKeys)
	galaxynet(t, 1, "populate", mockKeys)
	galaxynet(t, 1, tinyCluster()...)
	testkit.Check(t, os.CopyFS("output/copy", os.DirFS(results)))

	galaxynet(t, 1, tinyFit("Seed=2")...)
	if r := leavesOut("galaxynet", "relations", "populate", "cluster"); slices.Contains(r.Figures, relations.MassFigure) {
		t.Error("a figure of the earlier model is shown")
	}
	appendLine(t, results+"mock.smf.dat")
	if r := leavesOut("galaxynet", "fit", "relations", "populate", "cluster"); !strings.HasPrefix(r.Verdict, "No verdict") {
		t.Error(r.Verdict)
	}
	if stale := digests(results+"fig10*", results+"overview*"); len(stale) != 0 {
		t.Errorf("%v remain", stale)
	}
	if r := leavesOut("copy"); !slices.Contains(r.Figures, relations.AgreementFigure) || !slices.Contains(r.Figures, "fig20-bias") {
		t.Errorf("the copy has only %v", r.Figures)
	}

	galaxynet(t, 1, "train", mockKeys, "TrainEpochs=1", fewLabels)
	galaxynet(t, 1, "relations", mockKeys)
	if slices.Contains(decoded[relations.Results](t, results+"relations.json").Figures, relations.AgreementFigure) {
		t.Error("relations drew the supervised network of another run")
	}
}

func TestTheRecordOfAFitPopulatesWithItsResult(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	inNewMock(t, "BoxSize=20", "OutputRedshifts=0.1")
	galaxynet(t, 1, "train", mockKeys, "TrainEpochs=1", fewLabels)
	galaxynet(t, 1, tinyFit("ModelFile="+results+"supervised.json")...)
	galaxynet(t, 1, "populate", results+"fit.param")
	want := sha256Of(results + "model.json")
	if catalogue.ReadOrigin(lateGalaxies).Model != want || decoded[job.Record](t, results+"fit.json").Model != want {
		t.Error("the galaxies are not those of the fitted model")
	}
}

func TestPaperRepeatsTheStepsWhoseKeysOrInputsHaveChanged(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	inNewMock(t, "BoxSize=20", "OutputRedshifts=0.1")
	keys := append(tinyFit()[1:], "PaperSteps=loss,fit,populate,cluster", "ClusterStatistics=xi_r", "ClusterMassBins=5,9,14")
	chain := append([]string{"paper"}, keys...)
	runs := func(arguments []string, want ...string) {
		t.Helper()
		stopEarly(t, 1, job.Interrupted, "cluster", mockKeys, "ClusterStatistics=xi_r", "ClusterMassBins=5,9,14", "TimeLimit=0")
		galaxynet(t, 1, arguments...)
		if got := decoded[paper.Results](t, results+"paper.json").Steps; !slices.Equal(got, want) {
			t.Errorf("%v ran, want %v", got, want)
		}
	}
	galaxynet(t, 1, chain...)
	runs(chain, "cluster")
	appendLine(t, results+"mock.smf.dat") // which gives the same model
	runs(chain, "loss", "fit", "cluster")
	runs(append(chain, "RelationMinGalaxies=5"), "loss", "fit", "populate", "cluster")
}

func TestAnalysesOfCataloguesThatStateLittle(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	inNewMock(t, "BoxSize=120", "MockMassLimit=11.8", "OutputRedshifts=0")
	// EMERGE gives about 10^10.1 Msun at the lightest haloes.
	galaxynet(t, 2, "cluster", mockKeys, "ClusterStatistics=xi_r")
	testkit.Near(t, "the lightest bin", readCluster(results + "cluster.csv")["galaxies all"][0].massLow, 10.5, 0.3)

	rewrite(t, "mock.z0.000.h5", "bare.h5", schema.GalaxyFields, func(*schema.Header, *schema.Block) {})
	importance := []string{"importance", "HaloFiles=bare.h5", "ForestGrid=skip", "ForestHaloes=500", "ForestRemoval=no"}
	refuse(t, 2, importance, "bare.h5", "ForestUnlabelled")
	galaxynet(t, 1, append(importance, "ForestUnlabelled=yes")...)
}

func TestReportLeavesOutAnInferenceFromReplacedSimulations(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	t.Chdir(t.TempDir())
	var parameters, summaries strings.Builder
	random := rand.New(rand.NewPCG(1, 2))
	for range 600 {
		theta := random.Float64()
		fmt.Fprintln(&parameters, theta)
		fmt.Fprintln(&summaries, theta+0.2*random.NormFloat64())
	}
	table := testkit.Write(t, "x.txt", summaries.String())
	galaxynet(t, 1, "infer", "ParameterTable="+testkit.Write(t, "theta.txt", parameters.String()), "SummaryTable="+table,
		"ObservedSummary="+testkit.Write(t, "observed.txt", "0.5\n"), "Priors=uniform(0,1)")
	galaxynet(t, 1, "report")
	if r := decoded[report.Results](t, results+"report.json"); !slices.Contains(r.Figures, "infer-corner") {
		t.Errorf("%+v", r)
	}
	appendLine(t, table)
	galaxynet(t, 1, "report")
	if r := decoded[report.Results](t, results+"report.json"); r.Figures != nil || !strings.HasPrefix(r.Verdict, "No verdict") {
		t.Errorf("%+v", r)
	}
}
