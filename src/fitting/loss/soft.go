package loss

import (
	"math"

	"galaxynet/kernels"
	obs "galaxynet/src/fitting/observations"
	"galaxynet/src/machine/mpi"
)

// softSamples follows wp as a neighbourTable does, but a galaxy counts with the chance that its
// observed mass lies in the sample.
type softSamples struct {
	neighbourTable
	part      *smoothPart
	steepness float64        // per dex, of the logistic curve that stands for the Gaussian error's
	members   [][]softMember // by sample, in the last evaluation
	sums      [][]int64      // by sample: neighbours in each ring, and then galaxies, in softUnit
}

type softMember struct {
	halo  int32
	slope float32 // of its weight, per dex of mass
}

// softUnit is the step of a galaxy's weight. Whole numbers add up to the same on any ranks.
const softUnit = 1.0 / (1 << 16)

const (
	logisticPerSigma = 1.7  // brings the logistic curve within 1% of the normal distribution's
	leastSigma       = 0.05 // dex; a sharper edge would leave too few galaxies with a slope
)

func newSoftSamples(part *smoothPart, anchor *pairCounter, sigma float64) *softSamples {
	return &softSamples{
		neighbourTable: neighbourTable{world: mpi.Self, haloes: part.Snapshot, massErrors: make([]float32, part.Haloes), anchor: anchor},
		part:           part, steepness: logisticPerSigma / max(sigma, leastSigma),
		members: make([][]softMember, len(anchor.samples)), sums: make([][]int64, len(anchor.samples)),
	}
}

func (s *softSamples) correlation(sample int, _ []int32) []float64 {
	rings, limits := s.anchor.bins[sample].Len(), s.anchor.samples[sample]
	sums, members := make([]int64, rings+1), s.members[sample][:0]
	ratio := math.Exp(s.steepness * min(limits.MassHigh-limits.MassLow, 10))
	for halo, row := range s.rows[sample] {
		if row < 0 {
			continue
		}
		logMass, weight := float64(*logMassOf(s.part.galaxies, halo)), 1.0
		if s.part.Weights != nil {
			weight = float64(s.part.Weights[halo])
		}
		odds := kernels.Exp(s.steepness * max(-10, min(limits.MassLow-logMass, 10)))
		aboveLow, aboveHigh := 1/(1+odds), 1/(1+odds*ratio)
		whole := int64(weight*(aboveLow-aboveHigh)/softUnit + 0.5)
		for ring, n := range s.counts[sample][int(row)*rings:][:rings] {
			sums[ring] += whole * int64(n)
		}
		sums[rings] += whole
		slope := weight * s.steepness * (aboveLow*(1-aboveLow) - aboveHigh*(1-aboveHigh))
		members = append(members, softMember{int32(halo), float32(slope)})
	}
	s.anchor.world.Sum(sums)
	s.sums[sample] = sums
	s.members[sample] = members
	return s.crossWp(sample, sums[:rings], sums[rings])
}

// addSlopes adds wp's share of the derivatives with respect to the masses. A galaxy that joins
// moves the mean number of neighbours towards its own.
func (s *softSamples) addSlopes(cells *Cells, ofCells []float64) {
	for sample, sums := range s.sums {
		rings := len(sums) - 1
		if sums == nil || sums[rings] == 0 {
			continue
		}
		bins, galaxies := s.anchor.bins[sample], float64(sums[rings])
		perNeighbour, mean := make([]float64, rings), 0.0
		for i := range cells.List {
			if cell := &cells.List[i]; cell.axis() == obs.ByRadius && cell.sample == sample {
				perShare := 2 * (bins.Wp(cell.bin, 1) - bins.Wp(cell.bin, 0))
				perNeighbour[cell.bin] = ofCells[i] * perShare / float64(s.anchor.trees[sample].Points) / (galaxies * softUnit)
				mean += perNeighbour[cell.bin] * float64(sums[cell.bin]) / galaxies
			}
		}
		for _, member := range s.members[sample] {
			ofWeight := -mean
			for ring, n := range s.counts[sample][int(s.rows[sample][member.halo])*rings:][:rings] {
				ofWeight += perNeighbour[ring] * float64(n)
			}
			*logMassOf(s.part.slopes, int(member.halo)) += float32(ofWeight) * member.slope
		}
	}
}
