package ranking

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"galaxynet/src/formats/params"

	"galaxynet/src/numerics/forest"
)

// Trial is one point of the grid.
type Trial struct {
	forest.Settings
	Error float64 `json:"validation_error"`
}

// Grid is the settings to try. Each is tried with and without a bootstrap.
type Grid struct {
	trees, splitFeatures, minSplits []int // rising
	haloes                          int
}

var bootstraps = []bool{false, true}

// NewGrid reads the keys that begin with Grid.
func NewGrid(keys params.Forest) (g Grid, err error) {
	whole := func(key string, values []float64) (numbers []int) {
		for _, value := range values {
			if value != math.Floor(value) {
				err = fmt.Errorf("the key %s holds %g, which is not a whole number", key, value)
			}
			numbers = append(numbers, int(value))
		}
		return slices.Compact(slices.Sorted(slices.Values(numbers)))
	}
	g.trees = whole("GridTrees", keys.GridTrees)
	g.splitFeatures = whole("GridFeatures", keys.GridFeatures)
	g.minSplits = whole("GridMinSplits", keys.GridMinSplits)
	g.haloes = keys.GridHaloes
	return g, err
}

// Search is a grid, cut down to what some examples allow.
type Search struct {
	grid     Grid
	examples *Examples
}

// On plans a search on some examples.
func (g Grid) On(e *Examples) Search {
	g.haloes = min(g.haloes, len(e.Training))
	var counts []int
	for _, count := range g.splitFeatures {
		counts = append(counts, min(count, len(e.Names)))
	}
	g.splitFeatures = slices.Compact(counts)
	return Search{g, e}
}

// Haloes is the number that it trains on.
func (s Search) Haloes() int { return s.grid.haloes }

func (s Search) forests() int { return len(bootstraps) * len(s.grid.splitFeatures) }

// Points is the number of settings that it tries.
func (s Search) Points() int { return s.forests() * len(s.grid.trees) * len(s.grid.minSplits) }

// Trees is the number that it grows.
func (s Search) Trees() int { return s.forests() * slices.Max(s.grid.trees) }

// Run tries every point, and returns them from the best to the worst. A forest's first trees are a smaller forest,
// and its trees can be pruned to a larger minimum split, so few need be grown. Every rank calls it.
func (s Search) Run(progress Progress) (trials []Trial) {
	const trainingPerValidation = 4
	g, e := s.grid, s.examples
	validation := e.Validation[:min(len(e.Validation), max(g.haloes/trainingPerValidation, 1))]
	var queries []forest.Query
	for _, minSplit := range g.minSplits {
		queries = append(queries, forest.Query{Rows: validation, MinSplit: minSplit})
	}
	set := forest.NewTrainingSet(e.world, e.pool, e.Training[:g.haloes], len(e.Names))
	done := 0
	for _, bootstrap := range bootstraps {
		for _, count := range g.splitFeatures {
			unpruned := forest.Settings{SplitFeatures: count, MinSplit: g.minSplits[0], Bootstrap: bootstrap}
			f := forest.New(unpruned, e.allFeatures(), e.key, queries...)
			for _, trees := range g.trees {
				set.Grow(f, trees, func(trees int) { progress(done+trees, fmt.Sprintf("%d features per split", count)) })
				for query, minSplit := range g.minSplits {
					settings := forest.Settings{Trees: trees, SplitFeatures: count, MinSplit: minSplit, Bootstrap: bootstrap}
					trials = append(trials, Trial{settings, f.Error(query)})
				}
			}
			done += f.Trees
		}
	}
	slices.SortStableFunc(trials, func(a, b Trial) int { return cmp.Compare(a.Error, b.Error) })
	return trials
}
