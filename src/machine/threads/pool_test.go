package threads

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestEveryItemIsVisitedOnce(t *testing.T) {
	pools := []*Pool{NewPool(1), NewPool(2), NewPool(7)}
	rapid.Check(t, func(t *rapid.T) {
		pool := rapid.SampledFrom(pools).Draw(t, "pool")
		visits := make([]int, rapid.IntRange(0, 500).Draw(t, "items"))
		busy := make([]int, pool.Size()) // the race detector objects if two threads share a number
		pool.Ranges(len(visits), rapid.IntRange(1, 40).Draw(t, "size"), func(thread, from, to int) {
			busy[thread]++
			for i := from; i < to; i++ {
				visits[i]++
			}
		})
		if slices.ContainsFunc(visits, func(n int) bool { return n != 1 }) {
			t.Fatal(visits)
		}
	})
}
