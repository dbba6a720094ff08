package network

import (
	"math"
	"reflect"
	"strings"
	"testing"

	"galaxynet/kernels"
	"galaxynet/src/formats/params"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/testkit"
)

func TestArchitecturesHaveThePapersSizes(t *testing.T) {
	for _, c := range []struct {
		layers, features string
		parameters       int
	}{{"4x16+2x8", "", 1202}, {"6x16+2x8", "", 1746}, {"4x16+2x8-S", "", 1186}, {"64 + 3", "scale, halo_spin", 399}} {
		m := testkit.Must(New(params.Training{Layers: c.layers, Features: c.features}, schema.HaloFields, 1))
		back := testkit.Must(Read(testkit.Write(t, "m.json", string(testkit.Must(m.JSON())))))
		if len(m.Parameters) != c.parameters || !reflect.DeepEqual(back, m) {
			t.Errorf("%s: %d parameters, or they changed in the file", c.layers, len(m.Parameters))
		}
	}
	for keys, message := range map[params.Training]string{
		{Layers: "2x65"}: "1 to 64 nodes", {Layers: "999999999x8"}: "1 to 32 hidden", {Layers: "4*16"}: "must look like",
		{Layers: "8", Features: "Vmax"}: `no feature "Vmax"`, {Layers: "8", Features: "Scale,scale"}: "twice",
	} {
		_, err := New(keys, schema.HaloFields, 1)
		testkit.Refused(t, err, message)
	}
}

// formatOne is a model as release 1 of the format has it. Every later release must read it.
const formatOne = `{"format": 1, "wide": true,
 "features": [{"name": "Halo_mass", "log": true, "min": 1e10, "max": 1e16},
              {"name": "Halo_growth_rate", "log": true, "min": 1e-2, "max": 1e6},
              {"name": "Halo_radius", "log": true, "min": 0.01, "max": 1}, {"name": "Scale", "log": false, "min": 0, "max": 1}],
 "targets": [{"name": "Stellar_mass", "log": true, "min": 1e6, "max": 1e13}, {"name": "SFR", "log": true, "min": 1e-6, "max": 1e4}],
 "layers": [{"weights": [[0, 1, 0, 1]], "bias": [-1]}, {"weights": [[1, 0, 0, 0, 0], [0, 0, 1, 0, 0.1]], "bias": [0, 0]}]}`

func testBlock() *schema.Block {
	block := &schema.Block{Rows: 3}
	copy(block.Values[schema.HaloMass][:], []float32{13, 17, 11})
	copy(block.Values[schema.HaloGrowthRate][:], []float32{100, 100, -5})
	copy(block.Values[schema.HaloRadius][:], []float32{100, 100, 100})
	return block
}

func TestModelByHand(t *testing.T) {
	m := testkit.Must(Read(testkit.Write(t, "m.json", formatOne)))
	tile := make([]kernels.Row, 4)
	m.Encoder(schema.Header{Scale: 0.25}).Encode(tile, 0, testBlock(), 0, 3)
	got := m.Pack().Forward(kernels.NewWorkspace(m.Shape), tile, nil)
	const lambda, alpha = 1.0507009873554805, 1.6732632423543772
	for halo, x := range [][2]float64{{0.505, 0.505}, {1, 0.505}, {0.175, 0.01}} {
		hidden := lambda * alpha * math.Expm1(x[1]+0.2575-1)
		testkit.Near(t, "log mass", float64(got[0][halo]), 6+7*(lambda*x[0]-0.01)/0.99, 1e-5)
		testkit.Near(t, "log SFR", float64(got[1][halo]), -6+10*(lambda*(0.505+0.1*hidden)-0.01)/0.99, 1e-5)
	}
}

func TestRangeMarksHaloes(t *testing.T) {
	m := testkit.Must(Read(testkit.Write(t, "m.json", formatOne)))
	marks := func(z float64) [3]float32 {
		block := testBlock()
		m.Range(schema.Header{Scale: 1 / (1 + z)}).Mark(block)
		return [3]float32(block.Values[schema.InRange][:3])
	}
	if got := marks(0); got != [3]float32{1, 0, 1} {
		t.Errorf("by the scaling: %v", got)
	}
	m.TrainedOn = &Domain{Snapshots: []SnapshotDomain{
		{Redshift: 0, Ranges: map[string][2]float32{"Halo_mass": {12, 17}}},
		{Redshift: 1, Ranges: map[string][2]float32{"Halo_mass": {11, 12}}},
	}}
	for z, want := range map[float64][3]float32{0: {1, 1, 0}, 0.5: {1, 1, 1}, 1: {0, 0, 1}, 2: {0, 0, 0}} {
		if got := marks(z); got != want {
			t.Errorf("z = %g: %v, want %v", z, got, want)
		}
	}
}

func TestBadModelsAreRefused(t *testing.T) {
	for _, c := range [][3]string{
		{`"format": 1`, `"format": 2`, `"format" is 2`},
		{`"wide": true`, `"wide": false`, "layer 2 must have 2 biases and 2 rows of 1 weights"},
		{"Halo_radius", "Vmax", "no feature"}, {`"min": 0.01`, `"min": 0`, "cannot be scaled"}, {"[-1]", "[NaN]", "line 6"},
		{"[-1]", "[null]", "null"}, {"0]}]}", "", "not a whole model"}, {`"SFR"`, `"Size"`, "targets"},
	} {
		path := testkit.Write(t, "m.json", strings.Replace(formatOne, c[0], c[1], 1))
		_, err := Read(path)
		testkit.Refused(t, err, path, c[2])
	}
}
