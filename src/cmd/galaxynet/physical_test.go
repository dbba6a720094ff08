package main

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"galaxynet/src/galaxies/network"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/testkit"
)

func realTrees(t *testing.T) string {
	return "TreefileName=" + testkit.Data(t, "box/trees/tree_0_0_0.dat.gz")
}

func publishedObservations(t *testing.T) []string {
	o := testkit.Observations(t)
	return []string{
		"SMFfileName=" + o.SMFfileName, "FQfileName=" + o.FQfileName, "SSFRfileName=" + o.SSFRfileName,
		"CSFRDfileName=" + o.CSFRDfileName, "WPfileName=" + o.WPfileName,
	}
}

// everySnapshot names redshifts that are closer together than the real trees' snapshots.
func everySnapshot() string {
	var redshifts []string
	for a := 0.092; a < 1.004; a += 0.004 {
		redshifts = append(redshifts, fmt.Sprintf("%.4f", 1/min(a, 1)-1))
	}
	return "OutputRedshifts=" + strings.Join(redshifts, ",")
}

func median(values []float64) float64 {
	if len(values) == 0 {
		return math.NaN()
	}
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

func (t table) quenched(row int) bool {
	return t.at(row, schema.SFR)/math.Pow(10, t.at(row, schema.StellarMass)) < 0.5/t.Cosmology.Age(t.Scale)
}

// ceilingShare is the greatest SFR over fb Mpeak / tdyn, for the paper's cosmology.
func (t table) ceilingShare() (most float64) {
	e2 := omegaMatter/math.Pow(t.Scale, 3) + 1 - omegaMatter
	x := omegaMatter/math.Pow(t.Scale, 3)/e2 - 1
	overdensity := 18*math.Pi*math.Pi + 82*x - 39*x*x // Bryan and Norman's
	const hubbleTime = 9.7779e9 / hubble              // years
	dynamicalTime := hubbleTime / math.Sqrt(e2*overdensity/2)
	for row := range t.rows {
		most = max(most, t.at(row, schema.SFR)*dynamicalTime/(baryonShare*math.Pow(10, t.at(row, schema.HaloMassPeak))))
	}
	return most
}

func checkAgeing(t *testing.T) {
	t.Helper()
	then := readTable(results + "galaxies.z0.500.h5")
	now := readTable(results + "galaxies.z0.000.h5")
	earlier := map[int64]float64{}
	for row, galaxy := range then.rows {
		if then.quenched(row) {
			earlier[galaxy.HaloID] = then.at(row, schema.StellarMass)
		}
	}
	var gains []float64
	for row, galaxy := range now.rows {
		if mass, found := earlier[galaxy.HaloID]; found && now.at(row, schema.Type) == schema.Orphan && now.quenched(row) {
			gains = append(gains, now.at(row, schema.StellarMass)-mass)
		}
	}
	testkit.Near(t, "the median gain of quenched orphans", median(gains), 0, 0.1)

	quenchedShare := func(galaxies table) float64 {
		var all, quenched float64
		for row := range galaxies.rows {
			if mass := galaxies.at(row, schema.StellarMass); 9.5 <= mass && mass < 10 {
				all++
				if galaxies.quenched(row) {
					quenched++
				}
			}
		}
		return quenched / all
	}
	testkit.Near(t, "the quenched fraction today", quenchedShare(now), quenchedShare(readTable(results+"galaxies.z0.100.h5")), 0.1)
}

func TestGalaxiesOfTheRealTreesArePhysical(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	trees := realTrees(t)
	observations := publishedObservations(t)
	t.Chdir(t.TempDir())
	galaxynet(t, 1, append([]string{"fit", trees}, observations...)...)
	if output := galaxynet(t, 1, "populate", trees, everySnapshot()); strings.Contains(output, "the haloes are unlike") {
		t.Error("the model's own box is called unlike itself:\n", output)
	}
	catalogues := digests(results + "galaxies.z*.h5")
	for path := range catalogues {
		if share := readTable(path).ceilingShare(); !(share <= 1.0001) || len(catalogues) != 56 {
			t.Errorf("%s, of %d, reaches %g of the ceiling", path, len(catalogues), share)
		}
	}
	checkAgeing(t)

	galaxynet(t, 1, "report")
	page := testkit.Text(results + "report.html")
	if !strings.Contains(page, "quenched fractions at z = 0.1 to 4;") || !strings.Contains(page, "clustering at z = 0.1.") {
		t.Error("the report trusts a quantity where no cell constrains it")
	}
}

func TestAModelOfFewFeaturesIsJudgedAndTrustedHonestly(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	trees := realTrees(t)
	observations := publishedObservations(t)
	finer := testkit.Data(t, "haloes/rockstar-box25/out_163.list.gz")
	t.Chdir(t.TempDir())
	keys := []string{"fit", trees, "Features=Halo_mass,Scale,Concentration", "Orphans=no", "TrainEpochs=20", "GradientSteps=3"}
	output := galaxynet(t, 1, append(keys, observations...)...)
	galaxynet(t, 1, "report")
	var fit, report struct{ Verdict string }
	testkit.Check(t, json.Unmarshal([]byte(testkit.Text(results+"fit.json")), &fit))
	testkit.Check(t, json.Unmarshal([]byte(testkit.Text(results+"report.json")), &report))
	if !strings.HasPrefix(fit.Verdict, "No") || !strings.Contains(fit.Verdict, "wp is too low") ||
		report != fit || !strings.Contains(output, fit.Verdict) {
		t.Errorf("fit: %s\nreport: %s", fit.Verdict, report.Verdict)
	}

	galaxynet(t, 1, "populate", trees, "Orphans=no", "OutputRedshifts=0")
	own := readTable(results + "galaxies.z0.000.h5").Trusted
	galaxynet(t, 1, "populate", "HaloFiles="+finer)
	alone := digests(results + "galaxies.z0.000.h5")
	galaxynet(t, 3, "populate", "HaloFiles="+finer)
	checkSameFiles(t, digests(results+"galaxies.z0.000.h5"), alone)
	other := readTable(results + "galaxies.z0.000.h5")
	if !(other.Trusted.Low >= own.Low && own.Low > 9) {
		t.Errorf("on its own box the model is %v, and on a finer one %v", own, other.Trusted)
	}
	for row := range other.rows {
		if other.at(row, schema.HaloMass) < 11.25 && other.at(row, schema.InRange) == 1 {
			t.Fatalf("row %d is in range, though its kind is far more concentrated than the model's", row)
		}
	}

	// Without the record by peak mass, the number of the model's haloes still bounds the range.
	model := testkit.Must(network.Read(results + "model.json"))
	model.TrainedOn.Verdict = ""
	for i, s := range model.TrainedOn.Snapshots {
		model.TrainedOn.Snapshots[i] = network.SnapshotDomain{Redshift: s.Redshift, Haloes: s.Haloes, Ranges: s.Ranges}
	}
	testkit.Check(t, os.WriteFile("plain.json", testkit.Must(model.JSON()), 0o600))
	galaxynet(t, 1, "populate", "HaloFiles="+finer, "ModelFile=plain.json")
	testkit.Near(t, "complete from", readTable(results+"galaxies.z0.000.h5").Trusted.Low, own.Low, 0.7)
}

func TestCloseSnapshotsGetTheirCells(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	haloes := "HaloFiles=" + testkit.Data(t, "box/rockstar/out_5[45].list.gz")
	observations := publishedObservations(t)
	t.Chdir(t.TempDir())
	galaxynet(t, 1, append([]string{"fit", haloes, quickNet, "GradientSteps=1"}, observations...)...)
	if s := readSummary(t, results+"fit.json"); s.Cells < 50 || s.Loss.WP == 0 {
		t.Errorf("%+v", s)
	}
}

func TestTheCeilingHoldsInTheLossAsInTheCatalogue(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	inNewMock(t, "BoxSize=20", "OutputRedshifts=0.1,1")
	galaxynet(t, 1, "train", mockKeys, quickNet, fewLabels)
	model := testkit.Must(network.Read(results + "supervised.json"))
	model.Layers()[len(model.Shape.Hidden)].Bias[1] += 0.2 // about 2 dex of SFR
	model.Capped = true
	testkit.Check(t, os.WriteFile("bursting.json", testkit.Must(model.JSON()), 0o600))
	galaxynet(t, 2, "populate", mockKeys, "ModelFile=bursting.json")
	testkit.Near(t, "the greatest share of the ceiling", readTable(results+"galaxies.z1.000.h5").ceilingShare(), 1, 1e-4)
	galaxynet(t, 2, "loss", mockKeys, "ModelFile=bursting.json")
	want := readSummary(t, results+"loss.json").Loss.Total
	galaxynet(t, 1, "loss", mockKeys, "HaloFiles="+results+"galaxies.z*.h5")
	testkit.Near(t, "the loss of the galaxies", readSummary(t, results+"loss.json").Loss.Total, want, 1e-3*want)
}

func TestRedshiftsThatTheModelNeverSawAreRefused(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	inNewMock(t, "BoxSize=25", "OutputRedshifts=0,0.2,3")
	galaxynet(t, 1, "train", mockKeys, "FitRedshifts=0", quickNet, fewLabels)
	populate := []string{"populate", mockKeys, fromTrained}
	refuse(t, 2, populate, "never saw z = [3]", "Extrapolate=yes")
	refuse(t, 1, []string{"relations", mockKeys, fromTrained}, "never saw z = [3]")
	galaxynet(t, 1, append(populate, "OutputRedshifts=0,0.2")...)
	galaxynet(t, 1, append(populate, "Extrapolate=yes")...)
	far := readTable(results + "galaxies.z3.000.h5")
	inRange := func(r schema.Row) bool { return r.Values[schema.InRange] == 1 }
	if far.Trusted.Low < far.Trusted.High || slices.ContainsFunc(far.rows, inRange) {
		t.Error("galaxies at a redshift that the model never saw are trusted")
	}
}
