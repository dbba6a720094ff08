package network

import (
	"math"

	"galaxynet/kernels"
	"galaxynet/src/haloes/schema"
)

// roundingRoom keeps an SFR at the ceiling below it also after rounding to float32. It is in dex.
const roundingRoom = 1e-5

// Ceiling is the SFR at which haloes would turn all their baryons into stars in one dynamical time:
// SFR <= fb Mpeak / tdyn. The peak masses are logs.
func Ceiling(header schema.Header, peakMasses []float32) kernels.Ceiling {
	rate := header.Cosmology.BaryonShare() / header.Cosmology.DynamicalTime(header.Scale)
	return kernels.Ceiling{PeakMasses: peakMasses, LogRate: float32(math.Log10(rate) - roundingRoom)}
}
