package observations

import (
	"fmt"
	"testing"

	"galaxynet/src/testkit"
)

func TestEachPullBackMatchesFiniteDifferences(t *testing.T) {
	at := Moments{Galaxies: 120, Quenched: 40, SSFR: 3e-8, SFR: 500, Volume: 1e5}
	parts := func(m *Moments) []*float64 { return []*float64{&m.Galaxies, &m.Quenched, &m.SSFR, &m.SFR} }
	for s := range Statistics {
		if s.OnePoint() == nil {
			continue
		}
		var slopes Moments
		s.OnePoint().PullBack(&slopes, at, 1)
		for i, slope := range parts(&slopes) {
			const step = 1e-6
			moved := at
			*parts(&moved)[i] *= 1 + step
			change := s.OnePoint().Value(moved) - s.OnePoint().Value(at)
			testkit.Near(t, fmt.Sprint(s, " by moment ", i), *slope**parts(&at)[i], change/step, 1e-5)
		}
	}
}

func ExampleStatistic_OnePoint() {
	fmt.Println(FQ.Traits().Title, FQ.OnePoint().Value(Moments{Galaxies: 200, Quenched: 50}))
	// Output: Quenched fraction 0.25
}
