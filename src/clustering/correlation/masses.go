package correlation

import (
	"math"
	"slices"

	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/machine/mpi"
)

// MassBin is the true log stellar masses in [Low, High).
type MassBin struct{ Low, High float64 }

// Holds reports whether a log stellar mass lies in the bin.
func (b MassBin) Holds(logMass float64) bool { return b.Low <= logMass && logMass < b.High }

// TrustedIn reports whether a snapshot has all the bin's galaxies, and from a model that is valid there.
func (b MassBin) TrustedIn(s schema.Header) bool {
	valid := !s.Trusted.Known || b.Low > s.Trusted.Low-rounding && b.High < s.Trusted.High+rounding
	return valid && b.Low >= s.MinStellarMass
}

// DefaultMassEdges divide the range in which the latest snapshot can be trusted: into six bins, as in the paper, or
// into fewer if those would be too narrow. If no snapshot states such a range, they start where the box is complete.
func DefaultMassEdges(sources []*catalogue.Snapshot) (edges []float64) {
	const (
		mostBins      = 6
		narrowestBin  = 0.1 // dex
		stepsPerDex   = 20  // in a bin's width
		fallbackLow   = 9.5
		fallbackWidth = 0.4
	)
	low := max(fallbackLow, sources[0].MinStellarMass)
	width := fallbackWidth
	bins := mostBins
	if i := slices.IndexFunc(sources, func(s *catalogue.Snapshot) bool { return s.Trusted.High-s.Trusted.Low >= narrowestBin }); i >= 0 {
		low = sources[i].Trusted.Low
		span := sources[i].Trusted.High - low
		width = max(math.Floor(span/mostBins*stepsPerDex+rounding)/stepsPerDex, narrowestBin)
		bins = min(mostBins, int(span/width+rounding))
	}
	for i := range bins + 1 {
		edges = append(edges, rounded(low+float64(i)*width))
	}
	return edges
}

// CompleteFrom estimates the log stellar mass above which a snapshot that does not state it has all its galaxies. A mass
// function rises towards lower masses until the box lacks the haloes, so this lies above its fullest bin. Every rank calls it.
func CompleteFrom(world mpi.Comm, source *catalogue.Snapshot) (float64, error) {
	const binsPerDex, heaviest = 10, 16
	const scatter = 0.2 // dex in stellar mass at a fixed halo mass, by which the missing haloes' galaxies reach higher
	counts := make([]int64, binsPerDex*heaviest)
	err := source.Read(world, schema.StellarMass.Set(), func(block *schema.Block) error {
		for _, mass := range block.Values[schema.StellarMass][:block.Rows] {
			if 0 < mass && mass < heaviest {
				counts[int(float64(mass)*binsPerDex)]++
			}
		}
		return nil
	})
	if err := world.Agree(err); err != nil {
		return 0, err
	}
	world.Sum(counts)
	fullest := float64(slices.Index(counts, slices.Max(counts))) / binsPerDex
	if fullest < source.MinStellarMass+1.0/binsPerDex { // it rises all the way to the catalogue's cut
		return source.MinStellarMass, nil
	}
	return math.Round(binsPerDex*(fullest+1.0/binsPerDex+scatter)) / binsPerDex, nil
}
