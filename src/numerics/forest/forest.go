// Package forest grows Breiman's random forests for two targets, with the rules of scikit-learn's
// RandomForestRegressor: every threshold is tried, and squared error decides.
//
// Without a bootstrap, and with all features at each split, the trees of a forest part the training
// rows alike. They differ only in which feature they take where several give the same parts, which
// is common in small nodes. Such twins are grown as one tree that notes each one's choice.
package forest

import (
	"math"
	"sync/atomic"
	"unsafe"

	"galaxynet/src/machine/mpi"
	"galaxynet/src/machine/threads"
	"galaxynet/src/numerics/random"
)

// Sizes.
const (
	MostFeatures = 10
	Targets      = 2
	MostRows     = 1 << (32 - weightBits)

	// workBytes limits the threads that grow trees at once, as each needs its own sorted lists.
	workBytes = 4 << 30
	// one is 1 in the whole numbers that sums over trees are kept in, so that their order does not matter.
	one = 1 << 40
)

// Row is one example. Labels lie within about [0, 1].
type Row struct {
	Features [MostFeatures]float32
	Labels   [Targets]float32
}

// Settings are a forest's hyperparameters.
type Settings struct {
	Trees         int  `json:"trees"`
	SplitFeatures int  `json:"features_per_split"` // drawn at each node; more than there are takes all
	MinSplit      int  `json:"min_split"`          // the fewest distinct rows in a node that is split
	Bootstrap     bool `json:"bootstrap"`
}

// Query asks for the predictions for some rows.
type Query struct {
	Rows []Row
	// MinSplit, if above the forest's, prunes its trees to what they would have been with that.
	MinSplit int
}

// Forest is what is kept of the trees: their answers to the queries, and what each feature did.
type Forest struct {
	Settings
	queries  []Query
	features []int
	key      random.Key
	total    tally
}

// tally is sums over trees.
type tally struct {
	decrease    []int64   // in impurity, by feature
	predictions [][]int64 // by query; then by row and target
}

func newTally(queries []Query) (t tally) {
	t.decrease = make([]int64, MostFeatures)
	for _, q := range queries {
		t.predictions = append(t.predictions, make([]int64, Targets*len(q.Rows)))
	}
	return t
}

func (t *tally) parts() [][]int64 { return append([][]int64{t.decrease}, t.predictions...) }

// New returns a forest on some of the features, with no tree yet.
func New(s Settings, features []int, key random.Key, queries ...Query) *Forest {
	s.Trees = 0
	return &Forest{Settings: s, queries: queries, features: features, key: key, total: newTally(queries)}
}

// TrainingSet holds the training rows, which every rank has, and grows forests on them.
type TrainingSet struct {
	world   mpi.Comm
	pool    *threads.Pool
	rows    int
	sorted  [MostFeatures][]entry
	growers []*grower
}

// NewTrainingSet sorts the rows by each of their first features. There must be a row.
func NewTrainingSet(world mpi.Comm, pool *threads.Pool, rows []Row, features int) *TrainingSet {
	perGrower := len(rows) * ((features+1)*int(unsafe.Sizeof(entry{})) + 2*int(unsafe.Sizeof(node{})))
	growers := max(1, min(pool.Size(), workBytes/perGrower))
	set := &TrainingSet{world: world, pool: pool, rows: len(rows), growers: make([]*grower, growers)}
	scratch := make([][]entry, pool.Size())
	pool.Run(features, func(thread, feature int) {
		set.sorted[feature], scratch[thread] = sortBy(rows, feature, scratch[thread])
	})
	return set
}

// Grow adds trees until the forest has so many. Ranks and threads share them, and the result does not
// depend on how. Every rank calls it. progress is told roughly how many trees there are so far.
func (set *TrainingSet) Grow(f *Forest, trees int, progress func(trees int)) {
	added := trees - f.Trees
	groups := added
	if !f.Bootstrap && f.SplitFeatures >= len(f.features) {
		groups = (added + mostTwins - 1) / mostTwins
	}
	// If there are more workers than groups, each tree is shared by stretches of its lists.
	workers := int(set.world.Total(int64(len(set.growers))))
	stretches := (workers + groups - 1) / groups
	first := func(group int) int { return f.Trees + group*added/groups }
	from, to := set.world.Share(int64(groups * stretches))
	var taken, done atomic.Int64
	tallies := make([]tally, max(1, min(len(set.growers), int(to-from))))
	set.pool.Run(len(tallies), func(thread, worker int) {
		tallies[worker] = newTally(f.queries)
		for task := int(from + taken.Add(1) - 1); task < int(to); task = int(from + taken.Add(1) - 1) {
			if set.growers[worker] == nil {
				set.growers[worker] = &grower{TrainingSet: set, goesRight: make([]uint8, set.rows)}
			}
			g := set.growers[worker]
			group := task / stretches
			g.forest = f
			g.decrease = tallies[worker].decrease
			g.twins = firstTwins(first(group+1) - first(group))
			g.grow(f.key.With(int64(first(group))), task%stretches, stretches)
			g.predict(&tallies[worker])
			if finished := done.Add(1); thread == 0 && finished < to-from {
				progress(f.Trees + int(int64(added)*finished/(to-from)))
			}
		}
	})
	for _, other := range tallies[1:] {
		tallies[0].add(&other)
	}
	for _, part := range tallies[0].parts() {
		set.world.Sum(part)
	}
	f.total.add(&tallies[0])
	f.Trees = trees
	progress(trees)
}

func (t *tally) add(other *tally) {
	sums := t.parts()
	for k, part := range other.parts() {
		for i, value := range part {
			sums[k][i] += value
		}
	}
}

// Importance is each feature's share of the decrease in impurity, over all trees. All are 0 if no
// tree has a split.
func (f *Forest) Importance() (shares [MostFeatures]float64) {
	var sum int64
	for _, decrease := range f.total.decrease {
		sum += decrease
	}
	for feature, decrease := range f.total.decrease {
		shares[feature] = float64(decrease) / float64(max(sum, 1))
	}
	return shares
}

// Prediction is the mean over trees, for a row of a query.
func (f *Forest) Prediction(query, row, target int) float64 {
	return float64(f.total.predictions[query][row*Targets+target]) / one / float64(f.Trees)
}

// Error is the root mean square over a query's rows and both targets.
func (f *Forest) Error(query int) float64 {
	rows := f.queries[query].Rows
	sum := 0.0
	for i := range rows {
		for target, label := range rows[i].Labels {
			miss := f.Prediction(query, i, target) - float64(label)
			sum += miss * miss
		}
	}
	return math.Sqrt(sum / float64(Targets*len(rows)))
}
