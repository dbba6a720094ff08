package fit

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"math"

	"galaxynet/src/commands/job"
	"galaxynet/src/commands/job/checkpoint"
	"galaxynet/src/commands/train"
	"galaxynet/src/fitting/loss"
	"galaxynet/src/fitting/shard"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/numerics/adam"
)

// Results joins the summary of fit. Both losses are exact.
type Results struct {
	ScoreResults
	Verdict         string         `json:"verdict"`
	StartLoss       loss.Score     `json:"start_loss"`
	Evaluations     int            `json:"evaluations"`
	ResumedFromStep int            `json:"resumed_from_step"`
	HeldOut         *loss.Score    `json:"held_out_loss,omitempty"`
	Trials          []Trial        `json:"cross_validation,omitempty"`
	Training        *train.Results `json:"training,omitempty"`
}

// state is what a checkpoint of fit holds.
type state struct {
	Training adam.State
	Finished []Outcome
	// The task in hand, by Optimiser.
	Search  searchState
	Descent descentState
}

func (s *state) stepsDone(perTask int) int {
	return len(s.Finished)*perTask + len(s.Search.History) + len(s.Descent.History)
}

// settings describes a fit from a starting model, or from training if that is nil.
func settings(j *job.Job, p *problem, start *network.Model) checkpoint.Settings {
	all, cells := j.Changed("Scatter", "Loss", "Optimisation"), p.exact.Cells
	if delete(all, "Optimiser"); j.Optimiser != "swarm" { // stored checkpoints of a swarm name none
		all["Optimiser"] = j.Optimiser
	}
	all["the haloes"] = shard.Digest(j.World, p.snapshots)
	all["the observations"] = fmt.Sprintf("%x", sha256.Sum256(cells.Description()))
	if start == nil {
		maps.Copy(all, j.Changed("Training"))
	} else {
		all["ModelFile"] = fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, start.Features, start.Targets, start.Shape, start.Parameters)))
	}
	return all
}

func checkKeys(j *job.Job) error {
	if len(j.Restraint) > 1 {
		j.CrossValidation = cmp.Or(j.CrossValidation, usualFolds)
	}
	switch {
	case j.CrossValidation == 1:
		return errors.New("the key CrossValidation is 1, which would hold out every cell: give 2 or more folds, or 0")
	case len(j.Restraint) > 1 && j.Optimiser == "swarm":
		return errors.New("the key Restraint lists several strengths, but the swarm has no restraint")
	}
	return nil
}

// Run is the command fit.
func Run(j *job.Job) (*Results, error) {
	if err := checkKeys(j); err != nil {
		return nil, err
	}
	model, sources, err := open(j)
	if err != nil {
		return nil, err
	}
	needs, outputs := shard.Needs{Model: model, Sampling: true}, outputNames(j)
	if model == nil {
		if needs, err = train.Start(j, sources); err != nil {
			return nil, err
		}
		outputs = append(outputs, train.Outputs...)
	}
	if stored := len(needs.Model.Parameters) * (1 + j.Ensemble); stored > network.MostStored {
		return nil, fmt.Errorf("with Ensemble %d the model would hold %d parameters, but a model's file takes at most %d", j.Ensemble, stored, network.MostStored)
	}
	p, err := setUp(j, sources, needs, j.Optimiser == "gradient", outputs...)
	if err != nil {
		return nil, err
	}
	run, err := job.Resume[state](j, func() checkpoint.Settings { return settings(j, p, model) })
	if err != nil {
		return nil, err
	}
	results := new(Results)
	if needs.Labels {
		if results.Training, err = train.Train(j, needs, p.snapshots, &run.State.Training, run.Reached); err != nil {
			return nil, err
		}
	}
	return results, newFitter(j, p, needs.Model).fit(run, results, needs.Model)
}

// fit runs all tasks, and writes what they give.
func (f *fitter) fit(run *job.Resumable[state], results *Results, given *network.Model) error {
	stop := f.Time("prepare")
	cells, before := f.exact.Cells, f.exact.Model(given.Pack())
	stop()
	if results.StartLoss = cells.Score(before); math.IsInf(results.StartLoss.Total(), 0) {
		return fmt.Errorf("%s gives outputs that are not finite, so no fit can start from it", cmp.Or(f.ModelFile, "the trained network"))
	}
	results.ResumedFromStep = run.State.stepsDone(f.steps())
	plan, restraint := f.newPlan(run), f.Restraint[0]
	defer plan.progress.Close()
	names, scores, tables := []string{"before", "after"}, []loss.Score{results.StartLoss, {}}, map[string][]byte{startName: cells.CSV(before)}
	if f.CrossValidation > 0 {
		trials, err := plan.crossValidate()
		if err != nil {
			return err
		}
		results.Trials, results.HeldOut, restraint = trials, &trials[0].HeldOut, trials[0].Restraint
		names, scores, tables[heldOutName] = append(names, "held out"), append(scores, trials[0].HeldOut), cells.CSV(trials[0].predicted)
	}
	best, err := plan.outcomeOf("", plan.mainTask(restraint))
	if err != nil {
		return err
	}
	best.Values = f.anchorAt(best.Best) // those in a checkpoint may be of a release without the ceiling
	model := *f.start
	model.Parameters, model.TrainedOn = best.Best, shard.Domain(f.snapshots)
	var spread []float64
	if model.Ensemble, spread, err = plan.ensemble(restraint); err != nil {
		return err
	}
	if f.Ensemble > 1 {
		tables[spreadName] = cells.BandCSV(best.Values, spread)
	}
	plan.progress.Close()

	if len(best.History) < f.steps() {
		f.Printf("The swarm settled after step %d: its mean loss changed by less than SwarmStop", len(best.History))
	}
	if len(results.Trials) > 1 {
		for _, trial := range results.Trials {
			f.Printf("Restraint %g: held-out loss %.1f", trial.Restraint, trial.HeldOut.Total())
		}
		f.Printf("The fit has Restraint %g", restraint)
	}
	results.ScoreResults, results.Evaluations = ScoreResults{cells.Score(best.Values), len(cells.List)}, best.Evaluations
	scores[1] = results.Loss
	printScores(f.Job, cells, names, scores...)
	results.Verdict = judge(f.Job, cells, best.Values, results.HeldOut).String()
	f.Printf("Did the fit work? %s", results.Verdict)
	model.TrainedOn.Verdict = results.Verdict
	for i := range model.TrainedOn.Snapshots {
		snapshot := &model.TrainedOn.Snapshots[i]
		snapshot.FittedMasses = cells.MassRange(snapshot.Redshift)
	}
	return f.write(&model, best, tables)
}
