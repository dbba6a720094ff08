package verdict

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	obs "galaxynet/src/fitting/observations"
)

// offset is what cells miss by together. Each may be within its error while all are far off in one direction:
// wp's errors grow with its value, so that no clustering at all costs only 6 per cell.
type offset struct {
	statistic obs.Statistic
	size      float64 // model less observed: a fraction for fq, and otherwise in dex
	sigmas    float64 // how far beyond chance
}

// An offset counts from this many sigma. There are many redshifts and samples, so each of those needs more.
const wholeSigmas, partSigmas = 3, 4

func measureOffset(cells []Cell) offset {
	var pulls, weights, weighted float64
	var ratios []float64
	for _, c := range cells {
		miss := c.Model - c.Observed
		pulls += miss / c.Sigma
		weights += 1 / (c.Sigma * c.Sigma)
		weighted += miss / (c.Sigma * c.Sigma)
		if c.Statistic.Traits().Scale == obs.Amplitude && c.Observed > 0 {
			ratios = append(ratios, c.Model/c.Observed)
		}
	}
	if cells[0].Statistic.Traits().Scale != obs.Amplitude {
		return offset{cells[0].Statistic, weighted / weights, math.Abs(weighted) / math.Sqrt(weights)}
	}
	if ratios == nil {
		return offset{}
	}
	slices.Sort(ratios)
	median := stat.Quantile(0.5, stat.Empirical, ratios, nil)
	return offset{cells[0].Statistic, math.Log10(max(median, 0)), math.Abs(pulls) / math.Sqrt(float64(len(cells)))}
}

// grade is Yes for an offset that chance explains, or that is too small to matter.
func (o offset) grade(leastSigmas float64) Grade {
	if o.sigmas <= leastSigmas {
		return Yes
	}
	if o.statistic.Traits().Scale == obs.Fraction {
		return grade(math.Abs(o.size), 0.1, 0.3)
	}
	return grade(math.Abs(o.size), math.Log10(1.5), math.Log10(4))
}

func (o offset) String() string {
	direction := "high"
	if o.size < 0 {
		direction = "low"
	}
	switch o.statistic.Traits().Scale {
	case obs.Amplitude:
		return fmt.Sprintf("too %s, at a median %.2f of the observed value", direction, math.Pow(10, o.size))
	case obs.Fraction:
		return fmt.Sprintf("too %s by %.2f on average", direction, math.Abs(o.size))
	}
	return fmt.Sprintf("too %s by %.2f dex on average", direction, math.Abs(o.size))
}

// judgeOffsets takes the cells of one statistic as a whole, and then by redshift, or for wp by sample. It names the worst part.
func (v *Verdict) judgeOffsets(cells []Cell) {
	whole := measureOffset(cells)
	if g := whole.grade(wholeSigmas); g != Yes {
		v.add(g, fmt.Sprintf("The %v is %v.", whole.statistic, whole))
		return
	}
	var worst offset
	var worstPlace string
	parts := map[string][]Cell{}
	for _, c := range cells {
		parts[c.place()] = append(parts[c.place()], c)
	}
	for _, place := range slices.Sorted(maps.Keys(parts)) {
		part := measureOffset(parts[place])
		if part.grade(partSigmas) != Yes && part.sigmas > worst.sigmas {
			worst, worstPlace = part, place
		}
	}
	if worstPlace != "" {
		v.add(Partly, fmt.Sprintf("The %v %s is %v.", worst.statistic, worstPlace, worst))
	}
}

func (c Cell) place() string {
	if c.Statistic.Traits().Axis == obs.ByRadius {
		return fmt.Sprintf("around log stellar mass %.1f", c.LogMass)
	}
	return fmt.Sprintf("at z = %g", c.Redshift)
}
