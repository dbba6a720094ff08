// Package importance is the command that ranks the haloes' features with random forests.
package importance

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"

	"galaxynet/src/commands/job/plots"
	"galaxynet/src/fitting/ranking"

	"galaxynet/src/commands/job"
	"galaxynet/src/formats/figure"
	"galaxynet/src/numerics/forest"
)

// Results joins the summary. Errors are root mean squares of both scaled targets, on the validation haloes.
type Results struct {
	// Importance and Permutation are as in ranking.Ranking.
	Importance       map[string]float64 `json:"importance"`
	Permutation      map[string]float64 `json:"permutation_importance"`
	ValidationError  float64            `json:"validation_error"`
	Forest           forest.Settings    `json:"forest"`
	TrainingHaloes   int                `json:"training_haloes"`
	ValidationHaloes int                `json:"validation_haloes"`
	PublishedLabels  bool               `json:"labels_from_published_relations"`
	Removal          []ranking.Removal  `json:"removal,omitempty"`
	GridBest         *ranking.Trial     `json:"grid_best,omitempty"`
	GridHaloes       int                `json:"grid_haloes,omitempty"`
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
	tableName      = "importance.csv"
	removalName    = "importance-removal.csv"
	gridName       = "importance-grid.csv"
	trainingName   = "importance-training.npy"
	validationName = "importance-validation.npy"
)

// Run is the command importance.
func Run(j *job.Job) (*Results, error) {
	grid, err := ranking.NewGrid(j.Forest)
	if err != nil {
		return nil, err
	}
	names := append(figure.Files(RankingFigure, RemovalFigure), tableName, removalName, gridName, trainingName, validationName)
	j.Supersede(names...)
	sources, err := j.OpenHaloes(j.FitRedshifts)
	if err != nil {
		return nil, err
	}
	if err := j.Prepare(names...); err != nil {
		return nil, err
	}
	wanted, err := needs(j, sources)
	if err != nil {
		return nil, err
	}
	e, err := load(j, sources, wanted)
	if err != nil {
		return nil, err
	}
	r := &Results{TrainingHaloes: len(e.Training), ValidationHaloes: len(e.Validation), PublishedLabels: wanted.Published}
	r.Forest = forest.Settings{
		Trees: j.ForestTrees, SplitFeatures: min(j.ForestFeatures, len(e.Names)), MinSplit: j.ForestMinSplit, Bootstrap: j.ForestBootstrap,
	}
	if j.ForestGrid != "skip" {
		if err := r.search(j, grid.On(e)); err != nil {
			return nil, err
		}
	}
	if j.ForestGrid == "adopt" {
		r.Forest = r.GridBest.Settings
	}
	runtime.GC() // frees what reading took, before the forests take the most
	r.rank(j, e)
	if j.ForestRows {
		if err := writeExamples(j, e); err != nil {
			return nil, err
		}
	}
	if err := r.writeTables(j); err != nil {
		return nil, err
	}
	_, err = plots.Write(j, r.figures()...)
	return r, err
}

func (r *Results) search(j *job.Job, search ranking.Search) error {
	defer j.Time("grid")()
	j.Printf("Searching a grid of %d settings, on %d haloes", search.Points(), search.Haloes())
	progress := j.Progress("tree", 0, search.Trees())
	trials := search.Run(progress.Done)
	progress.Close()
	r.GridBest = &trials[0]
	r.GridHaloes = search.Haloes()
	j.Printf("The best has %s: validation error %.2f%%", Describe(r.GridBest.Settings), 100*r.GridBest.Error)
	return j.WriteTable(gridName, gridTable(trials))
}

// rank grows the forest on all features, and then on fewer and fewer.
func (r *Results) rank(j *job.Job, e *ranking.Examples) {
	j.Printf("Growing %s, on %d haloes", Describe(r.Forest), len(e.Training))
	forests := 1
	if j.ForestRemoval {
		forests = len(e.Names)
	}
	progress := j.Progress("tree", 0, forests*r.Forest.Trees)
	stop := j.Time("forest")
	ranked := ranking.Rank(e, r.Forest, progress.Done)
	stop()
	r.Importance, r.Permutation = ranked.Importance, ranked.Permutation
	r.ValidationError = ranked.ValidationError
	if j.ForestRemoval {
		stop := j.Time("removal")
		r.Removal = ranked.Remove()
		stop()
	}
	progress.Close()
	j.Printf("Validation error %.2f%%\n%-18s%10s%13s", 100*r.ValidationError, "", "impurity", "permutation")
	for _, name := range r.Ranked() {
		j.Printf("%-18s%10.3f%13.3f", name, r.Importance[name], r.Permutation[name])
	}
}

// Describe puts settings into words.
func Describe(s forest.Settings) string {
	return fmt.Sprintf("%d trees, %d features per split, minimum split %d, %s", s.Trees, s.SplitFeatures, s.MinSplit,
		map[bool]string{true: "with a bootstrap", false: "no bootstrap"}[s.Bootstrap])
}
