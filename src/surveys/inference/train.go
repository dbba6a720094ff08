package inference

import (
	"fmt"
	"math"

	"galaxynet/src/numerics/distributions"
	"galaxynet/src/numerics/ratio"
)

const (
	attempts = 2
	// longerTraining multiplies the epochs of the second attempt.
	longerTraining = 4
	// mostWeights bounds the memory of all networks together, to a few GB.
	mostWeights = 1e8
	mostLayers  = 16
	// From manyGroups on, longer training gains more than further members do.
	manyGroups = 5000
)

// Estimator is a trained ratio estimator, with the results of its test.
type Estimator struct {
	Calibration Calibration

	*problem
	ratio *ratio.Estimator
}

// Sizes describes the simulations that an estimator has had.
type Sizes struct {
	Training   int `json:"training_simulations"`
	HeldOut    int `json:"held_out_simulations"`
	Groups     int `json:"groups"`
	Summaries  int `json:"summaries"`
	Compressed int `json:"compressed_summaries"`
}

// Sizes counts the simulations, and their summaries before and after compression.
func (p *problem) Sizes() Sizes {
	return Sizes{
		Training: len(p.training), HeldOut: len(p.tests), Groups: p.groupCount,
		Summaries: p.summaryCount, Compressed: len(p.tests[0].X),
	}
}

// Train gives an estimator that has passed its test. After a failure it trains longer, and tests on other simulations,
// so that an unlucky choice of those does not refuse a good problem. Every rank calls it.
func (in *Inputs) Train() (*Estimator, error) {
	setup := in.setup
	e := new(Estimator)
	for attempt := range attempts {
		e.problem = newProblem(setup, in, attempt)
		settings, err := e.settings(setup, attempt)
		if err != nil {
			return nil, err
		}
		sizes := e.Sizes()
		compressed := ""
		if sizes.Compressed != sizes.Summaries {
			compressed = fmt.Sprintf(", compressed to %d", sizes.Compressed)
		}
		setup.Printf("Training on %d simulations of %d summaries%s; %d are held out",
			sizes.Training, sizes.Summaries, compressed, sizes.HeldOut)
		e.ratio = learn(setup, e.training, settings)
		e.Calibration = calibrate(setup, e.problem, e.ratio)
		if !e.Calibration.failed() {
			break
		}
		if attempt+1 < attempts {
			setup.Printf("The first estimator is not calibrated; training another")
		}
	}
	return e, checkEstimator(setup, e.problem, e.Calibration)
}

func learn(setup *Setup, simulations []ratio.Simulation, settings ratio.Settings) *ratio.Estimator {
	training := ratio.NewTraining(setup.World, setup.Pool, setup.Seed, simulations, settings)
	stopClock := setup.Time("densities")
	report, stopCount := setup.Count("density", training.Densities())
	training.LearnDensities(func(done int) { report(done, fmt.Sprintf("at most %d epochs each", settings.Epochs)) })
	stopCount()
	stopClock()
	defer setup.Time("contrasts")()
	return training.Contrast()
}

// settings leaves the keys that the user gave as they are, at any attempt.
func (p *problem) settings(setup *Setup, attempt int) (ratio.Settings, error) {
	s := ratio.Settings{Members: setup.InferMembers, Folds: p.folds, Epochs: setup.InferEpochs}
	if s.Members == 0 {
		s.Members = 2
		if p.groupCount < manyGroups || attempt > 0 {
			s.Members = 4
		}
	}
	if s.Epochs == 0 { // 100 (simulations / 10,000)^-0.3
		s.Epochs = int(math.Ceil(100 * math.Pow(float64(len(p.training))/1e4, -0.3)))
		if attempt > 0 {
			s.Epochs *= longerTraining
		}
	}
	links := float64(len(p.inferred) + len(p.tests[0].X)) // networks in a member; each has at most as many inputs
	weights := 0.0
	inputs := links
	for _, nodes := range setup.InferLayers {
		if nodes != math.Floor(nodes) || len(setup.InferLayers) > mostLayers {
			return s, fmt.Errorf("the key InferLayers must list 1 to %d whole numbers, but is %.80s",
				mostLayers, fmt.Sprint(setup.InferLayers))
		}
		s.Hidden = append(s.Hidden, int(nodes))
		weights += inputs * nodes
		inputs = nodes
	}
	if all := float64(s.Members) * links * weights; all > mostWeights {
		return s, fmt.Errorf("the keys InferLayers and InferMembers give %.2g weights, but the limit is %g: lower them", all, mostWeights)
	}
	for _, q := range p.inferred {
		s.Bounded = append(s.Bounded, q.simulated.Kind != distributions.Normal)
	}
	return s, nil
}
