package infer

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"galaxynet/src/draw"
	"galaxynet/src/job"
	"galaxynet/src/prior"
	"galaxynet/src/ratio"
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

func keyOf(j *job.Job, use int64) draw.Key { return draw.NewKey(j.Seed, draw.Inference).With(use) }

// problem is the tables as the estimator takes them.
type problem struct {
	parameters      []parameter
	training, tests []ratio.Simulation
	testGroups      []string
	observed        []observation
	folds, groups   int
	unsplit         int // the number of groups that were given, if they are too few to hold any out
	summaries       int // before any compression
}

type observation struct {
	ratio.Simulation
	unmatched string // a constant summary in which it differs
	remote    bool   // before compression
}

func newProblem(j *job.Job) (*problem, error) {
	priors, err := prior.Parse(j.Priors)
	if err != nil {
		return nil, err
	}
	t, err := readTables(j)
	if err != nil {
		return nil, err
	}
	defer j.Time("compress")()
	p := new(problem)
	if p.parameters, err = chooseParameters(j, t.parameters, priors); err != nil {
		return nil, err
	}
	if err := checkDraws(j, p.parameters, t); err != nil {
		return nil, err
	}
	tests, folds, err := p.split(j, t)
	if err != nil {
		return nil, err
	}
	unmatched, err := t.standardise(j)
	if err != nil {
		return nil, err
	}

	x, observed := t.summaries.rows, t.observed.rows
	p.summaries, p.testGroups = len(x[0]), pick(t.groups, tests)
	tested, known := pick(x, tests), slices.Concat(folds...)
	known = known[:min(len(known), 4*mostSummaries)]
	distances := remoteness(pick(x, known), slices.Concat(observed, tested, pick(x, known[:min(len(known), 1000)])))
	if j.Compression == "linear" || j.Compression == "auto" && p.summaries > fewSummaries {
		compress(j.Pool, x, p.regressands(t.parameters.rows), folds, tested, observed)
	} else if p.summaries > mostUncompressed {
		return nil, fmt.Errorf("with Compression none there may be %d summaries, but %s has %d", mostUncompressed, t.summaries.path, p.summaries)
	}

	jitter := keyOf(j, jitterDraws)
	simulation := func(row, fold int, x []float64) ratio.Simulation {
		s := ratio.Simulation{X: single(x), Fold: fold}
		for _, q := range p.parameters {
			s.Z = append(s.Z, q.toNormal(t.parameters.rows[row][q.column], jitter.With(int64(q.column)).Uniform(int64(row))))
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
		p.observed = append(p.observed, observation{ratio.Simulation{X: single(x)}, unmatched[i], beyond(distances[i], distances[len(observed):])})
	}
	return p, nil
}

func single(values []float64) []float32 {
	rounded := make([]float32, len(values))
	for i, value := range values {
		rounded[i] = float32(value)
	}
	return rounded
}

// beyond reports whether a value lies twice as far above the median as any that simulations give.
func beyond(value float64, simulated []float64) bool {
	sorted := slices.Sorted(slices.Values(simulated))
	median, greatest := sorted[len(sorted)/2], sorted[len(sorted)-1]
	return !(value <= 2*greatest-median)
}

// regressands are the parameters that compression estimates: those to infer, and the first others that vary.
func (p *problem) regressands(rows [][]float64) [][]float64 {
	var wanted, others [][]float64
	for column, values := range transpose(rows) {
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
	return transpose(all[:min(len(all), mostParameters)])
}
