package periodic

import (
	"errors"
	"fmt"
	"math"

	"galaxynet/src/clustering/pairs"
	"galaxynet/src/clustering/regions"
)

// Separations are compared as float32 squares of whole lattice steps, so a bin must be wider than both roundings.
const (
	leastSteps         = 16
	leastRelativeWidth = 1e-6
)

// Shells returns bins in three dimensions, each divided evenly in mu.
func (b Box) Shells(edges []float64, muBins int) (*pairs.Bins, error) {
	if err := b.checkBins(edges, edges[len(edges)-1]); err != nil {
		return nil, err
	}
	return pairs.NewShells(edges, muBins, b.lattice)
}

// Rings returns bins across z, which reach to piMax along it.
func (b Box) Rings(edges []float64, piMax float64) (*pairs.Bins, error) {
	if math.IsNaN(piMax) {
		return nil, errors.New("give PiMax, for wp")
	}
	if piMax < b.resolution() {
		return nil, fmt.Errorf("the key PiMax is %g, but positions in this box resolve only %.2g", piMax, b.resolution())
	}
	if err := b.checkBins(edges, piMax); err != nil {
		return nil, err
	}
	return pairs.NewRings(edges, piMax, b.lattice)
}

func (b Box) resolution() float64 { return leastSteps * b.lattice / pairs.LatticeSteps }

func (b Box) checkBins(edges []float64, reachAlongZ float64) error {
	largest := edges[len(edges)-1]
	for axis, reach := range [3]float64{largest, largest, reachAlongZ} {
		if half := b.Sides[axis] / 2; reach > half {
			return fmt.Errorf("a separation of %g exceeds the limit of half the box, %g: lower Bins or PiMax", reach, half)
		}
	}
	for i, high := range edges[1:] {
		width := high - edges[i]
		if least := max(b.resolution(), leastRelativeWidth*high); width > 0 && width < least {
			return fmt.Errorf("the key Bins has a bin from %.10g to %.10g, but positions in this box resolve only %.2g",
				edges[i], high, least)
		}
	}
	return nil
}

// Correlation is xi in each cell of shells, or wp in each ring, from what Count returned for a task.
func (b Box) Correlation(task regions.Task, counts *regions.Counts) (values []float64) {
	estimate := task.Bins.Xi
	if task.Bins.PiMax > 0 {
		estimate = task.Bins.Wp
	}
	for cell, n := range counts.Total() {
		// The bins take the points to be spread over the whole lattice, of which the box is a part.
		values = append(values, estimate(cell, float64(n)/counts.Possible(task.Cross)*b.volumeShare()))
	}
	return values
}
