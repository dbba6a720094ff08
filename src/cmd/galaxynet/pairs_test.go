package main

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"galaxynet/src/testkit"
)

// countPairs returns the rows of the command's table.
func countPairs(t *testing.T, ranks int, text string, keys ...string) [][]float64 {
	t.Helper()
	output := galaxynet(t, ranks, append([]string{"pairs", "PointFile=" + testkit.Write(t, "points", text)}, keys...)...)
	return testkit.Table(testkit.Write(t, "table", output))
}

func TestPairsOfAwkwardPoints(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	t.Chdir(t.TempDir())
	for name, c := range map[string]struct {
		points, keys string
		pairs        []float64
	}{
		"on the edge": {"1000 5 5\n-1e-6 5 5\n1.5 5 5\n", "BoxSize=1000 Bins=1,2", []float64{4}},
		"along the line of sight": {
			"10 10 10\n10 10 15\n", "BoxSize=100 Bins=4,6 Statistic=smu MuBins=10", append(make([]float64, 9), 2),
		},
		"a first bin from 0":            {"1 1 1\n1 1 1\n50 50 50\n", "BoxSize=100 Bins=0,1", []float64{2}},
		"10 kpc at the corner of 6 Gpc": {"5899.995 5899.9 5899.9\n0.005 5899.9 5899.9\n", "BoxSize=5900 Bins=0.0099,0.0101", []float64{2}},
		"within and beyond pimax": {
			"1 1 1\n2 1 10.9\n1 2 11.1\n", "BoxSize=100 Bins=lin:0:1.2:2 Statistic=wp PiMax=10", []float64{0, 2},
		},
	} {
		for _, ranks := range []int{1, 3} {
			var got []float64
			for _, row := range countPairs(t, ranks, c.points, strings.Fields(c.keys)...) {
				got = append(got, row[2])
			}
			if !slices.Equal(got, c.pairs) {
				t.Errorf("%s: %v, want %v", name, got, c.pairs)
			}
		}
	}
	testkit.Near(t, "xi of two", countPairs(t, 1, "1 1 1\n2.5 1 1", "BoxSize=10", "Bins=1,2")[0][3], 33.1046, 1e-4)
	cross := countPairs(t, 2, "1 1 1\n", "BoxSize=10", "Bins=1,2", "CrossFile="+testkit.Write(t, "others", "9.5 1 1\n5 5 5\n"))[0]
	testkit.Near(t, "cross xi", cross[3], 34.1046/2-1, 1e-4)
}

func TestPairsNearHalfTheBox(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	keys := []string{"pairs", "PointFile=" + testkit.Data(t, "haloes/rockstar-box100/out_64.list"), "BoxSize=100"}
	t.Chdir(t.TempDir())
	rows := testkit.Table(testkit.Write(t, "table", galaxynet(t, 7, append(keys, "Bins=40,45,49.95")...)))
	if rows[0][2] != 2*6841 || rows[1][2] != 2*8342 {
		t.Errorf("%v", rows)
	}
	refuse(t, 2, append(keys, "Bins=40,60"), "limit of half the box, 50")
}

func numPy[T float32 | float64](kind, fortran string, values ...T) string {
	header := fmt.Sprintf("%-117s\n", fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': (%d, 3), }", kind, fortran, len(values)/3))
	file := bytes.NewBufferString("\x93NUMPY\x01\x00\x76\x00" + header)
	testkit.Must(0, binary.Write(file, binary.LittleEndian, values))
	return file.String()
}

func TestPointsAsPeopleSaveThem(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	t.Chdir(t.TempDir())
	forms := testkit.ResavedTable("1 2 3\n1 3.5 3\n9.5 2 3\n5 5 5\n")
	forms["named"] = "id,Z,Y,X\n1,3,2,1\n2,3,3.5,1\n3,3,2,9.5\n4,5,5,5\n"
	forms["a fourth column"] = "1 2 3 1e12\n1 3.5 3 2e12\n9.5 2 3 1e11\n5 5 5 1e13\n"
	forms["quoted names"] = "name,x,y,z,stellar mass\n\"gal 0, west\",1,2,3,9\nNGC 1,1,3.5,3,9\n\"2 Zw\",9.5,2,3,9\n\"d\",5,5,5,\n"
	forms["units"] = "# id X_pos [Mpc/h] Y_pos [Mpc/h] Z_pos [Mpc/h] weight\n1 1 2 3 1\n2 1 3.5 3 1\n3 9.5 2 3 1\n4 5 5 5 1\n"
	forms["float32"] = numPy[float32]("<f4", "False", 1, 2, 3, 1, 3.5, 3, 9.5, 2, 3, 5, 5, 5)
	forms["by column"] = numPy[float64]("<f8", "True", 1, 1, 9.5, 5, 2, 3.5, 2, 5, 3, 3, 3, 5)
	for name, text := range forms {
		if rows := countPairs(t, 2, text, "BoxSize=10", "Bins=1,2,3"); rows[0][2] != 4 || rows[1][2] != 2 {
			t.Errorf("%s: %v", name, rows)
		}
	}
	for text, message := range map[string]string{
		"1,5 2,5 3,5\n": "line 1: a row must begin with the numbers x y z, with decimal points",
		"1 2 3\n1 2\n":  "line 2: it has 2 values", "1 2 3\n1 nan 3\n": "line 2: y is",
		"1 2 3\n1000 2 3\n": "line 2: the point (1000, 2, 3) is not in a box", forms["float32"][:150]: "is cut off",
		numPy("<f8", "False", 1, 2, 3, 1, math.NaN(), 3): "row 1 (from 0)",
		"n,x,y,z,m\n\"gal 1\",,2,3,4\n":                  `line 2: x is ""`,
		"":                                               "holds no point", "x,y,z\n": "holds no point", "1 2 3\n": "too few points",
		"ra dec z\n1 2 3\n":                  "has no column x",
		"x y z weight\n1 2 3 1\n2 2 3 0.5\n": `line 3: weight is "0.5", not 1`, "n,x,y,z\na,1,2,3\nb,\"1,5\",2,3\n": "line 3: x is",
		"0 1 1 1\n1 1 1 1\n2 1 1 1\n3 1 1 1\n4 1 1 1\n5 1 1 1\n6 1 1 1\n7 1 1 1\n8 1 1 1\n9 1 1 1\n": "numbers the rows",
	} {
		testkit.Check(t, os.WriteFile("bad", []byte(text), 0o600))
		refuse(t, 2, []string{"pairs", "PointFile=bad", "BoxSize=10", "Bins=1,2"}, "bad", message)
	}
}
