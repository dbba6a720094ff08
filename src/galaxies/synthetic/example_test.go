package synthetic_test

import (
	"fmt"

	"galaxynet/src/formats/params"
	"galaxynet/src/galaxies/synthetic"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/machine/mpi"
	"galaxynet/src/machine/threads"
	"galaxynet/src/testkit"
)

func Example() {
	keys := testkit.Must(params.Parse([]string{"BoxSize=20", "MockMassLimit=11.5"}))
	headers := testkit.Must(synthetic.Headers(keys.Simulation, []float64{0, 2}))
	pool := threads.NewPool(1)
	for _, snapshot := range testkit.Must(synthetic.NewBox(pool, synthetic.KeysOf(keys), headers)) {
		haloes := 0
		testkit.Must(0, snapshot.Families(mpi.Self, pool, nil, func(rows []schema.Row) error {
			haloes += len(rows)
			return nil
		}))
		fmt.Printf("z = %g: %d hosts among %d haloes\n", snapshot.Redshift(), snapshot.Hosts, haloes)
	}
	// Output:
	// z = 0: 137 hosts among 170 haloes
	// z = 2: 97 hosts among 109 haloes
}
