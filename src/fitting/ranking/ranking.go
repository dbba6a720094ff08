// Package ranking finds with random forests which of the haloes' features tell most about their galaxies (section 2.4 of
// the paper). Its errors are root mean squares of both scaled targets, on the validation haloes.
package ranking

import (
	"cmp"
	"fmt"
	"slices"

	"galaxynet/src/numerics/forest"
)

// shuffledRows is the most validation haloes on which permutation importance is measured.
const shuffledRows = 50_000

// The queries of the first forest. Later forests have only the first.
const (
	ofValidation = iota
	ofUnshuffled
	ofShuffled // and one more for each feature after the first
)

// Progress is told how many trees have been grown so far, and in a few words what they are for.
type Progress func(trees int, status string)

// Ranking is what a forest on all features makes of them.
type Ranking struct {
	// Importance is each feature's share of the decrease in impurity, and Permutation its share of the
	// rises in squared error when one feature at a time is shuffled.
	Importance      map[string]float64
	Permutation     map[string]float64
	ValidationError float64

	examples *Examples
	set      *forest.TrainingSet
	settings forest.Settings
	progress Progress
	grown    int // trees
	full     *forest.Forest
}

// Rank grows that forest. Every rank calls it.
func Rank(e *Examples, settings forest.Settings, progress Progress) *Ranking {
	r := &Ranking{
		Importance: map[string]float64{}, Permutation: map[string]float64{},
		examples: e, set: forest.NewTrainingSet(e.world, e.pool, e.Training, len(e.Names)), settings: settings, progress: progress,
	}
	some := e.Validation[:min(len(e.Validation), shuffledRows)]
	queries := []forest.Query{ofValidation: {Rows: e.Validation}, ofUnshuffled: {Rows: some}}
	for feature := range e.Names {
		queries = append(queries, forest.Query{Rows: shuffled(some, feature)})
	}
	r.full = r.grow(e.allFeatures(), queries...)
	r.ValidationError = r.full.Error(ofValidation)

	before := r.full.Error(ofUnshuffled)
	var sum float64
	for feature, name := range e.Names {
		r.Importance[name] = r.full.Importance()[feature]
		after := r.full.Error(ofShuffled + feature)
		r.Permutation[name] = after*after - before*before
		sum += max(0, r.Permutation[name])
	}
	for name := range r.Permutation {
		r.Permutation[name] /= cmp.Or(sum, 1)
	}
	return r
}

func (r *Ranking) grow(features []int, queries ...forest.Query) *forest.Forest {
	f := forest.New(r.settings, features, r.examples.key, queries...)
	status := fmt.Sprintf("with %d of the features", len(features))
	r.set.Grow(f, r.settings.Trees, func(trees int) { r.progress(r.grown+trees, status) })
	r.grown += r.settings.Trees
	return f
}

// Removal is a forest's error with so many features, and the least important of them, which goes next.
type Removal struct {
	Features int     `json:"features"`
	Error    float64 `json:"validation_error"`
	Least    string  `json:"least_important"`
}

// Remove takes away the least important feature and grows a new forest, until none is left. Every rank calls it.
func (r *Ranking) Remove() (steps []Removal) {
	features := r.examples.allFeatures()
	f := r.full
	for {
		shares := f.Importance()
		least := slices.MinFunc(features, func(a, b int) int { return cmp.Compare(shares[a], shares[b]) })
		steps = append(steps, Removal{len(features), f.Error(ofValidation), r.examples.Names[least]})
		if len(features) == 1 {
			return steps
		}
		features = slices.DeleteFunc(features, func(feature int) bool { return feature == least })
		f = r.grow(features, forest.Query{Rows: r.examples.Validation})
	}
}
