package table

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/sbinet/npyio/npy"
	"gonum.org/v1/gonum/mat"

	"galaxynet/src/testkit"
)

func TestTablesAsPeopleSaveThem(t *testing.T) {
	forms := testkit.ResavedTable("a b\n1.5 -2e3\nnan 4\n")
	forms["pandas"] = ",a,b\n0,1.5,-2e3\n1,,4\n"
	forms["quoted"] = "\"a\",\"b\"\n\"1.5\",\"-2e3\"\n\"NA\",\"4\"\n,\n"
	forms["savetxt"] = "# made today\n# a b\n1.5 -2e3\n# remark\nnan 4\n"
	forms["closing commas"] = "a,b,\n1.5,-2e3,\n,4,\n"
	forms["labels"] = "#Name a b\nLH_0 1.5 -2e3\nLH_1 nan 4\n"
	forms["error cell"] = "a,b\n1.5,-2e3\n#DIV/0!,4\n"
	forms["unknown name"] = "a,b\n1.5,-2e3\n#NAME?,4\n"
	forms["lower case"] = "a,b\n1.5,-2e3\n#n/a,4\n"
	forms["units"] = "a b\nMsun km/s\n1.5 -2e3\nnan 4\n"
	forms["dashes"] = "a,b\n-,-\n1.5,-2e3\n,4\n"
	forms["strange units"] = "a,b\nfurlongs,stone\n1.5,-2e3\n,4\n"
	forms["commented units"] = "# a b\n# [eV] [K]\n1.5 -2e3\nnan 4\n"
	forms["text"] = "a,remark,b\n1.5,\"slow; but, good\",-2e3\n,,4\n"
	forms["text first"] = "suite a b\nTNG 1.5 -2e3\nSIMBA nan 4\n"
	forms["IDs last"] = "a,b,sim_id\n1.5,-2e3,17\n,4,3\n"
	forms["padded title"] = "My runs,\n,\na,b\n1.5,-2e3\n,4\n"
	forms["title with a number"] = "Run 3\na b\n1.5 -2e3\nnan 4\n"
	for form, text := range forms {
		s := testkit.Must(ReadSheet(testkit.Write(t, "table", text)))
		if got := strings.ToLower(fmt.Sprint(s.Names, s.Rows)); got != "[a b] [[1.5 -2000] [nan 4]]" {
			t.Errorf("%s: %s", form, got)
		}
	}

	var array bytes.Buffer
	testkit.Check(t, npy.Write(&array, mat.NewDense(2, 3, []float64{1, 2, 3, 4, 5, 6})))
	byColumn := strings.NewReplacer("False", "True", "}", "} ").Replace(array.String())
	for text, want := range map[string]string{
		array.String(): "[[1 2 3] [4 5 6]]", byColumn: "[[1 3 5] [2 4 6]]",
		"0,1\n0.5,2\n": "[[0.5 2]]", ",0,1\n0,0.5,2\n": "[[0.5 2]]", "a,b\n1,2\n,\n3,4\n": "[[1 2] [NaN NaN] [3 4]]",
	} {
		s := testkit.Must(ReadSheet(testkit.Write(t, "table", text)))
		s.KeepBlanks()
		if got := fmt.Sprint(s.Rows); got != want {
			t.Errorf("%q gives %s", text, got)
		}
	}
	for text, words := range map[string]string{
		"": "no row", "a;b\n1,5;2,5\n": "decimal point", "1 2\n3 x\n": "line 2", "1,2\n3\n": "line 2",
		"1,x\n3,4\n": "line 1", "a,b\nx,2\n3,4\n": "line 2",
		"a,a\n1,2\n": "two columns named a", "a,b,c\n1,2\n": "3 names", "a,b\n1,\"2,5\"\n3,\"4,5\"\n": "line 2",
		array.String()[:array.Len()-3]: "cut off", strings.Replace(array.String(), "<f8", "<c8", 1): "32 or 64 bits",
	} {
		_, err := ReadSheet(testkit.Write(t, "table", text))
		testkit.Refused(t, err, words)
	}
}
