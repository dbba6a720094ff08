package simulate

import (
	"os"
	"reflect"
	"testing"

	"galaxynet/src/commands/job/checkpoint"
	"galaxynet/src/surveys/forward"
	"galaxynet/src/testkit"
)

// The file is from the first of two simulations of a small survey. Every later release must read all of it.
func TestCheckpointOfFormatOneOpensWhole(t *testing.T) {
	const path = "testdata/format1.checkpoint"
	file := testkit.Must(checkpoint.Decode[state](path, testkit.Must(os.ReadFile(path))))
	want := &state{[]forward.Outcome{{Simulation: 0, Galaxies: 1299, Short: true}}, []float64{-3.214045027650692, 15}}
	if !reflect.DeepEqual(file.State, want) || file.Settings["Summaries"] != "density,voids" {
		t.Errorf("%+v, %v", file.State, file.Settings)
	}
}
