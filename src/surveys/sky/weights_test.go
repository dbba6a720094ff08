package sky

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"galaxynet/src/formats/params"
	"galaxynet/src/testkit"
)

func TestWeightsAreUsedOrRefused(t *testing.T) {
	for columns, want := range map[string]float64{
		"WEIGHT_SYSTOT WEIGHT_CP WEIGHT_NOZ\n1 2 0.5 1.5 2 3": 6, "WEIGHT_CP\n1 2 0.5 2": 2, "weight\n1 2 0.5 0.25": 0.25,
		"WEIGHT_STAR WEIGHT_SEEING WEIGHT_SYSTOT WEIGHT_FKP\n1 2 0.5 2 3 6 0.2": 6,
	} {
		c := testkit.Must(Read(testkit.Write(t, "galaxies.txt", "RA DEC Z "+columns), 1))
		testkit.Near(t, columns, c.Objects[0].Weight, want, 0)
	}
	for columns, words := range map[string]string{
		"WEIGHT_CP\n1 2 0.5 1.2": "eBOSS", "WEIGHT_SYS\n1 2 0.5 1": "weightsys would be ignored", "w\n1 2 0.5 1": "w would be ignored",
		"WEIGHT WEIGHT_CP\n1 2 0.5 1 1": "weightcp would be ignored", "weight\n1 2 0.5 -1": "line 2", "\n1 2 -0.5": "line 2",
		"\nrad rad -\n1 1 0.5": "degrees",
	} {
		_, err := Read(testkit.Write(t, "galaxies.txt", "RA DEC Z "+columns), 1)
		testkit.Refused(t, err, "galaxies.txt", words)
	}
}

func TestStatedFKPWeightsMustBeTheSurveys(t *testing.T) {
	s := newSurvey(t, "0.1 0.3 2e-4\n0.3 0.5 1e-5\n", "RedshiftRange=0.2,0.4", "RandomFactor=1")
	testkit.Check(t, s.CheckFKP(&Catalogue{FKP: []StatedFKP{{0.25, 1 / 3.0}, {0.35, 1 / 1.1}, {0.9, 7}}}))
	testkit.Refused(t, s.CheckFKP(&Catalogue{FKP: []StatedFKP{{0.25, 1}, {0.35, 1}}}), "WEIGHT_FKP", "FKPPower")
}

func TestRandomsMustMatchTheGalaxies(t *testing.T) {
	// The north is complete, and the south half so.
	mask := testkit.Write(t, "mask.ply", "polygon 0 ( 1 caps, 1 weight):\n0 0 1 1\npolygon 1 ( 1 caps, 0.5 weight):\n0 0 -1 1\n")
	random := rand.New(rand.NewPCG(1, 2))
	sample := func(southKept, southWeight, furthest float64) (objects []Object) {
		for range 20_000 {
			o := Object{towards(360*random.Float64(), math.Asin(2*random.Float64()-1)/degree), 0.2 + (furthest-0.2)*random.Float64(), 1}
			if o.Direction.Z < 0 {
				o.Weight = southWeight
			}
			if o.Direction.Z > 0 || random.Float64() < southKept {
				objects = append(objects, o)
			}
		}
		return objects
	}
	file := func(objects []Object) string {
		return "RandomFile=" + testkit.Write(t, "randoms.csv", string(testkit.Must(CSV(objects))))
	}
	density := "DensityFile=" + testkit.Write(t, "nz.txt", "0 1 1e-6\n")
	for i, c := range []struct {
		galaxies []Object // nil for simulations
		keys     []string
		words    string
	}{
		{sample(1, 1, 0.4), []string{"MaskFile=" + mask}, ""},
		{sample(0.5, 2, 0.4), []string{"MaskFile=" + mask}, ""},
		{sample(0.5, 1, 0.4), []string{"MaskFile=" + mask, file(sample(0.5, 1, 0.4))}, ""},
		{nil, []string{density, file(sample(1, 1, 0.4))}, ""},
		{sample(0.5, 1, 0.4), []string{"MaskFile=" + mask}, "completeness"},
		{sample(0, 1, 0.4), []string{file(sample(1, 1, 0.4))}, "of the randoms lie in parts of the sky without galaxies"},
		{sample(1, 1, 0.4), []string{file(sample(1, 1, 0.3))}, "of the galaxies lie at redshifts without randoms"},
		{nil, []string{density, file(sample(0, 1, 0.4))}, "give the randoms' mask"},
	} {
		keys := testkit.Must(params.Parse(slices.Concat(c.keys, []string{"RedshiftRange=0.2,0.4", "RandomFactor=2"})))
		_, err := New(pool, testkit.Must(NewSelection(keys.Selection)), c.galaxies)
		if c.words != "" {
			testkit.Refused(t, err, c.words)
		} else if err != nil {
			t.Errorf("case %d: %v", i, err)
		}
	}
}
