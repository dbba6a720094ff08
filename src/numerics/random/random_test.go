package random

import (
	"testing"

	"gonum.org/v1/gonum/stat"

	"galaxynet/src/testkit"
)

func TestDrawsOfConsecutiveIDsAreIndependentNormals(t *testing.T) {
	const n = 100000
	var mass, sfr, reseeded []float64
	for id := range int64(n) {
		mass = append(mass, NewKey(1, ObservedMass).Normal(id))
		sfr = append(sfr, NewKey(1, ObservedSFR).Normal(id))
		reseeded = append(reseeded, NewKey(2, ObservedMass).Normal(id))
	}
	testkit.Near(t, "mean", stat.Mean(mass, nil), 0, 0.012)
	testkit.Near(t, "deviation", stat.StdDev(mass, nil), 1, 0.01)
	testkit.Near(t, "kurtosis", stat.ExKurtosis(mass, nil), 0, 0.06)
	testkit.Near(t, "between IDs", stat.Correlation(mass[1:], mass[:n-1], nil), 0, 0.012)
	testkit.Near(t, "between purposes", stat.Correlation(mass, sfr, nil), 0, 0.012)
	testkit.Near(t, "between seeds", stat.Correlation(mass, reseeded, nil), 0, 0.012)
}
