package infer

import (
	"fmt"
	"math"

	"galaxynet/src/commands/job"
	"galaxynet/src/numerics/distributions"
	"galaxynet/src/numerics/ratio"
)

const (
	attempts = 2
	// longerTraining multiplies the epochs of the second attempt.
	longerTraining = 4
	// mostWeights bounds the memory of all networks together, to a few GB.
	mostWeights = 1e8
)

// train gives an estimator that has passed its test. After a failure it trains longer, and tests on other simulations,
// so that an unlucky choice of those does not refuse a good problem.
func train(j *job.Job, in *inputs) (p *problem, e *ratio.Estimator, c calibration, err error) {
	for attempt := range attempts {
		p = newProblem(j, in, attempt)
		settings, err := p.settings(j, attempt)
		if err != nil {
			return nil, nil, c, err
		}
		compressed := ""
		if width := len(p.tests[0].X); width != p.summaries {
			compressed = fmt.Sprintf(", compressed to %d", width)
		}
		j.Printf("Training on %d simulations of %d summaries%s; %d are held out", len(p.training), p.summaries, compressed, len(p.tests))
		e = learn(j, p.training, settings)
		c = calibrate(j, p, e)
		if !c.failed() {
			break
		}
		if attempt+1 < attempts {
			j.Printf("The first estimator is not calibrated; training another")
		}
	}
	return p, e, c, checkEstimator(j, p, c)
}

func learn(j *job.Job, simulations []ratio.Simulation, settings ratio.Settings) *ratio.Estimator {
	training := ratio.NewTraining(j.World, j.Pool, j.Seed, simulations, settings)
	stop, progress := j.Time("densities"), j.Progress("density", 0, training.Densities())
	training.LearnDensities(func(done int) { progress.Done(done, fmt.Sprintf("at most %d epochs each", settings.Epochs)) })
	progress.Close()
	stop()
	defer j.Time("contrasts")()
	return training.Contrast()
}

// settings leaves the keys that the user gave as they are, at any attempt.
func (p *problem) settings(j *job.Job, attempt int) (ratio.Settings, error) {
	s := ratio.Settings{Members: j.InferMembers, Folds: p.folds, Epochs: j.InferEpochs}
	if s.Members == 0 {
		s.Members = 2 // with many simulations, longer training gains more than further members do
		if p.groups < 5000 || attempt > 0 {
			s.Members = 4
		}
	}
	if s.Epochs == 0 { // 100 for 10,000 simulations
		s.Epochs = int(math.Ceil(100 * math.Pow(float64(len(p.training))/1e4, -0.3)))
		if attempt > 0 {
			s.Epochs *= longerTraining
		}
	}
	links := float64(len(p.parameters) + len(p.tests[0].X)) // of a member, each with a network of at most as many inputs
	weights, inputs := 0.0, links
	for _, nodes := range j.InferLayers {
		if nodes != math.Floor(nodes) || len(j.InferLayers) > 16 {
			return s, fmt.Errorf("the key InferLayers must list 1 to 16 whole numbers, but is %.80s", fmt.Sprint(j.InferLayers))
		}
		s.Hidden = append(s.Hidden, int(nodes))
		weights += inputs * nodes
		inputs = nodes
	}
	if all := float64(s.Members) * links * weights; all > mostWeights {
		return s, fmt.Errorf("the keys InferLayers and InferMembers give %.2g weights, but the limit is %g: lower them", all, mostWeights)
	}
	for _, q := range p.parameters {
		s.Bounded = append(s.Bounded, q.simulated.Kind != distributions.Normal)
	}
	return s, nil
}
