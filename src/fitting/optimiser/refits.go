package optimiser

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat"

	"galaxynet/src/fitting/loss"
	"galaxynet/src/numerics/random"
)

// memberSpread is the distance in dex between the starting model's galaxies and those from which a member starts.
const memberSpread = 0.1

// deal shares the cells out like cards: each run of so many neighbours goes to all folds, in a random order.
func deal(cells, folds int, seed int64) (foldOf []int) {
	for len(foldOf) < cells {
		foldOf = append(foldOf, random.NewKey(seed, random.Folds).Stream(int64(len(foldOf))).Perm(folds)...)
	}
	return foldOf[:cells]
}

// predict gives each cell its value in a fit that did not see it.
func (p *Plan) predict(strength float64) ([]float64, error) {
	predicted := make([]float64, len(p.problem.Cells.List))
	foldOf := deal(len(predicted), p.Folds(), p.problem.Seed)
	for fold := range p.Folds() {
		t := p.mainTask(strength)
		t.target = t.target.Without(func(cell int) bool { return foldOf[cell] == fold })
		o, err := p.outcomeOf(fmt.Sprintf("fold %d, ", fold+1), t)
		if err != nil {
			return nil, err
		}
		for cell := range predicted {
			if foldOf[cell] == fold {
				predicted[cell] = o.Values[cell]
			}
		}
	}
	return predicted, nil
}

// Trial is the cross-validation of one strength of the prior.
type Trial struct {
	Strength  float64    `json:"restraint"`
	HeldOut   loss.Score `json:"held_out_loss"`
	Predicted []float64  `json:"-"` // by cell
}

// crossValidate tries each strength, and returns the trials with the best first.
func (p *Plan) crossValidate() (trials []Trial, err error) {
	for _, strength := range p.problem.Keys.Restraint {
		predicted, err := p.predict(strength)
		if err != nil {
			return nil, err
		}
		trials = append(trials, Trial{strength, p.problem.Cells.Score(predicted), predicted})
	}
	slices.SortStableFunc(trials, func(a, b Trial) int { return cmp.Compare(a.HeldOut.Total(), b.HeldOut.Total()) })
	return trials, nil
}

// ensemble refits observations that are perturbed within their errors, each time from another start.
// It returns the members' parameters, and the standard deviation of each cell.
func (p *Plan) ensemble(strength float64) (members [][]float64, spread []float64, err error) {
	problem := p.problem
	if problem.Keys.Ensemble == 0 {
		return nil, nil, nil
	}
	byCell, probes := make([][]float64, len(problem.Cells.List)), p.optimiser.Probes()
	for member := range problem.Keys.Ensemble {
		key := random.NewKey(problem.Seed, random.Refit).With(int64(member))
		startAndOther := scatter(problem.Start, probes, 2, memberSpread, key.With(drawStart))
		o, err := p.outcomeOf(fmt.Sprintf("member %d, ", member+1), Task{
			target: problem.Cells.Target().Perturbed(key.With(drawObservations)),
			from:   startAndOther[1], strength: strength, perturbed: true, key: key,
		})
		if err != nil {
			return nil, nil, err
		}
		members = append(members, o.Best)
		for cell := range byCell {
			byCell[cell] = append(byCell[cell], o.Values[cell])
		}
	}
	for _, values := range byCell {
		spread = append(spread, stat.StdDev(values, nil))
	}
	return members, spread, nil
}
