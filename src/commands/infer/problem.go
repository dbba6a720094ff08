package infer

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"galaxynet/src/commands/job"
	"galaxynet/src/formats/table"
	"galaxynet/src/numerics/distributions"
	"galaxynet/src/numerics/random"
	"galaxynet/src/numerics/ratio"
)

const (
	mostFolds        = 10
	mostTests        = 400 // simulations in the test of calibration
	fewSummaries     = 16  // are not compressed by default
	mostUncompressed = 128
)

// The sequences of draws. The estimator takes those from 0 up.
const (
	splitDraws = -1 - iota
	jitterDraws
	testDraws
	sampleDraws
)

func keyOf(j *job.Job, use int64) random.Key {
	return random.NewKey(j.Seed, random.Inference).With(use)
}

// inputs is the tables and the priors, once they are checked and the summaries standardised.
type inputs struct {
	*tables
	parameters []parameter
	unsplit    int      // the number of groups that were given, if they are too few to hold any out
	unmatched  []string // by observation: a constant summary in which it differs
}

// problem is one split of the inputs, as the estimator takes it.
type problem struct {
	*inputs
	training, tests []ratio.Simulation
	testGroups      []string
	observed        []observation
	folds, groups   int
	summaries       int // before any compression
}

type observation struct {
	ratio.Simulation
	remote bool // before compression
}

func readInputs(j *job.Job) (in *inputs, err error) {
	priors, err := distributions.Parse(j.Priors)
	if err != nil {
		return nil, err
	}
	t, err := readTables(j)
	if err != nil {
		return nil, err
	}
	in = &inputs{tables: t}
	if in.parameters, err = chooseParameters(j, t.parameters, priors); err != nil {
		return nil, err
	}
	if err := cmp.Or(checkDraws(j, in.parameters, t), checkNuisances(t, priors, in.parameters)); err != nil {
		return nil, err
	}
	if in.unsplit, err = t.settleGroups(j, in.parameters); err != nil {
		return nil, err
	}
	if in.unmatched, err = t.standardise(j); err != nil {
		return nil, err
	}
	if j.Compression == "none" && t.summaries.Width() > mostUncompressed {
		return nil, fmt.Errorf("with Compression none there may be %d summaries, but %s has %d",
			mostUncompressed, t.summaries.Path, t.summaries.Width())
	}
	return in, nil
}

// newProblem holds out other simulations at each attempt.
func newProblem(j *job.Job, in *inputs, attempt int) *problem {
	defer j.Time("compress")()
	p, t := &problem{inputs: in}, in.tables
	tests, folds := p.split(t, keyOf(j, splitDraws).Stream(int64(attempt)))
	x, observed := slices.Clone(t.summaries.Rows), slices.Clone(t.observed.Rows) // compression replaces their rows
	p.summaries, p.testGroups = len(x[0]), pick(t.groups, tests)
	tested, known := pick(x, tests), slices.Concat(folds...)
	known = known[:min(len(known), 4*mostSummaries)]
	distances := remoteness(pick(x, known), slices.Concat(observed, tested, pick(x, known[:min(len(known), 1000)])))
	if j.Compression == "linear" || j.Compression == "auto" && p.summaries > fewSummaries {
		compress(j.Pool, x, p.regressands(t.parameters.Rows), folds, tested, observed)
	}

	jitter := keyOf(j, jitterDraws)
	simulation := func(row, fold int, x []float64) ratio.Simulation {
		s := ratio.Simulation{X: single(x), Fold: fold}
		for _, q := range p.parameters {
			s.Z = append(s.Z, q.toNormal(t.parameters.Rows[row][q.column], jitter.With(int64(q.column)).Uniform(int64(row))))
		}
		return s
	}
	for fold, rows := range folds {
		for _, row := range rows {
			p.training = append(p.training, simulation(row, fold, x[row]))
		}
	}
	for i, row := range tests {
		p.tests = append(p.tests, simulation(row, -1, tested[i]))
	}
	for i, x := range observed {
		p.observed = append(p.observed, observation{ratio.Simulation{X: single(x)}, beyond(distances[i], distances[len(observed):], 0)})
	}
	return p
}

func single(values []float64) []float32 {
	rounded := make([]float32, len(values))
	for i, value := range values {
		rounded[i] = float32(value)
	}
	return rounded
}

// beyond reports whether a value lies twice as far above the median as any that simulations give, and at least by a margin.
func beyond(value float64, simulated []float64, margin float64) bool {
	sorted := slices.Sorted(slices.Values(simulated))
	median, greatest := sorted[len(sorted)/2], sorted[len(sorted)-1]
	return !(value-median <= max(2*(greatest-median), margin))
}

// regressands are the parameters that compression estimates: those to infer, and the first others that vary.
func (p *problem) regressands(rows [][]float64) [][]float64 {
	var wanted, others [][]float64
	for column, values := range table.Transpose(rows) {
		inferred := slices.ContainsFunc(p.parameters, func(q parameter) bool { return q.column == column })
		if !(stat.StdDev(values, nil) > 1e-14*math.Abs(values[0])) && !inferred {
			continue
		}
		scaling := newScaling(slices.Clone(values))
		for i, value := range values {
			values[i] = scaling.apply(value)
		}
		if inferred {
			wanted = append(wanted, values)
		} else {
			others = append(others, values)
		}
	}
	all := append(wanted, others...)
	return table.Transpose(all[:min(len(all), mostParameters)])
}
