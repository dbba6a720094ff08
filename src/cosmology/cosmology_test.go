package cosmology

import (
	"fmt"
	"math"
	"testing"

	"galaxynet/src/testkit"
)

func TestBackgroundMatchesTheTable(t *testing.T) {
	for _, row := range testkit.Table(testkit.Data(t, "cosmology/background.txt")) {
		a := 1 / (1 + row[0])
		for i, got := range []float64{Paper.Age(a) / 1e9, Paper.E(a), Paper.Growth(a), Paper.GrowthRate(a)} {
			testkit.Near(t, fmt.Sprint("z = ", row[0], ", column ", i+1), got, row[i+1], 2e-6*row[i+1])
		}
	}
}

func TestSpectrumMatchesCAMB(t *testing.T) {
	spectrum, h := Paper.Spectrum(0.8288, 0.9611), Paper.H
	for _, row := range testkit.Table(testkit.Data(t, "cosmology/pk_linear_z0.txt")) {
		testkit.Near(t, fmt.Sprint("k = ", row[0]), spectrum.Power(row[0]*h)*h*h*h/row[1], 1, 0.045)
	}
}

func TestEinsteinDeSitterHasClosedForms(t *testing.T) {
	c, a := Cosmology{H: 0.7, OmegaMatter: 1}, 0.3
	hubbleTime := YearsPerMpcPerKmS / c.Hubble(a)
	testkit.Near(t, "age", c.Age(a)/hubbleTime, 2.0/3, 1e-12)
	testkit.Near(t, "growth", c.Growth(a), a, 1e-12)
	testkit.Near(t, "growth rate", c.GrowthRate(a), 1, 1e-12)
	radius := VirialRadius(1e12, c.DynamicalTime(a))
	testkit.Near(t, "overdensity", 1e12/(4*math.Pi/3*math.Pow(radius/a, 3))/c.MatterDensity(), 18*math.Pi*math.Pi, 1e-9)
}
