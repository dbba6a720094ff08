package inference

import (
	"fmt"
	"testing"

	"galaxynet/src/formats/table"
	"galaxynet/src/testkit"
)

func TestGroupsAreReadHoweverTheyAreSaved(t *testing.T) {
	parameters := testkit.Must(table.ReadSheet(testkit.Write(t, "theta", "id,a\n7,0.1\n8,0.2\n9,0.3\n")))
	for text, groups := range map[string]int{
		// Were a failed cell dropped as a comment, the header would pass for a label, and each simulation would get its neighbour's.
		"# boxes\ngroup\na\n#N/A\nb\n":       3,
		"My boxes\ngroup\n-\na\na\nb\n":      2,
		"id,box\n7,a\n8,a\n9,b\n":            2,
		"suite,box\nTNG,1\nSIMBA,1\nTNG,1\n": 2,
	} {
		got := testkit.Must(readGroups(testkit.Write(t, "groups", text), parameters))
		if len(distinct(got)) != groups {
			t.Errorf("%q gives %s", text, fmt.Sprint(got))
		}
	}
	for text, words := range map[string]string{"id,box\n8,a\n7,a\n9,b\n": "line 2", "a\na\nb\nb\n": "has 4 rows", "": "has 0 rows"} {
		_, err := readGroups(testkit.Write(t, "groups", text), parameters)
		testkit.Refused(t, err, words)
	}
}
