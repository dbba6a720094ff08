package cosmology_test

import (
	"fmt"

	"galaxynet/src/haloes/cosmology"
)

func Example() {
	c := cosmology.Paper
	const gigayear = 1e9
	for _, z := range []float64{0, 1} {
		a := 1 / (1 + z)
		fmt.Printf("z = %g: %.1f Gyr old, growth factor %.2f\n", z, c.Age(a)/gigayear, c.Growth(a))
	}
	// Output:
	// z = 0: 13.8 Gyr old, growth factor 1.00
	// z = 1: 5.9 Gyr old, growth factor 0.61
}
