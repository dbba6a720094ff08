package haloes

import (
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"

	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/haloes/cosmology"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/machine/mpi"
	"galaxynet/src/testkit"
)

// Toy is a catalogue of 2000 haloes at z = 0, and the function that removes its file. Their log masses are uniform from
// 11 to 14, and the labels follow from those alone: m = M / 100, and SFR = m / (10 Gyr). Concentrations and spins are noise.
func Toy() (snapshots []*catalogue.Snapshot, remove func()) {
	const count = 2000
	const fields = schema.Labels | 1<<schema.HaloMass | 1<<schema.Concentration | 1<<schema.HaloSpin | 1<<schema.HaloID
	folder := testkit.Must(os.MkdirTemp("", "toy"))
	path := filepath.Join(folder, "toy.h5")
	header := schema.Header{Scale: 1, BoxSize: 100, Cosmology: cosmology.Paper, MinStellarMass: math.Inf(-1), Synthetic: true}
	random := rand.New(rand.NewPCG(1, 2))
	block := &schema.Block{Rows: count}
	for row := range count {
		logMass := 11 + 3*random.Float64()
		block.HaloID[row] = int64(row)
		block.Values[schema.HaloMass][row] = float32(logMass)
		block.Values[schema.Concentration][row] = 5 + 5*random.Float32()
		block.Values[schema.HaloSpin][row] = 0.01 + 0.05*random.Float32()
		block.Values[schema.StellarMass][row] = float32(logMass - 2)
		block.Values[schema.SFR][row] = float32(math.Pow(10, logMass-12))
	}
	testkit.Must(catalogue.Write(mpi.Self, path, header, fields, count, func(emit func(*schema.Block) error) error { return emit(block) }))
	return Open(path), func() { testkit.Must(0, os.RemoveAll(folder)) }
}
