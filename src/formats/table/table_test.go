package table

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"galaxynet/src/testkit"
)

// readIDs reads the ranges of several ranks, one after another.
func readIDs(path string, ranks int64, threads int) (ids []int64, err error) {
	t := testkit.Must(Open(path, func(name string) bool { return name == "id" || name == "x" }))
	id := t.Column("ID")
	for rank := int64(0); rank < ranks && err == nil; rank++ {
		err = Read(t, Range{From: t.Size * rank / ranks, To: t.Size * (rank + 1) / ranks}, threads,
			func(s *Scanner, row *int64) { *row = s.Int(&id) },
			func(b *Batch[int64]) error { ids = append(ids, b.Rows...); return nil })
	}
	return ids, err
}

func TestRangesOfManyChunksHoldEachRowOnce(t *testing.T) {
	var text strings.Builder
	var want []int64
	text.WriteString("#x(0) Log_(a/b(c;d))(1) id(2)\n")
	for i := range int64(60000) {
		fmt.Fprintf(&text, "%g %d %d\n", math.Sin(float64(i)), i, i*i-5)
		want = append(want, i*i-5)
	}
	for name, form := range testkit.ResavedTable(text.String()) {
		path := testkit.Write(t, "t", form)
		for _, ranks := range []int64{1, 2, 7} {
			if got, err := readIDs(path, ranks, int(ranks)); err != nil || !slices.Equal(got, want) {
				t.Errorf("%s on %d ranks: %d rows, %v", name, ranks, len(got), err)
			}
		}
	}
}

func TestRowsAsProgramsWriteThem(t *testing.T) {
	for _, text := range []string{
		",x,id\n0,1.5,7\n", "\"\",\"x\",\"id\"\n\"0\",\"1.5\",\"7\"\n", "x,note,id\n1.5,,7\n", "x;note;id\n1.5;; 7\n",
		"x id\n1.5 7 # a remark\n", "x id\n1.5 7.000000000000000000e+00\n", "x id\n1.5 +7\n",
	} {
		if got, err := readIDs(testkit.Write(t, "t", text), 1, 1); err != nil || !slices.Equal(got, []int64{7}) {
			t.Errorf("%q: %v, %v", text, got, err)
		}
	}
	for text, message := range map[string]string{
		"x,id\n1,2\n1.5,\n": `line 3: ID is "", not a whole number`, "x;a;b;id\n1,5;;;7\n": "line 2: it has 3 values",
		"id,x\n#N/A,1\n": `line 2: ID is "#N/A"`, "id,x\n1,2\n#DIV/0!,1\n": `line 3: ID is "#DIV/0!"`,
		"x id\n1 −7\n": "line 2: ID is", "x id\n1 99999999999999999999\n": "line 2: ID is",
		"x id\n1 2\n" + strings.Repeat("1 ", chunkSize): "line 3: it is longer",
	} {
		_, err := readIDs(testkit.Write(t, "t", text), 1, 3)
		testkit.Refused(t, err, message)
	}
}
