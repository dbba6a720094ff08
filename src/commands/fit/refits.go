package fit

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"galaxynet/src/commands/job"
	"galaxynet/src/fitting/loss"
	"galaxynet/src/numerics/random"
)

const (
	usualFolds   = 5
	memberSpread = 0.1 // dex between the starting model's galaxies and those from which a member starts
)

// plan runs a fit's tasks in turn. Those that a checkpoint has finished are not run again.
type plan struct {
	*fitter
	run      *job.Resumable[state]
	progress *job.Progress
	next     int
}

func (f *fitter) newPlan(run *job.Resumable[state]) *plan {
	tasks, s := 1+f.CrossValidation*len(f.Restraint)+f.Ensemble, run.State
	if tasks > 1 {
		f.Printf("%d fits of %d steps: %d for cross-validation, the fit itself, and %d for the ensemble", tasks, f.steps(), tasks-1-f.Ensemble, f.Ensemble)
	}
	return &plan{fitter: f, run: run, progress: f.Progress("step", s.stepsDone(f.steps()), tasks*f.steps())}
}

func (p *plan) outcomeOf(name string, t task) (Outcome, error) {
	s := p.run.State
	if p.next == len(s.Finished) {
		o, err := p.do(t, s, func(step int, status string) error {
			p.progress.Done(p.next*p.steps()+step, name+status)
			return p.run.Reached()
		})
		if err != nil {
			return o, err
		}
		s.Finished = append(s.Finished, o)
	}
	p.next++
	return s.Finished[p.next-1], nil
}

func (p *plan) mainTask(restraint float64) task {
	return task{target: p.exact.Cells, from: p.start.Parameters, restraint: restraint, key: random.NewKey(p.Seed, random.Swarm)}
}

// folds deals the cells out like cards: each run of so many neighbours goes to all folds, in a random order.
func folds(cells, count int, seed int64) (folds []int) {
	for len(folds) < cells {
		folds = append(folds, random.NewKey(seed, random.Folds).Stream(int64(len(folds))).Perm(count)...)
	}
	return folds[:cells]
}

// predict gives each cell its value in a fit that did not see it.
func (p *plan) predict(restraint float64) ([]float64, error) {
	predicted := make([]float64, len(p.exact.Cells.List))
	foldOf := folds(len(predicted), p.CrossValidation, p.Seed)
	for fold := range p.CrossValidation {
		t := p.mainTask(restraint)
		t.target = t.target.Altered(func(i int, cell *loss.Cell) {
			if foldOf[i] == fold {
				cell.Sigma = math.Inf(1)
			}
		})
		o, err := p.outcomeOf(fmt.Sprintf("fold %d, ", fold+1), t)
		if err != nil {
			return nil, err
		}
		for i, value := range o.Values[:len(p.exact.Cells.List)] {
			if foldOf[i] == fold {
				predicted[i] = value
			}
		}
	}
	return predicted, nil
}

// Trial is the cross-validation of one strength of the restraint.
type Trial struct {
	Restraint float64    `json:"restraint"`
	HeldOut   loss.Score `json:"held_out_loss"`
	predicted []float64
}

// crossValidate tries each strength, and returns the trials with the best first.
func (p *plan) crossValidate() (trials []Trial, err error) {
	for _, restraint := range p.Restraint {
		predicted, err := p.predict(restraint)
		if err != nil {
			return nil, err
		}
		trials = append(trials, Trial{restraint, p.exact.Cells.Score(predicted), predicted})
	}
	slices.SortStableFunc(trials, func(a, b Trial) int { return cmp.Compare(a.HeldOut.Total(), b.HeldOut.Total()) })
	return trials, nil
}

// ensemble refits observations that are perturbed within their errors, each time from another start.
// It returns the members' parameters, and the standard deviation of each cell.
func (p *plan) ensemble(restraint float64) (members [][]float64, spread []float64, err error) {
	byCell := make([][]float64, len(p.exact.Cells.List))
	for member := range p.Ensemble {
		key := random.NewKey(p.Seed, random.Refit).With(int64(member))
		o, err := p.outcomeOf(fmt.Sprintf("member %d, ", member+1), task{
			target: p.exact.Cells.Altered(func(i int, cell *loss.Cell) { cell.Observed += cell.Sigma * key.With(4).Normal(int64(i)) }),
			from:   scatter(p.start, p.probes, 2, memberSpread, key.With(5))[1], restraint: restraint, perturbed: true, key: key,
		})
		if err != nil {
			return nil, nil, err
		}
		members = append(members, o.Best)
		for i, value := range o.Values[:len(p.exact.Cells.List)] {
			byCell[i] = append(byCell[i], value)
		}
	}
	for _, values := range byCell {
		spread = append(spread, stat.StdDev(values, nil))
	}
	return members, spread, nil
}
