package cluster

import (
	"math"
	"slices"

	"galaxynet/src/commands/job"
	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/haloes/schema"
)

// completeFrom estimates the log stellar mass above which a snapshot that does not state it has all its galaxies.
// A mass function rises towards lower masses until the box lacks the haloes, so this lies above its fullest bin.
func completeFrom(j *job.Job, source *catalogue.Snapshot) (float64, error) {
	const binsPerDex, heaviest = 10, 16
	const scatter = 0.2 // dex in stellar mass at a fixed halo mass, by which the missing haloes' galaxies reach higher
	defer j.Time("read")()
	counts := make([]int64, binsPerDex*heaviest)
	err := source.Read(j.World, schema.StellarMass.Set(), func(block *schema.Block) error {
		for _, mass := range block.Values[schema.StellarMass][:block.Rows] {
			if 0 < mass && mass < heaviest {
				counts[int(float64(mass)*binsPerDex)]++
			}
		}
		return nil
	})
	if err = j.World.Agree(err); err != nil {
		return 0, err
	}
	j.World.Sum(counts)
	fullest := float64(slices.Index(counts, slices.Max(counts))) / binsPerDex
	if fullest < source.MinStellarMass+1.0/binsPerDex { // it rises all the way to the catalogue's cut
		return source.MinStellarMass, nil
	}
	return math.Round(binsPerDex*(fullest+1.0/binsPerDex+scatter)) / binsPerDex, nil
}
