package network

import (
	"math"
	"slices"
)

// ProfileBinsPerDex sets the width of a Profile's bins.
const ProfileBinsPerDex = 4

// Profile describes one snapshot's haloes by rising peak mass. Empty bins are left out.
type Profile []ProfileBin

// ProfileBin holds the mean and the standard deviation of each of a model's features, or of its log if the model takes that.
type ProfileBin struct {
	LogMass float64   `json:"from_log_mass"`
	Haloes  int64     `json:"haloes"`
	Means   []float32 `json:"means"`
	Spreads []float32 `json:"spreads"`
}

func (p Profile) at(logMass float64) (_ ProfileBin, found bool) {
	i := slices.IndexFunc(p, func(b ProfileBin) bool { return b.LogMass == logMass })
	if i < 0 {
		return ProfileBin{}, false
	}
	return p[i], true
}

// Difference is a bin of peak mass in which some haloes are unlike those that a model learnt from.
type Difference struct {
	LogMass float64
	// Feature is "" if only their number differs. The values are then per Mpc^3.
	Feature       string
	Given, Learnt float64 // typical linear values
}

// UpTo is the log peak mass at which the bin ends.
func (d Difference) UpTo() float64 { return d.LogMass + 1.0/ProfileBinsPerDex }

const (
	chanceSigmas = 4.5 // beyond which a difference is no chance, even among hundreds
	leastJudged  = 10  // haloes in a bin, in both boxes

	// A feature's mean may be off by this share of its spread, plus a little for features that hardly vary.
	spreadShare, logRoom, linearRoom = 0.5, 0.05, 0.02
	abundanceRoom                    = 0.1 // dex
)

// Differences compares the haloes of a box with those at the snapshots around its redshift, from light to heavy. A bin
// differs if it lies on the same side of all of those. Where too few can be compared, the next heavier bin decides.
func (m *Model) Differences(z, boxSize float64, given Profile) (differences []Difference) {
	if m.TrainedOn == nil {
		return nil
	}
	around := m.TrainedOn.Around(z)
	var last Difference
	differs := false
	for _, bin := range slices.Backward(given) {
		var learnt []ProfileBin
		for _, s := range around {
			if own, found := s.Profile.at(bin.LogMass); found && own.Haloes >= leastJudged {
				learnt = append(learnt, own)
			}
		}
		if len(learnt) > 0 && len(learnt) == len(around) && bin.Haloes >= leastJudged {
			last, differs = m.compareBin(bin, learnt, boxSize)
		}
		if differs {
			last.LogMass = bin.LogMass
			differences = append(differences, last)
		}
	}
	slices.Reverse(differences)
	return differences
}

func (m *Model) compareBin(given ProfileBin, learnt []ProfileBin, boxSize float64) (_ Difference, differs bool) {
	// offSameWay takes the difference from one learnt bin, and the room that it has.
	offSameWay := func(measure func(ProfileBin) (difference, room float64)) bool {
		var side float64
		for _, bin := range learnt {
			difference, room := measure(bin)
			if math.Abs(difference) > room {
				side += math.Copysign(1, difference)
			}
		}
		return math.Abs(side) == float64(len(learnt))
	}
	chance := func(bin ProfileBin) float64 {
		return chanceSigmas * math.Sqrt(1/float64(bin.Haloes)+1/float64(given.Haloes))
	}

	for i, feature := range m.Features {
		room, linear := linearRoom, func(x float32) float64 { return float64(x) }
		if feature.Log {
			room, linear = logRoom, func(x float32) float64 { return math.Pow(10, float64(x)) }
		}
		if feature.Name != scaleName && offSameWay(func(bin ProfileBin) (float64, float64) {
			spread := float64(max(bin.Spreads[i], given.Spreads[i]))
			return float64(given.Means[i] - bin.Means[i]), max(spreadShare*float64(bin.Spreads[i])+room, chance(bin)*spread)
		}) {
			return Difference{Feature: feature.Name, Given: linear(given.Means[i]), Learnt: linear(learnt[0].Means[i])}, true
		}
	}
	density := float64(given.Haloes) / math.Pow(boxSize, 3)
	learntDensity := func(bin ProfileBin) float64 { return float64(bin.Haloes) / math.Pow(m.TrainedOn.BoxSize, 3) }
	return Difference{Given: density, Learnt: learntDensity(learnt[0])}, offSameWay(func(bin ProfileBin) (float64, float64) {
		return math.Log10(density / learntDensity(bin)), max(abundanceRoom, chance(bin)/math.Ln10)
	})
}
