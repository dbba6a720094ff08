package main

import (
	"encoding/csv"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"galaxynet/src/commands/job"
	"galaxynet/src/commands/mock"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/testkit"
)

type measurement struct{ z, massLow, massHigh, low, high, value, sigma float64 }

// readCluster gives the rows of a cluster.csv by "statistic sample".
func readCluster(path string) map[string][]measurement {
	rows := map[string][]measurement{}
	for _, words := range testkit.Must(csv.NewReader(strings.NewReader(testkit.Text(path))).ReadAll())[1:] {
		number := func(i int) float64 {
			if words[i] == "" {
				return math.NaN()
			}
			return testkit.Must(strconv.ParseFloat(words[i], 64))
		}
		name := words[0] + " " + words[4]
		rows[name] = append(rows[name], measurement{number(1), number(2), number(3), number(5), number(6), number(7), number(8)})
	}
	return rows
}

func TestALargeMockHasItsKnownBiasAndKaisersBoost(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	inNewMock(t, "BoxSize=1000", "MockMassLimit=13", "OutputRedshifts=0.5")
	galaxynet(t, 2, "cluster", mockKeys, "ClusterMassBins=10,12.5", "ClusterStatistics=xi_r", "SurveyArea=1", "SurveyRedshifts=0.4,0.6")
	var made mock.Results
	testkit.Check(t, json.Unmarshal([]byte(testkit.Text(results+"mock.json")), &made))
	var galaxies, bias float64
	for _, known := range made.Bias {
		if known.MassLow > 9.95 && known.MassLow < 12.45 {
			galaxies = galaxies + float64(known.Galaxies)
			bias = bias + known.Bias*float64(known.Galaxies)
		}
	}
	bias /= galaxies
	rows := readCluster(results + "cluster.csv")
	testkit.Near(t, "galaxies", rows["galaxies all"][0].value, galaxies, 2)
	testkit.Near(t, "bias", rows["bias all"][0].value, bias, 0.05*bias)
	crossing := rows["zero_crossing_r all"][0]
	const linearCrossing = 121.7 // Mpc/h
	testkit.Near(t, "zero crossing", crossing.value, linearCrossing, max(2.5*crossing.sigma, 5))

	// The matter in a square degree and such a slice varies by about 10%.
	testkit.Near(t, "cosmic variance", rows["cosmic_variance all"][0].value/bias, 0.1, 0.03)

	galaxynet(t, 2, "cluster", mockKeys, "ClusterMassBins=10,12.5", "ClusterStatistics=xi_r,xi_s", "Bins=lin:20:45:5")
	rows = readCluster(results + "cluster.csv")
	var inRealSpace, inRedshiftSpace float64
	for i, r := range rows["xi_r all"] {
		inRealSpace = inRealSpace + r.value
		inRedshiftSpace = inRedshiftSpace + rows["xi_s all"][i].value
		if quadrupole := rows["xi_s2 all"][i].value; !(quadrupole < 0) {
			t.Errorf("infall gives no quadrupole of %v", quadrupole)
		}
	}
	const growthRate = 0.756 // at z = 0.5
	beta := growthRate / bias
	testkit.Near(t, "boost", inRedshiftSpace/inRealSpace, 1+2*beta/3+beta*beta/5, 0.06)
}

func TestClusterKeepsToTheTrustedRangeAndResumes(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	inNewMock(t, "BoxSize=40", "OutputRedshifts=0,0.5,1")
	galaxynet(t, 1, "train", mockKeys, "TrainEpochs=15")
	galaxynet(t, 1, "mock", "BoxSize=120", "MockMassLimit=11.8", "OutputRedshifts=0,0.5,1,3", "Seed=2")
	galaxynet(t, 2, "populate", mockKeys, "ModelFile="+results+"supervised.json", "Extrapolate=yes",
		"OutputFields=Stellar_mass,SFR,X_pos,Y_pos,Z_pos,Z_vel")
	galaxies := readTable(results + "galaxies.z0.000.h5")
	// EMERGE gives 10^10.1 Msun at the lightest haloes, and 10^11 to 10^11.8 at the heaviest of a small box.
	testkit.Near(t, "complete from", galaxies.Trusted.Low, 10.25, 0.25)
	testkit.Near(t, "valid to", galaxies.Trusted.High, 11.4, 0.4)
	if galaxies.Fields != schema.Labels|schema.Positions|schema.VZ.Set() {
		t.Errorf("%v were written", galaxies.Fields)
	}

	galaxynet(t, 1, "cluster", mockKeys, "Threads=2")
	want := digests(results + "cluster.csv")
	rows := readCluster(results + "cluster.csv")
	for i, all := range rows["galaxies all"] {
		if all.z > 1 || all.massLow < galaxies.Trusted.Low || all.massHigh > galaxies.Trusted.High+1e-6 ||
			all.value != rows["galaxies active"][i].value+rows["galaxies passive"][i].value {
			t.Errorf("%+v", all)
		}
	}
	if len(rows["galaxies all"]) < 12 || rows["bias_b0 all"] == nil || rows["wp passive"] == nil {
		t.Errorf("%d samples", len(rows["galaxies all"]))
	}
	for _, ranks := range []int{2, 1, 3, 1, 1, 1, 1} {
		stopEarly(t, ranks, job.Interrupted, "cluster", "TimeLimit=0")
	}
	refuse(t, 1, []string{"cluster", "PiMax=20"}, "differs in: PiMax")
	testkit.Check(t, os.Chtimes(results+"galaxies.z0.000.h5", time.Time{}, time.Unix(1, 0)))
	galaxynet(t, 3, "cluster")
	checkSameFiles(t, digests(results+"cluster.csv"), want)

	galaxynet(t, 3, "cluster", "ClusterMassBins=11,14,15", "ClusterStatistics=xi_r")
	last := readCluster(results + "cluster.csv")["xi_r all"]
	if first, empty := last[5], last[len(last)-1]; !(first.value > 0) || !math.IsNaN(empty.value) {
		t.Errorf("%+v, and in an empty bin %+v", first, empty)
	}
	rewrite(t, "galaxies.z0.000.h5", "half.h5", 0, func(_ *schema.Header, b *schema.Block) {
		for row := range b.Rows {
			b.Values[schema.Y][row] /= 2
		}
	})
	refuse(t, 2, []string{"cluster", "HaloFiles=half.h5"}, "half.h5", "part of the box is missing")
}

func TestClusterAgreesWithPairs(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	path := testkit.Data(t, "box/emerge/galaxies.S55.h5")
	t.Chdir(t.TempDir())
	galaxynet(t, 2, "cluster", "HaloFiles="+path, "ClusterMassBins=9,12", "RpBins=0.5,2,8", "PiMax=9",
		"SpectrumFile="+testkit.Data(t, "cosmology/pk_linear_z0.txt"))
	const ageOfUniverse = 13.8205e9 // years
	var passive strings.Builder
	for galaxies, row := readTable(path), 0; row < len(galaxies.rows); row++ {
		at := func(field schema.Field) float64 { return galaxies.at(row, field) }
		if mass := at(schema.StellarMass); mass >= 9 && mass < 12 && at(schema.SFR)/math.Pow(10, mass) < 0.5/ageOfUniverse {
			for _, x := range []float64{at(schema.X) * hubble, at(schema.Y) * hubble, at(schema.Z)*hubble + at(schema.VZ)/100} {
				passive.WriteString(strconv.FormatFloat(x, 'g', -1, 64) + " ")
			}
			passive.WriteString("\n")
		}
	}
	rows := readCluster(results + "cluster.csv")
	for bin, want := range countPairs(t, 1, passive.String(), "BoxSize=30", "Statistic=wp", "Bins=0.5,2,8", "PiMax=9") {
		testkit.Near(t, "wp", rows["wp passive"][bin].value, want[3], 1e-6*want[3])
	}
}

func TestBothRoutesToHugeMDPLWorkOnSmallRealFiles(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	keys := func(name string) string { return testkit.Must(filepath.Abs("../../../params/" + name + ".param")) }
	fromTrees := keys("hugemdpl-trees")
	fromCSV := keys("hugemdpl-csv")
	noOrphans := keys("no-orphans")
	trees := "TreefileName=" + testkit.Data(t, "box/trees/tree_0_0_0.dat.gz")
	hlist := testkit.Data(t, "box/hlists/hlist_0.50000.list.gz")
	quick := []string{trees, "SMFfileName=" + testkit.Observations(t).SMFfileName, "TrainEpochs=10", fewLabels, bySwarm, quickFit}
	t.Chdir(t.TempDir())
	measure := func(arguments ...string) {
		t.Helper()
		galaxynet(t, 2, append([]string{"populate"}, arguments...)...)
		galaxynet(t, 2, append([]string{"cluster"}, arguments...)...)
		if first := readCluster("output/hugemdpl/cluster.csv")["wp all"][4]; !(first.value > 0) {
			t.Errorf("%v: %+v", arguments, first)
		}
	}
	galaxynet(t, 1, append([]string{"fit"}, quick...)...)
	measure(fromTrees, trees, "ModelFile="+results+"model.json")

	// CosmoSim's own files hold no whole box, so an hlist gets the names of its columns.
	hlistColumns := []int{1, 6, 0, 10, 11, 12, 61, 72, 17, 18, 19, 22}
	var table strings.Builder
	table.WriteString(`"row_id","rockstarId","upId","scale","Mvir","Rvir","Rs","Mpeak","Mpeak_scale","x","y","z","vz"` + "\n")
	for _, row := range testkit.Table(hlist) {
		table.WriteString("1") // the row_id
		for _, column := range hlistColumns {
			table.WriteString("," + strconv.FormatFloat(row[column], 'g', -1, 64))
		}
		table.WriteString("\n")
	}
	testkit.Check(t, os.WriteFile("box.csv", []byte(table.String()), 0o600))
	galaxynet(t, 1, append([]string{"fit", noOrphans}, quick...)...)
	const model = "ModelFile=output/no-orphans/model.json"
	measure(fromCSV, "HaloFiles=box.csv", "BoxSize=30", model)
	galaxynet(t, 1, "populate", fromCSV, "HaloFiles="+testkit.Data(t, "haloes/cosmosim-mdpl2/four.csv.gz"), "BoxSize=1000", model)
}
