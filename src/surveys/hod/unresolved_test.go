package hod

import (
	"math"
	"testing"

	"galaxynet/src/haloes/cosmology"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/testkit"
)

func TestUnresolvedShareOfAPowerLaw(t *testing.T) {
	byMass := map[int][]host{}
	for n := range 200 { // from log M = 12
		byMass[n] = make([]host, int(1e4*math.Pow(10, -0.9*binWidth*float64(n))))
		for i := range byMass[n] {
			byMass[n][i].logMass = float32(12 + binWidth*(float64(n)+0.5))
		}
	}
	h := newHosts(schema.Header{Scale: 1, Cosmology: cosmology.Paper}, byMass)
	for least, want := range map[string]float64{"12.5": 0, "11.8": 1 - math.Pow(10, -0.9*0.2), "11": 1 - math.Pow(10, -0.9)} {
		keys := occupation("HOD_LogMmin="+least, "HOD_Sigma=0.001", "HOD_LogM0=17")
		testkit.Near(t, least, h.unresolved(keys), want, 0.002)
	}
}
