package ids

import (
	"math/rand/v2"
	"slices"
	"testing"

	"galaxynet/src/machine/mpi"
	"galaxynet/src/testkit"
)

func TestRepeatsAreFoundInAnyOrder(t *testing.T) {
	const n = 5 * idsPerGroup
	rising := make([]int64, n)
	for i := range rising {
		rising[i] = int64(i) << 33
	}
	shuffled := slices.Clone(rising)
	rand.New(rand.NewPCG(1, 2)).Shuffle(n, func(i, k int) { shuffled[i], shuffled[k] = shuffled[k], shuffled[i] })
	for name, c := range map[string]struct {
		blocks       [][]int64
		count, least int64
	}{
		"rising":             {[][]int64{rising[:7], nil, rising[7:]}, 0, 0},
		"shuffled":           {[][]int64{shuffled}, 0, 0},
		"where blocks meet":  {[][]int64{rising[:8], rising[7:]}, 1, rising[7]},
		"a part, long after": {[][]int64{shuffled, rising[100:200]}, 100, rising[100]},
	} {
		register := NewRegister(t.TempDir())
		for _, block := range c.blocks {
			testkit.Check(t, register.Add(block))
		}
		got := testkit.Must(register.Repeats(mpi.Self))
		register.Close()
		if got.Count != c.count || got.Of != n+c.count || c.count > 0 && got.Least != c.least {
			t.Errorf("%s: %+v", name, got)
		}
	}
}
