package verdict

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"galaxynet/src/fitting/loss"
	obs "galaxynet/src/fitting/observations"
)

// perfect has 100 cells of the smf at five redshifts, 10 of the csfrd and 26 of wp, all without a miss.
func perfect() (cells []Cell) {
	for i := range 136 {
		c := Cell{Statistic: obs.SMF, Redshift: float64(i % 5), Observed: -2, Sigma: 0.2, Model: -2}
		if i >= 110 {
			c = Cell{Statistic: obs.WP, LogMass: float64(10 + i%2), Observed: 100, Sigma: 55, Model: 100}
		} else if i >= 100 {
			c.Statistic, c.Redshift = obs.CSFRD, float64(i-100)
		}
		cells = append(cells, c)
	}
	return cells
}

func TestEachStatisticIsJudgedOnItsOwn(t *testing.T) {
	for _, c := range []struct {
		statistic obs.Statistic
		miss      func(*Cell)
		want      Grade
		words     string
	}{
		{obs.WP, func(c *Cell) { c.Model = 17 }, No, "wp is too low, at a median 0.17"},
		{obs.WP, func(c *Cell) { c.Model = 55 }, Partly, "0.55"},
		{obs.WP, func(c *Cell) { c.Model = 80 }, Yes, ""},
		{obs.SMF, func(c *Cell) { c.Model += 0.2 }, Partly, "smf is too high by 0.20 dex"},
		{obs.SMF, func(c *Cell) { c.Model += 0.3 * math.Floor(c.Redshift/4) }, Partly, "smf at z = 4 is too high"},
		{obs.SMF, func(c *Cell) { c.Model = math.NaN() }, No, ""},
		{obs.WP, func(c *Cell) { c.Model = math.Inf(1) }, No, ""},
	} {
		cells := perfect()
		for i := range cells {
			if cells[i].Statistic == c.statistic {
				c.miss(&cells[i])
			}
		}
		if v := Judge(cells, nil, nil); v.Grade != c.want || !strings.Contains(v.String(), c.words) {
			t.Errorf("want %v with %q, got: %v", c.want, c.words, v)
		}
	}
}

func TestOneStatisticThatIsNotPredictedIsNoSuccess(t *testing.T) {
	v := Judge(perfect(), &loss.Score{obs.SMF: 100, obs.CSFRD: 90}, nil)
	if v.Grade != Partly || !strings.Contains(v.String(), "csfrd costs 9.0 per held-out cell") {
		t.Error(v)
	}
}

func TestHonestNoisePasses(t *testing.T) {
	random, failed := rand.New(rand.NewPCG(1, 2)), 0
	for range 200 {
		cells := perfect()
		for i := range cells {
			cells[i].Observed += 0.9 * cells[i].Sigma * random.NormFloat64()
		}
		if Judge(cells, nil, nil).Grade != Yes {
			failed++
		}
	}
	if failed > 4 {
		t.Errorf("%d of 200 right models fail", failed)
	}
}

func ExampleJudge() {
	cells := []Cell{{Statistic: obs.SMF, Observed: -2, Sigma: 0.1, Model: -2.1}}
	fmt.Println(Judge(cells, nil, []obs.Statistic{obs.SMF, obs.WP}).Grade)
	// Output: Partly
}
