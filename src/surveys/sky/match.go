package sky

import (
	"cmp"
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat"
)

const (
	// A cell in which this many objects belong is not empty by chance, however they cluster.
	surelyFilled = 200
	mostLacking  = 0.03 // the share of one sample that may lie where the other is absent
	matchedBins  = 20   // of redshift
)

// checkRandoms refuses randoms that do not follow the selection of the galaxies, as the difference would pass for clustering.
func (s *Survey) checkRandoms(galaxies []Object, observed bool) error {
	if s.AllowOtherRandoms {
		return nil
	}
	source := cmp.Or(s.RandomFile, "MaskFile and the n(z)")
	remedy := "Give randoms, a mask and a RedshiftRange that suit the galaxies"
	if !observed {
		remedy = "Simulated galaxies fill MaskFile evenly: give the randoms' mask, or leave out RandomFile"
	}
	refuse := func(fault string) error {
		return fmt.Errorf("the randoms of %s do not match the galaxies: %s. %s; or insist with AllowOtherRandoms=yes",
			source, fault, remedy)
	}
	lacking := func(fine [2][]uint32, shift int, where string) error {
		names := [2]string{"galaxies", "randoms"}
		for own := range 2 {
			if share := uncovered(fine[own], fine[1-own], shift); share > mostLacking {
				return refuse(fmt.Sprintf("%.0f%% of the %s lie %s without %s", 100*share, names[own], where, names[1-own]))
			}
		}
		return nil
	}
	var pixels, shells [2][]uint32
	for i, objects := range [2][]Object{galaxies, s.Randoms} {
		for _, o := range sampleOf(objects) {
			pixels[i] = append(pixels[i], pixel(o.Direction))
			shells[i] = append(shells[i], uint32(s.radialBin(o.Redshift)*matchedBins/radialBins))
		}
	}
	for order := range finestOrder {
		if err := lacking(pixels, 2*(finestOrder-order), "in parts of the sky"); err != nil {
			return err
		}
	}
	if err := lacking(shells, 0, "at redshifts"); err != nil {
		return err
	}
	if s.differInCompleteness(galaxies) {
		return refuse("only one of the two follows the completeness of MaskFile; weigh it by the inverse")
	}
	return nil
}

// sampleOf takes evenly from a list, which may be sorted, enough to show where it lies.
func sampleOf(objects []Object) (sample []Object) {
	const enough = 1 << 17
	for i := 0; i < len(objects); i += len(objects)/enough + 1 {
		sample = append(sample, objects[i])
	}
	return sample
}

// uncovered is the share of some objects that lies in cells where others belong, but are absent.
// The cell of an object is its number >> shift.
func uncovered(objects, others []uint32, shift int) (share float64) {
	counts := map[uint32]float64{}
	for _, cell := range objects {
		counts[cell>>shift]++
	}
	for _, cell := range others {
		delete(counts, cell>>shift)
	}
	for _, count := range counts {
		if count*float64(len(others)) >= surelyFilled*float64(len(objects)) {
			share += count
		}
	}
	return share / float64(len(objects))
}

// differInCompleteness compares the mean of the mask's weight c over galaxies and over randoms. A sample that
// follows c has a mean that is higher by var(c) / mean(c).
func (s *Survey) differInCompleteness(galaxies []Object) bool {
	const leastVariation, sigmas = 0.03, 5
	moments := func(objects []Object) (mean, spread, count float64) {
		var completeness, weights []float64
		for _, o := range sampleOf(objects) {
			c, _ := s.mask.Weight(o.Direction)
			completeness = append(completeness, c)
			weights = append(weights, o.Weight)
		}
		mean, spread = stat.PopMeanStdDev(completeness, weights)
		return mean, spread, float64(len(weights))
	}
	mean, spread, randoms := moments(s.Randoms)
	observed, _, count := moments(galaxies)
	shift := math.Abs(observed - mean)
	return spread > leastVariation*mean && shift > spread*spread/mean/2 && shift > sigmas*spread*math.Sqrt(1/count+1/randoms)
}
