package shard

import (
	"math"

	"galaxynet/kernels"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/machine/mpi"
)

// ProfileBins is the number of bins that ProfileBin returns.
const ProfileBins = 20 * network.ProfileBinsPerDex

// ProfileBin is the bin of a network.Profile that holds a log peak mass.
func ProfileBin(logMass float32) int {
	return max(0, min(int(logMass*network.ProfileBinsPerDex), ProfileBins-1))
}

// momentUnit is the step to which scaled features are cut. Whole numbers add up to the same on any ranks.
const momentUnit = 1.0 / (1 << 12)

// Moments sums a model's features and their squares by peak mass.
type Moments struct {
	model  *network.Model
	haloes [ProfileBins]int64
	// By feature. Neighbouring haloes take turns between two sums, so that neither waits for the other.
	sums [][2][ProfileBins][2]int64
}

// NewMoments returns empty sums.
func NewMoments(model *network.Model) *Moments {
	return &Moments{model: model, sums: make([][2][ProfileBins][2]int64, len(model.Features))}
}

// Add takes the log peak masses of some haloes, and their scaled features.
func (m *Moments) Add(peakMasses []float32, features Tiles) {
	var bins [kernels.TileSize]uint8
	for tile := range kernels.Tiles(len(peakMasses)) {
		masses := peakMasses[tile*kernels.TileSize:]
		masses = masses[:min(len(masses), kernels.TileSize)]
		for i, mass := range masses {
			bins[i] = uint8(ProfileBin(mass))
			m.haloes[bins[i]]++
		}
		rows := features.Tile(tile)
		for feature := range rows {
			sums, row := &m.sums[feature], &rows[feature]
			for i, bin := range bins[:len(masses)] {
				x, sum := int64(row[i]*(1/momentUnit)), &sums[i&1][bin]
				sum[0] += x
				sum[1] += x * x
			}
		}
	}
}

// Profile joins the sums of all ranks. Every rank calls it.
func (m *Moments) Profile(world mpi.Comm) (profile network.Profile) {
	var totals []int64 // by bin: the haloes, and then two sums for each feature
	for bin, haloes := range m.haloes {
		totals = append(totals, haloes)
		for feature := range m.sums {
			even, odd := m.sums[feature][0][bin], m.sums[feature][1][bin]
			totals = append(totals, even[0]+odd[0], even[1]+odd[1])
		}
	}
	world.Sum(totals)
	for bin := range ProfileBins {
		sums := totals[bin*(1+2*len(m.sums)):]
		if sums[0] == 0 {
			continue
		}
		described := network.ProfileBin{LogMass: float64(bin) / network.ProfileBinsPerDex, Haloes: sums[0]}
		for i, feature := range m.model.Features {
			input, _ := m.model.Input(feature.Name)
			mean, meanSquare := float64(sums[1+2*i])/float64(sums[0]), float64(sums[2+2*i])/float64(sums[0])
			centre, oneSigmaUp := input.Unscaled(mean*momentUnit), input.Unscaled((mean+math.Sqrt(max(0, meanSquare-mean*mean)))*momentUnit)
			described.Means = append(described.Means, float32(centre))
			described.Spreads = append(described.Spreads, float32(oneSigmaUp-centre))
		}
		profile = append(profile, described)
	}
	return profile
}
