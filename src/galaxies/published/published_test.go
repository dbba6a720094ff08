package published

import (
	"math"
	"testing"

	"galaxynet/src/haloes/cosmology"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/testkit"
)

func galaxy(z float64, values map[schema.Field]float32) (logMass, sfr float64) {
	block, fields := new(schema.Block), schema.Fields(0)
	for field, value := range values {
		block.Values[field][0], fields = value, fields|field.Set()
	}
	return New(schema.Header{Scale: 1 / (1 + z), Cosmology: cosmology.Paper}, fields).Galaxy(block, 0)
}

func TestRelationsAtTheirCharacteristicMasses(t *testing.T) {
	const baryons = 0.0485 / 0.307
	for z, row := range map[float64][2]float64{-0.03: {11.94, 0.116}, 1: {12.15, 0.109}, 1.5: {12.23, 0.103}, 8: {12.61, 0.062}} {
		got, _ := galaxy(z, map[schema.Field]float32{schema.HaloMass: 10, schema.HaloMassPeak: float32(row[0])})
		testkit.Near(t, "log mass", got, row[0]+math.Log10(baryons*row[1]), 1e-5)
	}
	_, sfr := galaxy(0, map[schema.Field]float32{schema.HaloMass: 11.23})
	testkit.Near(t, "SFR at the mean growth rate", sfr, 0.09*baryons*46.1*math.Pow(10, -0.77*1.1), 1e-6)
	_, sfr = galaxy(2, map[schema.Field]float32{schema.HaloMass: 12.23, schema.HaloGrowthRate: 100, schema.ScalePeakMass: 0.33333})
	testkit.Near(t, "SFR at z = 2", sfr, (0.09+0.5*0.7/1.7)*baryons*100, 1e-4)
	_, sfr = galaxy(0, map[schema.Field]float32{schema.HaloMass: 12, schema.HaloGrowthRate: 100, schema.ScalePeakMass: 0.3})
	testkit.Near(t, "SFR long after the peak", sfr, 0, 0)
}
