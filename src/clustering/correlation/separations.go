package correlation

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"galaxynet/src/clustering/pairs"
)

// separations are the bins of xi(r), xi(s, mu) and wp(rp).
type separations struct{ shells, wedges, rings *pairs.Bins }

const defaultPiMax = 40

// defaultShells are fine where the bias is measured, and even across the BAO peak.
func defaultShells() []float64 {
	const firstEven, lastEven, step = 20.0, 150, 5
	edges := []float64{0.125, 0.25, 0.5, 1, 2, 4, 4 * math.Sqrt2, 8, 8 * math.Sqrt2, 16}
	for edge := firstEven; edge <= lastEven; edge += step {
		edges = append(edges, edge)
	}
	return edges
}

// defaultRings run from 0.1 to 32.
func defaultRings() (edges []float64) {
	const bins, binsPerDex, firstLog = 10, 4, -1
	for i := range bins + 1 {
		edges = append(edges, math.Pow(10, float64(i)/binsPerDex+firstLog))
	}
	return edges
}

// newSeparations ends the default bins at a third of the box.
func newSeparations(keys Keys, boxSize float64) (*separations, error) {
	reach := boxSize / 3
	tooFar := func(edge float64) bool { return edge > reach }
	shells, rings := keys.Bins, keys.RpBins
	if shells == nil {
		shells = slices.DeleteFunc(defaultShells(), tooFar)
	}
	if rings == nil {
		rings = slices.DeleteFunc(defaultRings(), tooFar)
	}
	if len(shells) < 2 || len(rings) < 2 {
		return nil, errors.New("the keys Bins and RpBins need at least two edges")
	}
	piMax := keys.PiMax
	if math.IsNaN(piMax) {
		piMax = min(defaultPiMax, reach)
	}
	s := new(separations)
	var inShells, inWedges, inRings error
	s.shells, inShells = pairs.NewShells(shells, 1, boxSize)
	s.wedges, inWedges = pairs.NewShells(shells, keys.MuBins, boxSize)
	s.rings, inRings = pairs.NewRings(rings, piMax, boxSize)
	if err := cmp.Or(inShells, inWedges, inRings); err != nil {
		return nil, fmt.Errorf("the keys Bins, RpBins and PiMax, in Mpc/h: %w", err)
	}
	return s, nil
}
