package fit

import (
	"cmp"
	"fmt"
	"maps"

	"galaxynet/src/commands/job"
	"galaxynet/src/commands/job/checkpoint"
	"galaxynet/src/commands/train"
	"galaxynet/src/fitting/loss"
	"galaxynet/src/fitting/optimiser"
	"galaxynet/src/fitting/shard"
	"galaxynet/src/formats/params"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/machine/identity"
)

// Results joins the summary of fit. Both losses are exact.
type Results struct {
	ScoreResults
	Verdict         string            `json:"verdict"`
	StartLoss       loss.Score        `json:"start_loss"`
	Evaluations     int               `json:"evaluations"`
	ResumedFromStep int               `json:"resumed_from_step"`
	HeldOut         *loss.Score       `json:"held_out_loss,omitempty"`
	Trials          []optimiser.Trial `json:"cross_validation,omitempty"`
	Training        *train.Results    `json:"training,omitempty"`
}

// settings describes a fit from a starting model, or from training if that is nil.
func settings(j *job.Job, in *inputs, start *network.Model) checkpoint.Settings {
	all := j.Used("Scatter", "Loss", "Optimisation")
	all["the haloes"] = shard.Digest(j.World, in.snapshots)
	all["the observations"] = identity.SHA256(in.cells.Description())
	if start == nil {
		maps.Copy(all, j.Used("Training"))
	} else {
		all["ModelFile"] = identity.SHA256(fmt.Append(nil, start.Features, start.Targets, start.Shape, start.Parameters))
	}
	return all
}

// Run is the command fit.
func Run(j *job.Job) (*Results, error) {
	if err := optimiser.CheckKeys(j.Optimisation); err != nil {
		return nil, err
	}
	j.Settle(func(used *params.Parameters) { used.CrossValidation = optimiser.Folds(j.Optimisation) })
	given, sources, err := open(j)
	if err != nil {
		return nil, err
	}
	needs, outputs := shard.Needs{Model: given, Sampling: true}, outputNames(j)
	if given == nil {
		if needs, err = train.Start(j, sources); err != nil {
			return nil, err
		}
		outputs = append(outputs, train.Outputs...)
	}
	if stored := len(needs.Model.Parameters) * (1 + j.Ensemble); stored > network.MostStored {
		return nil, fmt.Errorf("with Ensemble %d the model would hold %d parameters, but a model's file takes at most %d",
			j.Ensemble, stored, network.MostStored)
	}
	in, err := read(j, sources, needs, outputs...)
	if err != nil {
		return nil, err
	}
	run, err := job.Resume[optimiser.State](j, func() checkpoint.Settings { return settings(j, in, given) })
	if err != nil {
		return nil, err
	}
	results := new(Results)
	if given == nil {
		if results.Training, err = train.Train(j, needs, in.snapshots, &run.State.Training, run.Reached); err != nil {
			return nil, err
		}
	}

	stop := j.Time("prepare")
	plan := optimiser.NewPlan(optimiser.Problem{
		World: j.World, Device: j.Device, Keys: j.Optimisation, Scatter: j.Scatter, Seed: j.Seed,
		Snapshots: in.snapshots, Cells: in.cells, Start: needs.Model,
	})
	stop()
	if loss.Failed(plan.StartValues) {
		return nil, fmt.Errorf("%s gives outputs that are not finite, so no fit can start from it",
			cmp.Or(j.ModelFile, "the trained network"))
	}
	results.StartLoss = in.cells.Score(plan.StartValues)
	results.ResumedFromStep = run.State.StepsDone(plan.Steps())
	fitted, err := runPlan(j, plan, run)
	if err != nil {
		return nil, err
	}
	results.ScoreResults = ScoreResults{in.cells.Score(fitted.Values), len(in.cells.List)}
	results.Verdict = fitted.Verdict.String()
	results.Evaluations = fitted.Evaluations
	results.Trials, results.HeldOut = fitted.Trials, fitted.HeldOut()
	printResults(j, in.cells, results)
	return results, write(j, in, plan.StartValues, fitted)
}

// runPlan shows the progress, and saves the state as it goes.
func runPlan(j *job.Job, plan *optimiser.Plan, run *job.Resumable[optimiser.State]) (*optimiser.Result, error) {
	defer j.Time(j.Optimiser)()
	if tasks := plan.Tasks(); tasks > 1 {
		j.Printf("%d fits of %d steps: %d for cross-validation, the fit itself, and %d for the ensemble",
			tasks, plan.Steps(), tasks-1-j.Ensemble, j.Ensemble)
	}
	progress := j.Progress("step", run.State.StepsDone(plan.Steps()), plan.Tasks()*plan.Steps())
	fitted, err := plan.Run(run.State, func(done int, status string) error {
		progress.Done(done, status)
		return run.Reached()
	})
	progress.Close()
	if err == nil && len(fitted.History) < plan.Steps() {
		j.Printf("The swarm settled after step %d: its mean loss changed by less than SwarmStop", len(fitted.History))
	}
	return fitted, err
}

func printResults(j *job.Job, cells *loss.Cells, results *Results) {
	if len(results.Trials) > 1 {
		for _, trial := range results.Trials {
			j.Printf("Restraint %g: held-out loss %.1f", trial.Strength, trial.HeldOut.Total())
		}
		j.Printf("The fit has Restraint %g", results.Trials[0].Strength)
	}
	scores := []namedScore{{"before", results.StartLoss}, {"after", results.Loss}}
	if results.HeldOut != nil {
		scores = append(scores, namedScore{"held out", *results.HeldOut})
	}
	printScores(j, cells, scores...)
	j.Printf("Did the fit work? %s", results.Verdict)
}
