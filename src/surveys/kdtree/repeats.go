package kdtree

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"galaxynet/src/numerics/random"
)

// CheckRepeats refuses the points of a file if more of them coincide than rounding explains. Of very many
// it looks at a sample, which is chosen by position and so keeps equal points together.
func CheckRepeats(path string, count int, at func(int) r3.Vec) error {
	const mostRepeated = 0.005
	var pair [2]int
	const enough = 1 << 15
	first := map[r3.Vec]int{}
	repeats := 0
	for i := range count {
		p := at(i)
		if random.Key(math.Float64bits(p.Y)).Uniform(int64(math.Float64bits(p.X)))*float64(count) > enough {
			continue
		}
		earlier, seen := first[p]
		if !seen {
			first[p] = i
			continue
		}
		repeats++
		if repeats == 1 {
			pair = [2]int{earlier, i}
		}
	}
	if share := float64(repeats) / float64(len(first)+repeats); share > mostRepeated {
		return fmt.Errorf("%s: %.3g%% of the rows repeat the position of an earlier one, as row %d does that of row %d (from 1): "+
			"list each object once, or insist with AllowRepeatedGalaxies=yes", path, 100*share, pair[1]+1, pair[0]+1)
	}
	return nil
}
