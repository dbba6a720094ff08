package observations

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"galaxynet/src/formats/params"
)

// AddGlobalErrors widens each point's error in quadrature. An Amplitude's is relative, and the loss adds it to whole cells.
func (set Set) AddGlobalErrors(keys params.Loss) {
	for s := range Statistics {
		if s.Traits().Scale == Amplitude {
			continue
		}
		for _, b := range set[s] {
			_, sigma := s.Definition().globalError(&b, keys)
			for i := range b.Points {
				b.Points[i].Sigma = math.Hypot(b.Points[i].Sigma, sigma)
			}
		}
	}
}

// Outweighing lists the Global_Sigma keys that exceed the errors of most of their points. Call it before AddGlobalErrors.
func (set Set) Outweighing(keys params.Loss) (described []string) {
	exceeded, points := map[string]int{}, map[string]int{}
	for s := range Statistics {
		for _, b := range set[s] {
			key, sigma := s.Definition().globalError(&b, keys)
			setting := fmt.Sprintf("%s=%g", key, sigma)
			for _, p := range b.Points {
				added := sigma
				if s.Traits().Scale == Amplitude {
					added *= math.Abs(p.Value)
				}
				points[setting]++
				if added > p.Sigma {
					exceeded[setting]++
				}
			}
		}
	}
	for _, setting := range slices.Sorted(maps.Keys(points)) {
		if 2*exceeded[setting] > points[setting] {
			described = append(described, fmt.Sprintf("%s (%d of %d points)", setting, exceeded[setting], points[setting]))
		}
	}
	return described
}
