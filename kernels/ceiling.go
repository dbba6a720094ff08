package kernels

import "math"

// Ceiling is the greatest SFR of each of some haloes: log SFR <= log peak mass + LogRate.
type Ceiling struct {
	PeakMasses []float32 // log Msun
	LogRate    float32   // log 1/yr
}

// Of is the greatest log SFR of one halo.
func (c Ceiling) Of(halo int) float32 { return c.PeakMasses[halo] + c.LogRate }

// Apply lowers the SFRs of one tile to the ceiling. One that is not finite stays so, and is still found out.
func (c Ceiling) Apply(logSFR *Row, tile int) {
	peakMasses := c.PeakMasses[tile*TileSize:]
	for i, peakMass := range peakMasses[:min(TileSize, len(peakMasses))] {
		if most := peakMass + c.LogRate; logSFR[i] > most && logSFR[i] <= math.MaxFloat32 {
			logSFR[i] = most
		}
	}
}
