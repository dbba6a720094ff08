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
	spectrum := Paper.Spectrum(0.8288, 0.9611)
	h := Paper.H
	for _, row := range testkit.Table(testkit.Data(t, "cosmology/pk_linear_z0.txt")) {
		testkit.Near(t, fmt.Sprint("k = ", row[0]), spectrum.Power(row[0]*h)*h*h*h/row[1], 1, 0.045)
	}
}

func TestEinsteinDeSitterHasClosedForms(t *testing.T) {
	const a = 0.3
	c := Cosmology{H: 0.7, OmegaMatter: 1}
	hubbleTime := YearsPerMpcPerKmS / c.Hubble(a)
	testkit.Near(t, "age", c.Age(a)/hubbleTime, 2.0/3, 1e-12)
	testkit.Near(t, "growth", c.Growth(a), a, 1e-12)
	testkit.Near(t, "growth rate", c.GrowthRate(a), 1, 1e-12)
	radius := VirialRadius(1e12, c.DynamicalTime(a))
	testkit.Near(t, "overdensity", 1e12/(4*math.Pi/3*math.Pow(radius/a, 3))/c.MatterDensity(), 18*math.Pi*math.Pi, 1e-9)
}

func TestCorrelationMatchesTheReference(t *testing.T) {
	var ks, powers []float64
	for _, row := range testkit.Table(testkit.Data(t, "cosmology/pk_linear_z0.txt")) {
		ks = append(ks, row[0])
		powers = append(powers, row[1])
	}
	tabulated := Tabulated(ks, powers)
	fitted := Paper.Corrected(0.8288, 0.9611)
	for i, row := range testkit.Table(testkit.Data(t, "cosmology/xi_linear_z0.txt")) {
		if r, want := row[0], row[1]; i%13 == 3 {
			testkit.Near(t, "xi of the table", tabulated.Correlation([]float64{0.995 * r, 1.005 * r})[0], want, 2e-3*math.Abs(want)+3e-6)
			shell := []float64{0.995 * r / Paper.H, 1.005 * r / Paper.H}
			testkit.Near(t, "xi of the corrected formula", fitted.Correlation(shell)[0], want, 0.02*math.Abs(want)+1e-5)
		}
	}
	for _, row := range testkit.Table(testkit.Data(t, "cosmology/background.txt")) {
		testkit.Near(t, "distance", Paper.Distance(row[0])*Paper.H, row[6], 1e-6*row[6])
	}
}

func TestSigmaInABoxHasItsClosedForm(t *testing.T) {
	// A Gaussian spectrum separates into the three axes.
	sides := [3]float64{0.5, 6, 300}
	want := 1.0
	for _, side := range sides {
		want *= (side*math.Erf(side/2) + 2/math.SqrtPi*math.Expm1(-side*side/4)) / (side * side)
	}
	testkit.Near(t, "sigma", Power(func(k float64) float64 { return math.Exp(-k * k) }).SigmaInBox(sides)/math.Sqrt(want), 1, 5e-3)
}

func TestNeutrinosLowerTheSpectrumAsInCAMB(t *testing.T) {
	massless := testkit.Table(testkit.Data(t, "cosmology/pk_linear_z0.txt"))
	for mass, sigma8 := range map[float64]float64{0.15: 0.8019, 0.3: 0.7701} {
		ratio := Paper.WithNeutrinos(func(float64) float64 { return 1 }, mass)
		for i, row := range testkit.Table(testkit.Data(t, fmt.Sprintf("cosmology/pk_linear_z0_mnu%.2f.txt", mass))) {
			testkit.Near(t, fmt.Sprint(mass, " eV, k = ", row[0]), ratio(row[0]*Paper.H)*massless[i][1]/row[1], 1, 0.005)
		}
		testkit.Near(t, "sigma8", Paper.WithNeutrinos(Paper.Spectrum(0.8288, 0.9611).Power, mass).Sigma(8/Paper.H), sigma8, 5e-4)
	}
}
