package inference

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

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
	noFold           = -1 // that of a held-out simulation
)

// The sequences of draws. The estimator takes those from 0 up.
const (
	splitDraws = -1 - iota
	jitterDraws
	testDraws
	sampleDraws
)

func keyOf(setup *Setup, use int64) random.Key {
	return random.NewKey(setup.Seed, random.Inference).With(use)
}

// Inputs is the tables and the priors, once they are checked and the summaries standardised.
type Inputs struct {
	*tables
	setup     *Setup
	inferred  []parameter
	unsplit   int      // the number of groups that were given, if they are too few to hold any out
	unmatched []string // by observation: a constant summary in which it differs
}

// problem is one split of the inputs, as the estimator takes it.
type problem struct {
	*Inputs
	training, tests   []ratio.Simulation
	testGroups        []string
	observations      []observation
	folds, groupCount int
	summaryCount      int // before any compression
}

type observation struct {
	ratio.Simulation
	remote bool // its summaries, before any compression, lie far from those of all simulations
}

// Observations is the number of rows of ObservedSummary.
func (in *Inputs) Observations() int { return len(in.observed.Rows) }

// Read reads and checks the tables. Every rank holds them, but it makes no collective call.
func Read(setup *Setup) (in *Inputs, err error) {
	priors, err := distributions.Parse(setup.Priors)
	if err != nil {
		return nil, err
	}
	t, err := readTables(setup)
	if err != nil {
		return nil, err
	}
	in = &Inputs{tables: t, setup: setup}
	if in.inferred, err = chooseParameters(setup, t.parameters, priors); err != nil {
		return nil, err
	}
	if err := cmp.Or(checkDraws(setup, in.inferred, t), checkNuisances(t, priors, in.inferred)); err != nil {
		return nil, err
	}
	if in.unsplit, err = t.settleGroups(setup, in.inferred); err != nil {
		return nil, err
	}
	if in.unmatched, err = t.standardise(setup); err != nil {
		return nil, err
	}
	if setup.Compression == "none" && t.summaries.Width() > mostUncompressed {
		return nil, fmt.Errorf("with Compression none there may be %d summaries, but %s has %d",
			mostUncompressed, t.summaries.Path, t.summaries.Width())
	}
	return in, nil
}

// newProblem holds out other simulations at each attempt.
func newProblem(setup *Setup, in *Inputs, attempt int) *problem {
	defer setup.Time("compress")()
	p := &problem{Inputs: in}
	t := in.tables
	tests, folds := p.split(t, keyOf(setup, splitDraws).Stream(int64(attempt)))
	x, observed := slices.Clone(t.summaries.Rows), slices.Clone(t.observed.Rows) // compression replaces their rows
	p.summaryCount = len(x[0])
	p.testGroups = pick(t.groups, tests)
	tested := pick(x, tests)
	known := slices.Concat(folds...)
	const mostKnown, mostCompared = 4 * mostSummaries, 1000 // simulations for the covariance, and for usual distances
	known = known[:min(len(known), mostKnown)]
	distances := mahalanobis(pick(x, known), slices.Concat(observed, tested, pick(x, known[:min(len(known), mostCompared)])))
	if setup.Compression == "linear" || setup.Compression == "auto" && p.summaryCount > fewSummaries {
		compress(setup.Pool, x, p.compressionTargets(t.parameters.Rows), folds, tested, observed)
	}

	jitter := keyOf(setup, jitterDraws)
	simulation := func(row, fold int, x []float64) ratio.Simulation {
		s := ratio.Simulation{X: toFloat32(x), Fold: fold}
		for _, q := range p.inferred {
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
		p.tests = append(p.tests, simulation(row, noFold, tested[i]))
	}
	for i, x := range observed {
		remote := beyond(distances[i], distances[len(observed):], 0)
		p.observations = append(p.observations, observation{ratio.Simulation{X: toFloat32(x)}, remote})
	}
	return p
}

func toFloat32(values []float64) []float32 {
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

// compressionTargets are the parameters that compression estimates: those to infer, and the first others that vary.
func (p *problem) compressionTargets(rows [][]float64) [][]float64 {
	var wanted, others [][]float64
	for column, values := range table.Transpose(rows) {
		inferred := slices.ContainsFunc(p.inferred, func(q parameter) bool { return q.column == column })
		if !(stat.StdDev(values, nil) > roundingError*math.Abs(values[0])) && !inferred {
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
