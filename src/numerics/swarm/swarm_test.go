package swarm

import (
	"math"
	"testing"

	"galaxynet/src/numerics/random"
	"galaxynet/src/testkit"
)

func TestSwarmFindsAMinimumPastInfiniteLosses(t *testing.T) {
	key := random.NewKey(1, random.Swarm)
	var positions [][]float64
	for i := range int64(50) {
		positions = append(positions, []float64{3 * key.Normal(2*i), 3 * key.Normal(2*i+1)})
	}
	s := New(positions, 60, key)
	for range 60 {
		var losses []float64
		for _, x := range s.Positions {
			loss := math.Pow(x[0]-1, 2) + 10*math.Pow(x[0]+x[1]+1, 2)
			if x[0] < -2 {
				loss = math.Inf(1)
			}
			losses = append(losses, loss)
		}
		s.Record(losses)
		s.Move()
	}
	best, _ := s.Best()
	testkit.Near(t, "x", best[0], 1, 1e-3)
	testkit.Near(t, "y", best[1], -2, 1e-3)
}
