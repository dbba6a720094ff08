package forest

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"galaxynet/src/machine/mpi"
	"galaxynet/src/machine/threads"
	"galaxynet/src/testkit"
)

var alone = threads.NewPool(1)

func grown(pool *threads.Pool, rows []Row, features int, s Settings, queries ...Query) *Forest {
	f := New(s, []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}[:features], 1, queries...)
	NewTrainingSet(mpi.Self, pool, rows, features).Grow(f, s.Trees, func(int) {})
	return f
}

// noisy has labels that follow features 0 and 1. Feature 2 has few values, and 3 is constant.
func noisy(seed uint64, n int) (rows []Row) {
	random := rand.New(rand.NewPCG(seed, 0))
	for range n {
		x, y := 2*random.Float32()-1, random.Float32()
		rows = append(rows, Row{
			[MostFeatures]float32{x, y, float32(random.IntN(3)), 0.5, random.Float32()},
			[Targets]float32{x*x + random.Float32()/10, y/2 + random.Float32()/10},
		})
	}
	return rows
}

func meanAndImpurity(rows []Row) (mean [Targets]float64, impurity float64) {
	for target := range Targets {
		for _, r := range rows {
			mean[target] += float64(r.Labels[target]) / float64(len(rows))
		}
		for _, r := range rows {
			impurity += math.Pow(float64(r.Labels[target])-mean[target], 2)
		}
	}
	return mean, impurity
}

// expected is the mean prediction of infinitely many trees, by trying every threshold at every node,
// and averaging over the ties.
func expected(rows []Row, minSplit int, probe Row) [Targets]float64 {
	mean, least := meanAndImpurity(rows)
	var ties [][]Row // the probe's side of each
	for feature := range 5 {
		sorted := slices.Clone(rows)
		slices.SortFunc(sorted, func(a, b Row) int { return cmp.Compare(a.Features[feature], b.Features[feature]) })
		for i := 1; i < len(rows) && len(rows) >= minSplit; i++ {
			below, above := sorted[i-1].Features[feature], sorted[i].Features[feature]
			side := sorted[:i]
			if probe.Features[feature] > (below+above)/2 {
				side = sorted[i:]
			}
			_, left := meanAndImpurity(sorted[:i])
			_, right := meanAndImpurity(sorted[i:])
			if below < above && left+right < least-1e-13 {
				least = left + right
				ties = [][]Row{side}
			} else if below < above && left+right < least+1e-13 {
				ties = append(ties, side)
			}
		}
	}
	if ties != nil {
		mean = [Targets]float64{}
	}
	for _, side := range ties {
		for target, value := range expected(side, minSplit, probe) {
			mean[target] += value / float64(len(ties))
		}
	}
	return mean
}

func TestPredictionsAreThoseOfBruteForce(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		seed := rapid.Uint64().Draw(rt, "seed")
		minSplit := rapid.IntRange(2, 8).Draw(rt, "minimum split")
		rows := noisy(seed, rapid.IntRange(1, 40).Draw(rt, "rows"))
		f := grown(alone, rows, 5, Settings{4000, 5, 2, false}, Query{rows[:1], minSplit}, Query{noisy(seed+1, 1), minSplit})
		// All twins agree on a training row. On a new one they are a sample of the ties.
		for query, tolerance := range []float64{1e-6, 0.04} {
			for target, want := range expected(rows, minSplit, f.queries[query].Rows[0]) {
				if got := f.Prediction(query, 0, target); !(math.Abs(got-want) < tolerance) {
					rt.Fatalf("query %d: got %g, want %g", query, got, want)
				}
			}
		}
	})
}

func TestImportanceIsTheShareOfVariance(t *testing.T) {
	// Steps of 0.2 and 0.4 have variances of 1 to 4. Feature 2 mirrors feature 1, so they share the larger.
	var rows []Row
	for i := range 400 {
		a, b := float32(i%2), float32(i/2%2)
		rows = append(rows, Row{[MostFeatures]float32{a, b, -b, float32(i / 4)}, [Targets]float32{0.2 * a, 0.4 * b}})
	}
	for _, bootstrap := range []bool{false, true} {
		f := grown(alone, rows, 4, Settings{1000, 4, 2, bootstrap}, Query{Rows: rows})
		shares := f.Importance()
		for feature, want := range []float64{0.2, 0.4, 0.4, 0} {
			testkit.Near(t, "importance", shares[feature], want, 0.04)
		}
		testkit.Near(t, "error", f.Error(0), 0, 1e-6)
	}
}

func TestABootstrapLeavesOutOneRowInE(t *testing.T) {
	// The labels are noise, so a full tree knows the rows that it drew, and gives others a stranger's label.
	rows := noisy(1, 4000)
	for i := range rows {
		rows[i].Labels = [Targets]float32{rows[i].Features[4], 0}
		rows[i].Features[4] = 0
	}
	f := grown(alone, rows, 2, Settings{1, 2, 2, true}, Query{Rows: rows})
	testkit.Near(t, "squared error", 2*math.Pow(f.Error(0), 2), 2.0/12/math.E, 0.006)
}

func TestThreadsAndStagesDoNotMatter(t *testing.T) {
	rows := noisy(1, 500)
	query := Query{Rows: noisy(2, 100)}
	pool := threads.NewPool(3)
	for _, s := range []Settings{{200, 5, 4, false}, {96, 5, 4, false}, {9, 2, 4, false}, {2, 5, 4, true}} {
		want, got := grown(alone, rows, 5, s, query), grown(pool, rows, 5, s, query)
		if got.Importance() != want.Importance() || got.Error(0) != want.Error(0) || !(want.Error(0) < 0.09) {
			t.Errorf("%+v: errors %g and %g", s, got.Error(0), want.Error(0))
		}
	}
	s := Settings{4, 2, 4, true}
	staged := grown(alone, rows, 5, s, query)
	s.Trees = 9
	NewTrainingSet(mpi.Self, pool, rows, 5).Grow(staged, s.Trees, func(int) {})
	testkit.Near(t, "error of a forest that grew in two stages", staged.Error(0), grown(alone, rows, 5, s, query).Error(0), 0)
}
