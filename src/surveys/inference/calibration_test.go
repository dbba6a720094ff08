package inference

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
)

// judged is the fault of a standard normal posterior, when the truths have some mean and spread,
// and share a part of their variance within each of 20 groups.
func judged(seed uint64, mean, spread, shared float64) string {
	random := rand.New(rand.NewPCG(seed, 0))
	var check Check
	var groups []string
	for group := range 20 {
		common := random.NormFloat64() * math.Sqrt(shared)
		for member := range 20 {
			rank := distuv.UnitNormal.CDF(mean + spread*(common+random.NormFloat64()*math.Sqrt(1-shared)))
			check.Ranks = append(check.Ranks, rank)
			check.levels = append(check.levels, math.Abs(2*rank-1))
			groups = append(groups, strconv.Itoa(group))
			if shared == 0 {
				groups[len(groups)-1] += "." + strconv.Itoa(member)
			}
		}
	}
	check.judge(groups, false, true, 1)
	return check.Fault
}

func TestChecksFindFaultsAndSeldomCryWolf(t *testing.T) {
	for want, truths := range map[string][2]float64{"biased": {0.4, 1}, "too narrow": {0, 1.3}, "too wide": {0, 0.7}} {
		if got := judged(1, truths[0], truths[1], 0); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	for _, shared := range []float64{0, 0.7} {
		alarms := 0
		for seed := range uint64(300) {
			if judged(seed, 0, 1, shared) != "" {
				alarms++
			}
		}
		if alarms > 8 {
			t.Errorf("%d false alarms in 300, with a shared variance of %g", alarms, shared)
		}
	}
}
