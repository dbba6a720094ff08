package cosmology

import (
	"testing"

	"galaxynet/src/testkit"
)

// A velocity v changes the redshift by (1 + z) v / c.
func TestTheShiftToRedshiftSpaceIsThatOfTheDistance(t *testing.T) {
	const z, velocity = 1.0, 10.0
	want := Paper.Distance(z+(1+z)*velocity/SpeedOfLight) - Paper.Distance(z)
	testkit.Near(t, "Mpc", velocity*Paper.RedshiftSpaceShift(1/(1+z)), want, 1e-4*want)
	testkit.Near(t, "Mpc/h", velocity*Paper.InMpcOverH().RedshiftSpaceShift(1/(1+z)), want*Paper.H, 1e-4*want)
}
