package relations

import (
	"math"
	"slices"

	"galaxynet/src/formats/figure"
	"galaxynet/src/machine/mpi"
)

// picture is a density, with the mean of a third quantity in each cell. Its sums are whole numbers.
type picture struct {
	x, y         figure.Bins
	counts, sums []int64
}

const pictureUnit = 1e-6

func newPicture(x, y figure.Bins) *picture {
	return &picture{x, y, make([]int64, x.Count*y.Count), make([]int64, x.Count*y.Count)}
}

func (p *picture) add(x, y, third float64) {
	if column, row := p.x.Index(x), p.y.Index(y); column >= 0 && row >= 0 {
		p.counts[row*p.x.Count+column]++
		p.sums[row*p.x.Count+column] += int64(max(-100, min(third, 100)) / pictureUnit)
	}
}

// density joins the ranks' pictures. Every rank calls it, once.
func (p *picture) density(world mpi.Comm) *figure.Density {
	world.Sum(p.counts)
	world.Sum(p.sums)
	d := figure.NewDensity(p.x, p.y)
	for cell, count := range p.counts {
		d.Counts[cell], d.Means = float64(count), append(d.Means, float64(p.sums[cell])*pictureUnit/float64(count))
	}
	return d
}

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
		p.ratios[step/massSteps*profileRatios.Count+max(0, profileRatios.Index(min(logRatio, profileRatios.High-1e-9)))]++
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

// bin is the galaxies of one bin of peak mass. If there are too few, its ratios are NaN.
type bin struct {
	measurement // medians
	galaxies    int64
	low, high   float64 // 16th and 84th percentiles
	fitted      bool
	band        *[2]float64
}

// leastError stands for how far any true relation lies from a double power law, in dex. Without it the
// millions of small haloes would decide a fit alone.
const leastError = 0.02

// bins joins the ranks' profiles, and lists the bins from the first to the last that holds a galaxy.
// Those below the fullest, where the box loses haloes, are not to be fitted. Every rank calls it, once.
func (p profile) bins(world mpi.Comm, fewest int) (bins []bin) {
	world.Sum(p.masses)
	world.Sum(p.ratios)
	fullest := 0
	for i := range profileBins {
		masses, ratios := p.masses[i*massSteps:][:massSteps], p.ratios[i*profileRatios.Count:][:profileRatios.Count]
		b := bin{measurement: measurement{profileMasses.At((float64(i) + 0.5) * massSteps), math.NaN(), math.NaN()}, low: math.NaN(), high: math.NaN()}
		for _, count := range masses {
			b.galaxies += count
		}
		if b.galaxies >= int64(fewest) {
			ratio := func(share float64) float64 { return profileRatios.At(quantile(ratios, b.galaxies, share)) }
			b.x, b.y, b.low, b.high = profileMasses.At(float64(i*massSteps)+quantile(masses, b.galaxies, 0.5)), ratio(0.5), ratio(0.16), ratio(0.84)
			b.sigma = math.Hypot(math.Sqrt(math.Pi/2/float64(b.galaxies))*(b.high-b.low)/2, leastError)
		}
		if bins = append(bins, b); b.galaxies > bins[fullest].galaxies {
			fullest = i
		}
	}
	for i := range bins {
		// A median at either end of the histogram is only a limit.
		bins[i].fitted = i >= fullest && profileRatios.At(1) < bins[i].y && bins[i].y < profileRatios.At(float64(profileRatios.Count-1))
	}
	for len(bins) > 0 && bins[len(bins)-1].galaxies == 0 {
		bins = bins[:len(bins)-1]
	}
	return bins[max(0, slices.IndexFunc(bins, func(b bin) bool { return b.galaxies > 0 })):]
}
