package observations

import (
	"fmt"
	"math"

	"galaxynet/src/formats/params"
)

// Two blocks conflict if their points are on average so many sigma apart. The published ones reach 2.3.
const mostSigmasApart = 2.5

// wpSystematics turns Global_Sigma_WP, which mostly stands for the variance of a box, into what separates two surveys, in dex.
const wpSystematics = 0.25

// SameSample reports whether two blocks of wp are of the same galaxies.
func (b *Block) SameSample(other *Block) bool {
	const rounding = 1e-9
	return max(math.Abs(b.MassLow-other.MassLow), math.Abs(b.MassHigh-other.MassHigh)) <= 0.02+rounding &&
		math.Abs(other.PiMax/b.PiMax-1) <= 0.01+rounding
}

// CheckAgreement refuses blocks that would be averaged, but disagree far beyond their errors.
func (set Set) CheckAgreement(files params.Observations, keys params.Loss) error {
	for s := range Statistics {
		if err := checkAgreement(s, set[s], keys); err != nil {
			return fmt.Errorf("%s: %w", *Paths(&files)[s], err)
		}
	}
	return nil
}

// checkAgreement refuses blocks that the loss would average, but which cannot be of the same galaxies.
// Surveys differ by more than the errors that they state, so the global error counts with at least its default.
func checkAgreement(s Statistic, blocks []Block, keys params.Loss) error {
	defaults := params.Defaults().Loss
	for i := range blocks {
		a := &blocks[i]
		key, given := s.Definition().globalError(a, keys)
		_, usual := s.Definition().globalError(a, defaults)
		systematic, leastShared := max(given, usual), 3
		if s.Traits().Scale == Amplitude {
			systematic, leastShared = wpSystematics*systematic, 1
		}
		for k := range blocks {
			b := &blocks[k]
			if i == k || s.Traits().Axis == ByRadius && !a.SameSample(b) {
				continue
			}
			shared, apart := compare(s, a, b, systematic)
			if shared >= min(leastShared, len(a.Points)) && apart > mostSigmasApart {
				return fmt.Errorf("the blocks at lines %d (%s) and %d (%s) would be averaged, but are %.1f sigma apart over %d points. "+
					"If they are of different galaxies, such as red and blue, give only blocks of all galaxies; "+
					"if not, check their units or raise %s",
					a.line, a.Source, b.line, b.Source, apart, shared, key)
			}
		}
	}
	return nil
}

// compare gives the number of a's points that lie among b's, and their mean distance from b in sigma.
func compare(s Statistic, a, b *Block, systematic float64) (shared int, apart float64) {
	for _, p := range a.Points {
		own, usable := p.inLogs(s)
		if other, found := b.interpolate(s, own); usable && found {
			shared++
			apart += math.Abs(own.value-other.value) / math.Sqrt(own.sigma*own.sigma+other.sigma*other.sigma+2*systematic*systematic)
		}
	}
	return shared, apart / float64(shared)
}

// logPoint is a point on axes along which a statistic is nearly straight.
type logPoint struct{ epoch, place, value, sigma float64 }

func (p Point) inLogs(s Statistic) (_ logPoint, usable bool) {
	epoch := math.Log1p(p.Redshift)
	switch s.Traits().Axis {
	case ByRadius:
		return logPoint{epoch, math.Log10(p.Radius), math.Log10(p.Value), p.Sigma / p.Value / math.Ln10}, p.Weight > 0 && p.Value > 0
	case WholeBox:
		return logPoint{0, epoch, p.Value, p.Sigma}, p.Weight > 0
	}
	return logPoint{epoch, p.LogMass, p.Value, p.Sigma}, p.Weight > 0
}

// interpolate finds the block's value at a point's place, from its nearest points on either side at that epoch.
func (b *Block) interpolate(s Statistic, at logPoint) (_ logPoint, found bool) {
	const sameEpoch, widestGap = 0.05, 0.6
	below, above := logPoint{place: math.Inf(-1)}, logPoint{place: math.Inf(1)}
	for _, point := range b.Points {
		p, usable := point.inLogs(s)
		if !usable || math.Abs(p.epoch-at.epoch) > sameEpoch {
			continue
		}
		if below.place < p.place && p.place <= at.place {
			below = p
		}
		if at.place <= p.place && p.place < above.place {
			above = p
		}
	}
	gap := above.place - below.place
	if gap == 0 {
		return below, true
	}
	share := (at.place - below.place) / gap
	return logPoint{value: below.value + share*(above.value-below.value), sigma: max(below.sigma, above.sigma)}, gap <= widestGap
}
