// Package importance ranks the haloes' features with random forests (section 2.4 of the paper).
package importance

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"

	"galaxynet/src/commands/job"
	"galaxynet/src/formats/figure"
	"galaxynet/src/numerics/forest"
	"galaxynet/src/numerics/random"
)

// shuffledRows is the most validation haloes on which permutation importance is measured.
const shuffledRows = 50_000

// Results joins the summary. Errors are root mean squares of both scaled targets, on the validation haloes.
type Results struct {
	// Importance is each feature's share of the decrease in impurity, and Permutation its share of the
	// rises in squared error when one feature at a time is shuffled.
	Importance       map[string]float64 `json:"importance"`
	Permutation      map[string]float64 `json:"permutation_importance"`
	ValidationError  float64            `json:"validation_error"`
	Forest           forest.Settings    `json:"forest"`
	TrainingHaloes   int                `json:"training_haloes"`
	ValidationHaloes int                `json:"validation_haloes"`
	PublishedLabels  bool               `json:"labels_from_published_relations"`
	Removal          []Removal          `json:"removal,omitempty"`
	GridBest         *Trial             `json:"grid_best,omitempty"`
	GridHaloes       int                `json:"grid_haloes,omitempty"`
}

// Removal is a forest's error with so many features, and the least important of them, which goes next.
type Removal struct {
	Features int     `json:"features"`
	Error    float64 `json:"validation_error"`
	Least    string  `json:"least_important"`
}

// Ranked lists the features from the most to the least important.
func (r *Results) Ranked() (names []string) {
	for name := range r.Importance {
		names = append(names, name)
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(cmp.Compare(r.Importance[b], r.Importance[a]), cmp.Compare(a, b)) })
	return names
}

const (
	tableName, removalName, gridName = "importance.csv", "importance-removal.csv", "importance-grid.csv"
	trainingName, validationName     = "importance-training.npy", "importance-validation.npy"
)

func treeKey(j *job.Job) random.Key { return random.NewKey(j.Seed, random.Forest).With(-1e6) }

func (e *examples) all() (features []int) {
	for feature := range e.names {
		features = append(features, feature)
	}
	return features
}

// Run is the command importance.
func Run(j *job.Job) (*Results, error) {
	grid, err := newGrid(j)
	if err != nil {
		return nil, err
	}
	names := append(figure.Files(RankingFigure, RemovalFigure), tableName, removalName, gridName, trainingName, validationName)
	j.Supersede(names...)
	sources, err := j.OpenHaloes(j.FitRedshifts)
	if err == nil {
		err = j.Prepare(names...)
	}
	if err != nil {
		return nil, err
	}
	e, err := load(j, sources)
	if err != nil {
		return nil, err
	}
	r := &Results{
		Forest:         forest.Settings{Trees: j.ForestTrees, SplitFeatures: min(j.ForestFeatures, len(e.names)), MinSplit: j.ForestMinSplit, Bootstrap: j.ForestBootstrap},
		TrainingHaloes: len(e.training), ValidationHaloes: len(e.validation), PublishedLabels: e.published,
	}
	if j.ForestGrid != "skip" {
		trials := grid.search(j, e)
		if r.GridBest, r.GridHaloes = &trials[0], min(j.GridHaloes, len(e.training)); j.ForestGrid == "adopt" {
			r.Forest = r.GridBest.Settings
		}
		j.Printf("The best has %s: validation error %.2f%%", Describe(r.GridBest.Settings), 100*r.GridBest.Error)
		if err := j.Write(gridName, func() ([]byte, error) { return gridTable(trials) }); err != nil {
			return nil, err
		}
	}
	runtime.GC() // of what reading took, before the largest need
	r.rank(j, e)
	if j.ForestRows {
		if err := cmp.Or(j.Write(trainingName, e.npy(e.training)), j.Write(validationName, e.npy(e.validation))); err != nil {
			return nil, err
		}
	}
	return r, r.write(j)
}

// rank grows the forest on all features, and then on fewer and fewer.
func (r *Results) rank(j *job.Job, e *examples) {
	j.Printf("Growing %s, on %d haloes", Describe(r.Forest), len(e.training))
	stop, forests, done := j.Time("forest"), 1, 0
	if j.ForestRemoval {
		forests = len(e.names)
	}
	progress := j.Progress("tree", 0, forests*r.Forest.Trees)
	nursery, features := forest.NewTrainingSet(j.World, j.Pool, e.training, len(e.names)), e.all()
	grow := func(queries ...forest.Query) *forest.Forest {
		f := forest.New(r.Forest, features, treeKey(j), queries...)
		nursery.Grow(f, r.Forest.Trees, func(trees int) { progress.Done(done+trees, fmt.Sprintf("with %d of the features", len(features))) })
		done += r.Forest.Trees
		return f
	}

	some := e.validation[:min(len(e.validation), shuffledRows)]
	queries := []forest.Query{{Rows: e.validation}, {Rows: some}}
	for feature := range e.names {
		queries = append(queries, forest.Query{Rows: shuffled(some, feature)})
	}
	f := grow(queries...)
	r.ValidationError, r.Importance, r.Permutation = f.Error(0), map[string]float64{}, map[string]float64{}
	sum := 0.0
	for feature, name := range e.names {
		r.Importance[name] = f.Importance()[feature]
		r.Permutation[name] = f.Error(2+feature)*f.Error(2+feature) - f.Error(1)*f.Error(1)
		sum += max(0, r.Permutation[name])
	}
	for name := range r.Permutation {
		r.Permutation[name] /= cmp.Or(sum, 1)
	}
	stop()

	for j.ForestRemoval {
		shares := f.Importance()
		least := slices.MinFunc(features, func(a, b int) int { return cmp.Compare(shares[a], shares[b]) })
		r.Removal = append(r.Removal, Removal{len(features), f.Error(0), e.names[least]})
		if features = slices.DeleteFunc(features, func(feature int) bool { return feature == least }); len(features) == 0 {
			break
		}
		stop = j.Time("removal")
		f = grow(queries[0])
		stop()
	}
	progress.Close()
	j.Printf("Validation error %.2f%%\n%-18s%10s%13s", 100*r.ValidationError, "", "impurity", "permutation")
	for _, name := range r.Ranked() {
		j.Printf("%-18s%10.3f%13.3f", name, r.Importance[name], r.Permutation[name])
	}
}
