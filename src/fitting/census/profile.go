package census

import (
	"math"
	"slices"

	"galaxynet/src/galaxies/powerlaw"

	"galaxynet/src/formats/figure"
	"galaxynet/src/machine/mpi"
)

// A profile has bins of 0.2 dex in peak mass, and resolves both quantities to 0.01 dex within them.
const (
	profileBins = 45
	massSteps   = 20
)

var (
	profileMasses = figure.Bins{Low: 8, High: 17, Count: profileBins * massSteps}
	profileRatios = figure.Bins{Low: -8, High: 4, Count: 1200}
)

// profile is the distribution of a log ratio at each peak mass.
type profile struct{ masses, ratios []int64 }

func newProfile() profile {
	return profile{make([]int64, profileMasses.Count), make([]int64, profileBins*profileRatios.Count)}
}

func (p profile) add(logPeakMass, logRatio float64) {
	if step := profileMasses.Index(logPeakMass); step >= 0 {
		p.masses[step]++
		const justBelow = 1e-9
		ratioStep := max(0, profileRatios.Index(min(logRatio, profileRatios.High-justBelow))) // the ends take all beyond them
		p.ratios[step/massSteps*profileRatios.Count+ratioStep]++
	}
}

// quantile is the place in a histogram below which a share of it lies.
func quantile(counts []int64, total int64, share float64) float64 {
	left := share * float64(total)
	for i, count := range counts {
		if left <= float64(count) && count > 0 {
			return float64(i) + left/float64(count)
		}
		left -= float64(count)
	}
	return math.NaN()
}

// Bin is the galaxies of one bin of peak mass. If there are too few, its ratios are NaN.
type Bin struct {
	powerlaw.Measurement // medians
	Galaxies             int64
	Low, High            float64 // 16th and 84th percentiles
	Fitted               bool
	Band                 *[2]float64 // of the refits' medians
}

// leastError stands for how far any true relation lies from a double power law, in dex. Without it the
// millions of small haloes would decide a fit alone.
const leastError = 0.02

// bin describes one of the profile's. The error of a median of n galaxies with a scatter s is sqrt(pi / (2 n)) s.
func (p profile) bin(i, fewest int) Bin {
	const median, lower, upper = 0.5, 0.16, 0.84
	masses := p.masses[i*massSteps:][:massSteps]
	ratios := p.ratios[i*profileRatios.Count:][:profileRatios.Count]
	nan := math.NaN()
	b := Bin{X: profileMasses.At((float64(i) + 0.5) * massSteps), Y: nan, Sigma: nan, Low: nan, High: nan}
	for _, count := range masses {
		b.Galaxies += count
	}
	if b.Galaxies < int64(fewest) {
		return b
	}
	ratio := func(share float64) float64 { return profileRatios.At(quantile(ratios, b.Galaxies, share)) }
	b.X = profileMasses.At(float64(i*massSteps) + quantile(masses, b.Galaxies, median))
	b.Y = ratio(median)
	b.Low, b.High = ratio(lower), ratio(upper)
	b.Sigma = math.Hypot(math.Sqrt(math.Pi/2/float64(b.Galaxies))*(b.High-b.Low)/2, leastError)
	return b
}

// bins joins the ranks' profiles, and lists the bins from the first to the last that holds a galaxy.
// Those below the fullest, where the box loses haloes, are not to be fitted. Every rank calls it, once.
func (p profile) bins(world mpi.Comm, fewest int) (bins []Bin) {
	world.Sum(p.masses)
	world.Sum(p.ratios)
	fullest := 0
	for i := range profileBins {
		bins = append(bins, p.bin(i, fewest))
		if bins[i].Galaxies > bins[fullest].Galaxies {
			fullest = i
		}
	}
	// A median at either end of the histogram is only a limit.
	lowest, highest := profileRatios.At(1), profileRatios.At(float64(profileRatios.Count-1))
	for i := range bins {
		bins[i].Fitted = i >= fullest && lowest < bins[i].Y && bins[i].Y < highest
	}
	for len(bins) > 0 && bins[len(bins)-1].Galaxies == 0 {
		bins = bins[:len(bins)-1]
	}
	return bins[max(0, slices.IndexFunc(bins, func(b Bin) bool { return b.Galaxies > 0 })):]
}
