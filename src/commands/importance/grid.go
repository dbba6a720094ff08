package importance

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"galaxynet/src/commands/job"
	"galaxynet/src/formats/table"
	"galaxynet/src/numerics/forest"
)

// Trial is one point of the grid.
type Trial struct {
	forest.Settings
	Error float64 `json:"validation_error"`
}

// grid is the values to try, rising.
type grid struct{ trees, splitFeatures, minSplits []int }

func newGrid(j *job.Job) (g grid, err error) {
	whole := func(key string, values []float64) (numbers []int) {
		for _, value := range values {
			if numbers = append(numbers, int(value)); value != math.Floor(value) {
				err = fmt.Errorf("the key %s holds %g, which is not a whole number", key, value)
			}
		}
		return slices.Compact(slices.Sorted(slices.Values(numbers)))
	}
	g = grid{whole("GridTrees", j.GridTrees), whole("GridFeatures", j.GridFeatures), whole("GridMinSplits", j.GridMinSplits)}
	return g, err
}

// search tries every point, and returns them from the best to the worst. A forest's first trees are
// a smaller forest, and its trees can be pruned to a larger minimum split, so few need be grown.
func (g grid) search(j *job.Job, e *examples) (trials []Trial) {
	defer j.Time("grid")()
	training := e.training[:min(len(e.training), j.GridHaloes)]
	validation := e.validation[:min(len(e.validation), max(len(training)/4, 1))]
	var queries []forest.Query
	for _, minSplit := range g.minSplits {
		queries = append(queries, forest.Query{Rows: validation, MinSplit: minSplit})
	}
	for i, count := range g.splitFeatures {
		g.splitFeatures[i] = min(count, len(e.names))
	}
	g.splitFeatures = slices.Compact(g.splitFeatures)
	j.Printf("Searching a grid of %d settings, on %d haloes", 2*len(g.trees)*len(g.splitFeatures)*len(queries), len(training))
	nursery, most, done := forest.NewTrainingSet(j.World, j.Pool, training, len(e.names)), slices.Max(g.trees), 0
	progress := j.Progress("tree", 0, 2*len(g.splitFeatures)*most)
	defer progress.Close()
	for _, bootstrap := range []bool{false, true} {
		for _, count := range g.splitFeatures {
			f := forest.New(forest.Settings{SplitFeatures: count, MinSplit: g.minSplits[0], Bootstrap: bootstrap}, e.all(), treeKey(j), queries...)
			for _, trees := range g.trees {
				nursery.Grow(f, trees, func(trees int) { progress.Done(done+trees, fmt.Sprintf("%d features per split", count)) })
				for query, minSplit := range g.minSplits {
					trials = append(trials, Trial{forest.Settings{Trees: trees, SplitFeatures: count, MinSplit: minSplit, Bootstrap: bootstrap}, f.Error(query)})
				}
			}
			done += most
		}
	}
	slices.SortStableFunc(trials, func(a, b Trial) int { return cmp.Compare(a.Error, b.Error) })
	return trials
}

// Describe puts settings into words.
func Describe(s forest.Settings) string {
	return fmt.Sprintf("%d trees, %d features per split, minimum split %d, %s", s.Trees, s.SplitFeatures, s.MinSplit,
		map[bool]string{true: "with a bootstrap", false: "no bootstrap"}[s.Bootstrap])
}

func gridTable(trials []Trial) ([]byte, error) {
	rows := [][]string{{"trees", "features_per_split", "min_split", "bootstrap", "validation_error"}}
	for _, t := range trials {
		rows = append(rows, []string{strconv.Itoa(t.Trees), strconv.Itoa(t.SplitFeatures), strconv.Itoa(t.MinSplit), strconv.FormatBool(t.Bootstrap), table.Number(t.Error)})
	}
	return table.CSV(rows)
}
