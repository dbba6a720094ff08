package catalogue_test

import (
	"fmt"
	"log"

	"galaxynet/src/formats/params"
	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/machine/mpi"
)

// Whatever a file's format and units, its haloes come in blocks of columns, without h.
func Example() {
	keys := params.Defaults()
	readers := catalogue.Readers{World: mpi.Self, Threads: 1}
	snapshots, err := catalogue.Open([]string{"testdata/out_0.list"}, keys.Input, &keys.Simulation, readers)
	if err != nil {
		log.Fatal(err)
	}
	snapshot := snapshots[0]
	fmt.Printf("z = %g, in a box of %g Mpc\n", snapshot.Redshift(), snapshot.BoxSize)
	err = snapshot.Read(mpi.Self, schema.HaloMass.Set()|schema.X.Set(), func(b *schema.Block) error {
		for row := range b.Rows {
			fmt.Printf("log M = %.1f at x = %g\n", b.Values[schema.HaloMass][row], b.Values[schema.X][row])
		}
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// z = 1, in a box of 20 Mpc
	// log M = 12.0 at x = 2
	// log M = 13.0 at x = 8
}
