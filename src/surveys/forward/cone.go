package forward

import (
	"fmt"
	"math"
	"slices"

	"galaxynet/src/machine/threads"
	"galaxynet/src/surveys/sky"
)

const (
	mostCopies = 1e4 // of a box, in one survey
	// mostRepeatedVolume raises the scatter of the summaries by about half as much.
	mostRepeatedVolume = 0.1
	// mostEvolution, in ln(1 + z), lies between a shell and its snapshot. Structure grows by about as much.
	mostEvolution = 0.15
)

// LayCone lays a survey into the smallest of the boxes, whose side is in Mpc/h.
func (m *Model) LayCone(pool *threads.Pool, survey *sky.Survey, boxSize float64) error {
	if survey.Volume() > mostCopies*math.Pow(boxSize, 3) {
		return fmt.Errorf("this survey would take over %g copies of a box of %.4g Mpc/h", mostCopies, boxSize)
	}
	m.Cone = sky.NewCone(pool, survey, boxSize)
	return nil
}

// CheckVolume refuses boxes that the cone sees many times over: its simulations would have the wrong variance and no long waves.
func (m *Model) CheckVolume(boxSize float64) error {
	if m.Cone.Repeated > mostRepeatedVolume && !m.keys.AllowRepeatedVolume {
		return fmt.Errorf("boxes of %.4g Mpc/h are too small for the survey: %.0f%% of it repeats another part. Take larger boxes, "+
			"a smaller MaskFile or RedshiftRange, or insist with AllowRepeatedVolume=yes", boxSize, 100*m.Cone.Repeated)
	}
	return nil
}

// CheckRedshifts refuses a cone that reaches far from all snapshots of a box, given their redshifts by box.
func (m *Model) CheckRedshifts(byBox [][]float64) error {
	const probes = 100
	low, high := m.Cone.RedshiftRange[0], m.Cone.RedshiftRange[1]
	for box, redshifts := range byBox {
		for i := range probes + 1 {
			z := low + (high-low)*float64(i)/probes
			isNear := func(own float64) bool { return math.Abs(math.Log((1+own)/(1+z))) <= mostEvolution }
			if !slices.ContainsFunc(redshifts, isNear) && !m.keys.AllowOtherRedshifts {
				return fmt.Errorf("%s has snapshots at z = %v, and none near z = %.3g of RedshiftRange: add one, narrow the range, "+
					"or insist with AllowOtherRedshifts=yes", m.boxes.Describe(box), redshifts, z)
			}
		}
	}
	return nil
}
