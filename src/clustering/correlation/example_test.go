package correlation_test

import (
	"fmt"
	"math"
	"math/rand/v2"

	"galaxynet/src/clustering/correlation"
	"galaxynet/src/clustering/pairs"
	"galaxynet/src/formats/params"
	"galaxynet/src/haloes/cosmology"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/machine/device"
	"galaxynet/src/machine/mpi"
	"galaxynet/src/machine/threads"
	"galaxynet/src/testkit"
)

// Galaxies that are placed at random do not cluster.
func Example() {
	const side = 100 // Mpc
	box := schema.Header{Scale: 1, BoxSize: side, Cosmology: cosmology.Paper}
	random := rand.New(rand.NewPCG(1, 2))
	var galaxies correlation.Sample
	for range 3000 {
		place := pairs.Place(side*random.Float64(), side*random.Float64(), side*random.Float64(), side)
		galaxies.Add(place, place, false)
	}

	defaults := params.Defaults()
	keys := correlation.Keys{Cluster: defaults.Cluster, Binning: defaults.Binning}
	keys.ClusterStatistics = "xi_r"
	keys.Bins = []float64{4, 8, 16}
	power := box.Cosmology.Spectrum(defaults.Sigma8, defaults.SpectralIndex).Power
	measurer := testkit.Must(correlation.New(mpi.Self, device.CPU(threads.NewPool(1)), keys, box, power))
	for _, row := range testkit.Must(measurer.Measure(box, correlation.MassBin{Low: 10, High: 11}, galaxies)) {
		if row.Statistic == "xi_r" {
			fmt.Printf("%g to %g Mpc/h: |xi| = %.1f\n", row.Low, row.High, math.Abs(row.Value))
		}
	}
	// Output:
	// 4 to 8 Mpc/h: |xi| = 0.0
	// 8 to 16 Mpc/h: |xi| = 0.0
}
