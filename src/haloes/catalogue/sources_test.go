package catalogue

import (
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"galaxynet/src/haloes/schema"
	"galaxynet/src/machine/mpi"
	"galaxynet/src/testkit"
)

// oneChunk was made with h5py and EMERGE's filters: 100,000 rows, of 1.6 MB, in one chunk. Their IDs count
// from 0, and the last has an infinite concentration.
const oneChunk = "testdata/one-chunk.h5"

func TestACompressedChunkIsUnpackedOnlyOnce(t *testing.T) {
	path := testkit.Write(t, "g.h5", string(testkit.Must(os.ReadFile(oneChunk))))
	var last int64
	testkit.Check(t, testkit.Must(open(path))[0].Read(mpi.Self, schema.HaloID.Set(), func(b *schema.Block) error {
		last = b.HaloID[b.Rows-1]
		return os.Truncate(path, 0) // so that a second look at the file fails
	}))
	if last != 99999 {
		t.Errorf("the last ID is %d", last)
	}
}

func TestEmergesConcentrationWithoutAProfileIsZero(t *testing.T) {
	text := testkit.Write(t, "g.out", strings.Replace(textHeader, "Other", "Concentration", 1)+"11 5 1 1\n11 inf 1 2\n")
	for _, path := range []string{oneChunk, text} {
		if c := testkit.Must(readAll(path, 1))[schema.Concentration]; c[0] != 5 || c[len(c)-1] != 0 {
			t.Errorf("%s has concentrations from %v to %v", path, c[0], c[len(c)-1])
		}
	}
}

func TestRockstarsTwoFormatsGiveOneMass(t *testing.T) {
	const comments = "\n#a = 1.000000\n#Om = 0.300000; Ol = 0.700000; h = 0.500000\n#Box size: 10.000000 Mpc/h\n"
	for name, text := range map[string]string{
		"halos_0.0.ascii": "#id num_p mvir mbound_vir rvir" + comments + "0 90 9.000e+11 5.000e+11 160\n",
		"out_0.list":      "#ID DescID Mvir Rvir Mvir_all" + comments + "0 -1 5.0000e+11 160 9.0000e+11\n",
	} {
		testkit.Near(t, name, testkit.Must(readAll(testkit.Write(t, name, text), 1))[schema.HaloMass][0], 12, 1e-6)
	}
}

func TestHaloesOfALargerBoxAreToldFromPeriodicImages(t *testing.T) {
	check := func(move func(x float64) float64) error {
		c := NewCoverage(&Snapshot{Header: schema.Header{Scale: 1, BoxSize: 100}, files: []*file{{Statement: NewStatement("g.h5")}}})
		block := &schema.Block{Rows: schema.BlockRows}
		random := rand.New(rand.NewPCG(1, 2))
		for i := range 3 * schema.BlockRows {
			block.Values[schema.X+schema.Field(i%3)][i/3] = float32(move(100 * random.Float64()))
		}
		c.Add(block)
		return c.Check(mpi.Self)
	}
	for _, h := range []float64{0.6777, 0.7, 0.75} {
		testkit.Refused(t, check(func(x float64) float64 { return x / h }), "g.h5", "larger box")
	}
	for _, shift := range []float64{-50, 0, 13, 50} {
		testkit.Check(t, check(func(x float64) float64 { return x + 0.999*shift }))
	}
	testkit.Check(t, check(func(x float64) float64 { // every other one that has an image in reach
		if x < 49 && math.Mod(x, 0.02) < 0.01 {
			return x + 100
		}
		return x
	}))
}
