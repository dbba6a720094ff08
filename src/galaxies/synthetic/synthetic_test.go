package synthetic

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"galaxynet/src/formats/params"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/machine/mpi"
	"galaxynet/src/machine/threads"
	"galaxynet/src/testkit"
	"galaxynet/src/testkit/haloes"
)

func makeBox(z float64, keys ...string) (*Snapshot, []schema.Row) {
	p := testkit.Must(params.Parse(keys))
	pool := threads.NewPool(1)
	s := testkit.Must(NewBox(pool, KeysOf(p), testkit.Must(Headers(p.Simulation, []float64{z}))))[0]
	var haloes []schema.Row
	testkit.Must(0, s.Families(mpi.Self, pool, nil, func(rows []schema.Row) error {
		haloes = append(haloes, rows...)
		return nil
	}))
	return s, haloes
}

// inMassRange gives the values of a field for haloes that the real box resolves well.
func inMassRange(haloes []schema.Row, field schema.Field) (values []float64) {
	for _, h := range haloes {
		if peak := h.Values[schema.HaloMassPeak]; 11.4 < peak && peak < 12.4 && h.Values[schema.Type] == schema.Central {
			values = append(values, float64(h.Values[field]))
		}
	}
	slices.Sort(values)
	return values
}

func TestHaloesResembleThoseOfARealBox(t *testing.T) {
	for _, source := range haloes.Open(testkit.Data(t, "box/emerge/galaxies.S*.h5")) {
		if z := source.Redshift(); z > 2.1 || 0.05 < z && z < 0.9 {
			continue
		}
		simulated := haloes.Rows(source)
		e, made := makeBox(source.Redshift(), "BoxSize=60", "MockMassLimit=11")
		density := func(haloes []schema.Row, boxSize float64) float64 {
			return math.Log10(float64(len(inMassRange(haloes, schema.HaloMass))) / math.Pow(boxSize, 3))
		}
		testkit.Near(t, "log density", density(made, e.BoxSize), density(simulated, source.BoxSize), 0.12)
		for field := range schema.StellarMassObs {
			median := func(haloes []schema.Row) float64 {
				return stat.Quantile(0.5, stat.Empirical, inMassRange(haloes, field), nil)
			}
			got, want := median(made), median(simulated)
			if field != schema.HaloMass && field != schema.HaloMassPeak && field != schema.StellarMass {
				got, want = math.Log10(got), math.Log10(want)
			}
			tolerance := 0.25
			if field == schema.SFR {
				tolerance = 0.5 // it rises as the fourth power of the halo's mass
			}
			testkit.Near(t, source.FileName(field.String()), got, want, tolerance)
		}
	}
}

func TestMassiveHaloesClusterMore(t *testing.T) {
	e, haloes := makeBox(0.5, "BoxSize=140", "MockMassLimit=11.5")
	const side = 8
	var light, heavy [side * side * side]float64
	for _, h := range haloes {
		cell := 0
		for _, x := range h.Values[schema.X : schema.Z+1] {
			cell = cell*side + int(float64(x)/e.BoxSize*side)
		}
		switch mass := h.Values[schema.HaloMass]; {
		case h.Values[schema.Type] != schema.Central:
		case mass > 13:
			heavy[cell]++
		case mass < 12:
			light[cell]++
		}
	}
	// Tinker et al. (2010) give biases of about 1.7 and 0.9.
	mean := stat.Mean(light[:], nil)
	cross := stat.Covariance(light[:], heavy[:], nil) / mean / stat.Mean(heavy[:], nil)
	auto := (stat.Variance(light[:], nil) - mean) / (mean * mean)
	testkit.Near(t, "ratio of the biases", cross/auto, 1.9, 0.4)
}
