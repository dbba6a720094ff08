package powerlaw_test

import (
	"fmt"

	"galaxynet/src/galaxies/powerlaw"
)

func ExampleFit() {
	logRatio := powerlaw.LogOf([powerlaw.Parameters]float64{11.8, 0.15, 1.75, 0.57})
	var medians []powerlaw.Measurement
	for logMass := 10.5; logMass < 15; logMass += 0.25 {
		medians = append(medians, powerlaw.Measurement{X: logMass, Y: logRatio(logMass), Sigma: 0.02})
	}
	law := powerlaw.Fit(medians)
	for i, name := range powerlaw.Names {
		fmt.Printf("%s = %.2f\n", name, law.Values[i])
	}
	// Output:
	// log_m1 = 11.80
	// normalisation = 0.15
	// beta = 1.75
	// gamma = 0.57
}
