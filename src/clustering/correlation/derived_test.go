package correlation

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"galaxynet/src/haloes/cosmology"
	"galaxynet/src/testkit"
)

func TestScalesOfLinearTheory(t *testing.T) {
	var ks, powers []float64
	for _, row := range testkit.Table(testkit.Data(t, "cosmology/pk_linear_z0.txt")) {
		ks, powers = append(ks, row[0]), append(powers, row[1])
	}
	edges := floats.Span(make([]float64, 27), 20, 150)
	xi := cosmology.Tabulated(ks, powers).Correlation(edges)
	testkit.Near(t, "peak", peak(edges, xi), 102.31, 0.3)
	testkit.Near(t, "zero crossing", zeroCrossing(edges, xi), 121.72, 0.5)
	if flat := make([]float64, 26); !math.IsNaN(peak(edges, flat)) || !math.IsNaN(zeroCrossing(edges, flat)) {
		t.Error("a flat function has scales")
	}
}

func TestMultipolesOfAPolynomial(t *testing.T) {
	wedges := make([]float64, 200)
	for i := range wedges {
		mu := (float64(i) + 0.5) / 200
		wedges[i] = 1 + 2*(3*mu*mu-1)/2 + 3*(35*mu*mu*mu*mu-30*mu*mu+3)/8
	}
	for i := range 3 {
		testkit.Near(t, "multipole", multipole(2*i, wedges), float64(i+1), 2e-3)
	}
}

func TestBiasFitRecoversItsParameters(t *testing.T) {
	var biases []Row
	for _, z := range []float64{0, 0.5, 1, 2, 4} {
		biases = append(biases, Row{Redshift: z, Value: 0.12*math.Pow(1+z, 2.88) + 1.3, Error: 0.02})
	}
	fit := fitBias(biases)
	for i, want := range []float64{0.12, 2.88, 1.3} {
		testkit.Near(t, "parameter", fit.values[i], want, 1e-3)
		testkit.Near(t, "its error", fit.errors[i], 0.0151, 0.015)
	}
	bias, _ := biasInSlice(biases, 0.9, 1.1)
	testkit.Near(t, "bias in a slice", bias, biases[2].Value, 1e-9)
	if bias, _ := biasInSlice(biases, 5, 6); !math.IsNaN(bias) {
		t.Errorf("the bias was extrapolated to %v", bias)
	}
}
