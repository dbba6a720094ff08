package schema

import (
	"math"
	"slices"
	"testing"

	"galaxynet/src/testkit"
)

func TestFieldsAndMassesByName(t *testing.T) {
	if got := testkit.Must(ParseFields("sfr, HALO_MASS")).String(); got != "Halo_mass, SFR" {
		t.Errorf("the fields are %s", got)
	}
	_, err := ParseFields("colour")
	testkit.Refused(t, err, `no field "colour"`)
	for name, want := range map[string]string{"MVIR": "Mvir", "m200m": "M200b", "M500c": "M500c"} {
		if got := testkit.Must(ParseMassDefinition(name)).String(); got != want {
			t.Errorf("%s is %s, want %s", name, got, want)
		}
	}
}

func TestABlockTakesWhatFitsAndDropsOrphans(t *testing.T) {
	kinds := []float32{Central, Satellite, Orphan}
	rows := make([]Row, BlockRows+5)
	for i := range rows {
		rows[i].HaloID = int64(i)
		rows[i].Values[Type] = kinds[i%len(kinds)]
	}
	fields := Type.Set() | HaloID.Set()
	block := new(Block)
	rest := block.Add(rows, fields)
	orphans := block.Orphans()
	if len(rest) != 5 || orphans != BlockRows/len(kinds) {
		t.Errorf("%d rows are left, and %d orphans taken", len(rest), orphans)
	}
	block.DropOrphans(fields)
	if block.Rows != BlockRows-orphans || !slices.Equal(block.HaloID[:4], []int64{0, 1, 3, 4}) {
		t.Errorf("%d rows, from %v", block.Rows, block.HaloID[:4])
	}
}

func TestRoundingStaysInsideTheBoxAndAtZero(t *testing.T) {
	h := Header{Scale: 1.0001, BoxSize: 100}
	if z := h.Redshift(); z != 0 || math.Signbit(z) {
		t.Errorf("z = %g", z)
	}
	for x, want := range map[float64]float32{-1: 99, 101: 1, -1e-9: 0} {
		if got := h.Wrap(x); got != want {
			t.Errorf("%g wraps to %g, want %g", x, got, want)
		}
	}
}
