package correlation

import (
	"slices"
	"testing"

	"galaxynet/src/clustering/pairs"
)

func TestASampleGivesEachPopulationInEitherSpace(t *testing.T) {
	var s Sample
	s.Add(pairs.Point{1, 2, 3}, pairs.Point{1, 2, 11}, false)
	s.Add(pairs.Point{4, 5, 6}, pairs.Point{4, 5, 20}, true)
	for _, c := range []struct {
		population    population
		redshiftSpace bool
		want          []pairs.Point
	}{
		{all, false, []pairs.Point{{1, 2, 3}, {4, 5, 6}}},
		{active, true, []pairs.Point{{1, 2, 10}}},
		{passive, true, []pairs.Point{{4, 5, 20}}},
	} {
		if got := s.points(c.population, c.redshiftSpace); !slices.Equal(got, c.want) {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
