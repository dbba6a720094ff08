package observations

import (
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	"galaxynet/src/formats/hdf5"
	"galaxynet/src/formats/params"
	"galaxynet/src/testkit"
)

// rowsOf returns each row's members as bytes.
func rowsOf(path, dataset string) (rows []map[string][]byte) {
	table := testkit.Must(hdf5.Open(path, dataset))
	defer table.Close()
	for i := range table.Rows {
		raw, row := make([]byte, table.RowSize), map[string][]byte{}
		testkit.Must(0, table.Read(raw, i))
		for _, m := range table.Members {
			row[m.Name] = raw[m.Offset:][:m.Size]
		}
		rows = append(rows, row)
	}
	return rows
}

func float(raw []byte) float64 { return float64(math.Float32frombits(binary.LittleEndian.Uint32(raw))) }

func TestConversionMatchesEmerge(t *testing.T) {
	set, path := testkit.Must(Read(testkit.Observations(t), 0.6777)), testkit.Data(t, "observations/statistics.h5")
	set.AddGlobalErrors(params.Defaults().Loss)
	compared := 0
	for s, value := range [...]string{"Phi_observed", "Fq_observed", "Ssfr_observed", "Csfrd_observed"} {
		group := "/Universe_000000/" + strings.ToUpper(Statistic(s).String())
		for i, entry := range rowsOf(path, group+"/Sets") {
			tag, _, _ := strings.Cut(string(entry["Tag"]), "\x00")
			b, name := set[s][i], fmt.Sprintf("%s/Data/%03d %s", group, i, strings.ReplaceAll(tag, "/", " "))
			if Statistic(s) <= FQ {
				name += fmt.Sprintf(" (z = %.2f - %.2f)", b.RedshiftLow, b.RedshiftHigh)
			}
			for k, row := range rowsOf(path, name) {
				p := b.Points[k]
				for member, got := range map[string]float64{value: p.Value, "Sigma_observed": p.Sigma,
					"Stellar_mass": p.LogMass, "Redshift": p.Redshift} {
					if row[member] != nil {
						testkit.Near(t, name+" "+member, got, float(row[member]), 1e-5)
					}
				}
				compared++
			}
		}
	}
	testkit.Near(t, "points compared", float64(compared), 1825, 0)
}

const wpFile = "# Redshift\n0.08\n# 2 10.0 10.5 10.0 0.1 1.0 2006\n0.5 100 10 1\n5 20 3 2\nEND\n"

func TestWpIsConverted(t *testing.T) {
	b := testkit.Must(readFile(WP, testkit.Write(t, "wp", wpFile), 0.5))[0]
	p := b.Points[1]
	for i, got := range []float64{b.MassLow, b.PiMax, p.Radius, p.Value, p.Sigma, p.Weight, p.Redshift} {
		testkit.Near(t, fmt.Sprint("value ", i), got, []float64{9.9 + math.Log10(4), 20, 10, 40, 6, 2, 0.08}[i], 1e-12)
	}
}

func withoutLines(blocks []Block) []Block {
	for i := range blocks {
		blocks[i].line = 0
	}
	return blocks
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	want := testkit.Must(readFile(WP, testkit.Write(t, "wp", wpFile), 0.7))
	forms := testkit.ResavedTable(wpFile)
	forms["no END, comments"] = "0.08\n#2 10 10.5 10 .1 1 2006\n# rp wp\n0.5 100 10 1 # first\n5 20 3 2\n"
	for name, text := range forms {
		if got, err := readFile(WP, testkit.Write(t, "wp", text), 0.7); err != nil ||
			!reflect.DeepEqual(withoutLines(got), withoutLines(want)) {
			t.Errorf("%s: %v, %v", name, got, err)
		}
	}
}

func TestWrittenFilesReadBack(t *testing.T) {
	for s, want := range testkit.Must(Read(testkit.Observations(t), 0.6777)) {
		got := testkit.Must(readFile(Statistic(s), testkit.Write(t, "f", Format(Statistic(s), want, 0.6777, "A test.")), 0.6777))
		for i, b := range want {
			for k, p := range b.Points {
				q := got[i].Points[k]
				testkit.Near(t, b.Source, q.Redshift+q.LogMass+q.Radius+q.Value+q.Sigma,
					p.Redshift+p.LogMass+p.Radius+p.Value+p.Sigma, 2e-3)
			}
		}
	}
}

func TestMistakesNameTheirLine(t *testing.T) {
	const header = "# 2 0.2 0.4 0.0 0.7 Source\n"
	for text, message := range map[string]string{
		header + "9 0.1 0.1 1\n" + header:                        "line 3: the block that starts at line 1 announces 2 rows but has 1",
		header + "9 0.1 0.1 1\n9 0.1 0.1 1\n9 0.1 0.1 1\n":       "announces 2 rows but has 3",
		header + "9 0.1 0.1 1\n9 0.1":                            "line 3: it has 2 numbers",
		header + "9 0.1 0 1\n":                                   "line 2: the error is 0",
		header + "9 NaN 0.1 1\n":                                 "line 2: fraction is NaN",
		header + "9 0.1 O.1 1\n":                                 `line 2: "O.1" is not a number`,
		header + "9;0,1;0,1;1\n":                                 "decimal points",
		header + "9 0.1 0.1 -1\n":                                "line 2: the weight",
		header + "9 0.1 0.1 1\n9 0.1 0.1 1\nEND\n" + header:      "line 5: there is more after END",
		"# 2 0.0 0.7 Source\n":                                   "line 1: a block of fq starts with",
		"# 2 0.2 0.4 0.0 70 Source\n":                            "h is 70",
		header + "9 35 5 1\n":                                    "line 2: the fraction is 35",
		header + "1e9 0.3 0.1 1\n":                               "line 2: the log stellar mass is 1e+09",
		"# 2 50 60 0.0 0.7 Source\n":                             "line 1: the redshift is 60",
		"9 0.1 0.1 1\n":                                          "line 1: numbers before the first block",
		"":                                                       "holds no block",
		testkit.Gzip(header + "9 0.1 0.1 1\n9 0.1 0.1 1\n")[:40]: "cut off",
	} {
		path := testkit.Write(t, "fq.dat", text)
		_, err := readFile(FQ, path, 0.7)
		testkit.Refused(t, err, path, message)
	}
}

func TestWrongUnitsAreRefusedWithTheLikelyCause(t *testing.T) {
	for _, c := range []struct {
		statistic  Statistic
		text, hint string
	}{
		{SMF, "# 1 0 0.2 0 0.7 A\n10 0.005 0.006 0.004 1\n", "must be log10"},
		{SSFR, "# 1 0 0.7 A\n1 10 -0.2 0.1 0.1 1\n", "1/Gyr"},
		{CSFRD, "# 1 0 0.7 A\n1 0.08 0.01 0.01 1\n", "must be log10"},
		{WP, "0.1\n# 1 10 11 10 0 0.7 A\n-1 100 5 1\n", "not its logarithm"},
	} {
		_, err := readFile(c.statistic, testkit.Write(t, "f", c.text), 0.7)
		testkit.Refused(t, err, "line ", c.hint)
	}
}

func TestBlocksOfDifferentGalaxiesAreNotAveraged(t *testing.T) {
	check := func(files params.Observations, keys params.Loss) error {
		return testkit.Must(Read(files, 0.6777)).CheckAgreement(files, keys)
	}
	wp := func(second float64) params.Observations {
		text := fmt.Sprintf("0.1\n# 1 10 11 10 0 0.7 red\n1 600 30 1\n# 1 10 11 10 0 0.7 blue\n1 %g 15 1\n", second)
		return params.Observations{WPfileName: testkit.Write(t, "wp", text)}
	}
	const fq = "# 2 0 0.2 0 0.7 satellites\n10 0.7 0.02 1\n10.4 0.9 0.02 1\n# 2 0 0.2 0 0.7 centrals\n10.1 0.2 0.02 1\n10.3 0.3 0.02 1\n"
	keys := params.Defaults().Loss
	testkit.Refused(t, check(wp(150), keys), "lines 2 (red) and 4 (blue)")
	testkit.Refused(t, check(params.Observations{FQfileName: testkit.Write(t, "fq", fq)}, keys), "centrals", "Global_Sigma_FQ")
	testkit.Check(t, check(wp(450), keys))
	testkit.Check(t, check(testkit.Observations(t), params.Loss{}))
}

func TestKeysThatOutweighTheErrorsAreNamed(t *testing.T) {
	set := Set{FQ: {{Points: []Point{{Sigma: 0.02}, {Sigma: 0.03}, {Sigma: 0.2}}}}, SSFR: {{Points: []Point{{Sigma: 0.3}}}}}
	if got := set.Outweighing(params.Defaults().Loss); len(got) != 1 || got[0] != "Global_Sigma_FQ=0.1 (2 of 3 points)" {
		t.Error(got)
	}
}
