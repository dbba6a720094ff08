package cosmology

import (
	"math"

	"gonum.org/v1/gonum/interp"
)

// neutrinoLosses is how far three equal masses lower the log of today's spectrum of cold matter and
// baryons, in parts per 10,000, at k = 10^(i / 5 - 3.2) / Mpc. It is fitted to CAMB 2.0.4 for the
// paper's cosmology, with the primordial amplitude and Omega0 fixed.
var (
	neutrinoMasses = []float64{0.15, 0.3, 0.6} // eV, summed
	neutrinoLosses = [][]float64{
		{-12, -36, -22, 23, 95, 194, 294, 395, 513, 551, 631, 665, 701, 727, 746, 763, 776, 786, 794, 801, 806, 812},
		{-14, -55, -52, -6, 124, 318, 551, 807, 1100, 1216, 1399, 1485, 1567, 1623, 1667, 1700, 1726, 1746, 1763, 1777, 1787, 1799},
		{-16, -75, -91, -71, 81, 420, 899, 1478, 2170, 2512, 2967, 3211, 3422, 3564, 3666, 3740, 3794, 3837, 3871, 3900, 3921, 3946},
	}
)

// Line interpolates linearly between two points or more, with rising x, and is constant beyond them.
func Line(x, y []float64) func(float64) float64 {
	var line interp.PiecewiseLinear
	if err := line.Fit(x, y); err != nil {
		panic("cosmology: " + err.Error())
	}
	return line.Predict
}

// WithNeutrinos is the spectrum of cold matter and baryons when neutrinos with this summed mass, in eV,
// are part of the matter. In other cosmologies than the paper's, the loss goes with their share of it.
func (c Cosmology) WithNeutrinos(massless Power, mass float64) Power {
	if mass == 0 {
		return massless
	}
	var logKs, losses []float64
	for i := range neutrinoLosses[0] {
		var perMass []float64
		for row, m := range neutrinoMasses {
			perMass = append(perMass, 1e-4*neutrinoLosses[row][i]/m)
		}
		logKs = append(logKs, float64(i)/5-3.2)
		losses = append(losses, mass*Line(neutrinoMasses, perMass)(mass))
	}
	loss := Line(logKs, losses)
	share := Paper.MatterDensity() / c.MatterDensity()
	return func(k float64) float64 { return massless(k) * math.Exp(-share*loss(math.Log10(k))) }
}
