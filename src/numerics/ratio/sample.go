package ratio

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"galaxynet/kernels"
)

// fromPrior is the number of a tile's lanes that are drawn from N. They bound the weights where
// the proposals have missed something.
const fromPrior = 4

// Draws is weighted points, as one list of numbers that ranks can exchange. Each point has the
// three logs below, and then its z.
type Draws struct {
	Values     []float32
	Parameters int
}

// The logs of a point.
const (
	LogWeight   = iota // posterior over proposal, up to a constant
	LogRatio           // posterior over N, up to a constant
	LogEvidence        // L N over proposal, whose mean is the density of the summary
	logs
)

// Len is the number of points.
func (d Draws) Len() int { return len(d.Values) / (logs + d.Parameters) }

// Point gives a point's logs and its z.
func (d Draws) Point(i int) (logValues, z []float32) {
	point := d.Values[i*(logs+d.Parameters):][:logs+d.Parameters]
	return point[:logs], point[logs:]
}

// Logs lists one of the logs for all points.
func (d Draws) Logs(which int) []float64 {
	values := make([]float64, d.Len())
	for i := range values {
		values[i] = float64(d.Values[i*(logs+d.Parameters)+which])
	}
	return values
}

// Weights sum to 1. effective is the number of independent samples that they are worth, or 0 if no point has any.
func (d Draws) Weights() (weights []float64, effective float64) {
	weights = d.Logs(LogWeight)
	peak := slices.Max(weights)
	if math.IsInf(peak, -1) {
		return nil, 0
	}
	for i, w := range weights {
		weights[i] = kernels.Exp(w - peak)
	}
	floats.Scale(1/floats.Sum(weights), weights)
	return weights, 1 / floats.Dot(weights, weights)
}

// Resample picks n points in proportion to their weights, and shuffles them. Its even steps
// repeat no point whose weight is under 1/n.
func Resample(weights []float64, n int, random *rand.Rand) (picks []int) {
	cumulative := floats.CumSum(make([]float64, len(weights)), weights)
	start := 1 - random.Float64()
	for i := range n {
		pick, _ := slices.BinarySearch(cumulative, (float64(i)+start)/float64(n)*cumulative[len(weights)-1])
		picks = append(picks, pick)
	}
	random.Shuffle(n, func(a, b int) { picks[a], picks[b] = picks[b], picks[a] })
	return picks
}

// Draw appends a tile of points from each member's proposal for a summary. If the simulation has
// parameters, they take the place of the very first point.
func (e *Estimator) Draw(thread int, values []float32, given Simulation, random *rand.Rand) []float32 {
	s := e.scratch[thread]
	p := e.newPairs()
	n := float32(e.Members)
	for i, x := range given.X {
		fill(&p.backward[i], x)
	}
	for source := range e.members {
		for i := range e.Bounded {
			for lane := range fromPrior {
				p.backward[e.summaries+i][lane] = float32(random.NormFloat64())
			}
		}
		if len(values) == 0 {
			p.place(0, given)
		}
		own := e.members[source].proposal.logDensity(s, p.backward, random, func(lane int) bool { return lane >= fromPrior })
		e.flatten(p)
		logNormal := e.logNormal(p)
		var logRatio, meanLogL kernels.Row
		var proposal [kernels.TileSize]float64 // over N
		for i, m := range e.members {
			logQ := own
			if i != source {
				logQ = m.proposal.logDensity(s, p.backward, nil, nil)
			}
			addRow(logQ, -1, &logNormal)
			logL := m.likelihood.logDensity(s, p.forward, nil, nil)
			addRow(&meanLogL, 1/n, logL)
			addRow(&logRatio, float32(e.a)/n, logL)
			addRow(&logRatio, float32(e.b)/n, logQ)
			addRow(&logRatio, 1/n, &s.forward(m.correction, p.forward, 1)[0])
			for lane, value := range logQ {
				proposal[lane] += kernels.Exp(float64(value)) / float64(n)
			}
		}
		for lane, q := range proposal {
			logProposal := float32(math.Log((fromPrior + (kernels.TileSize-fromPrior)*q) / kernels.TileSize))
			values = append(values,
				finiteOrMinusInf(logRatio[lane]-logProposal), // LogWeight
				finiteOrMinusInf(logRatio[lane]),             // LogRatio
				finiteOrMinusInf(meanLogL[lane]-logProposal), // LogEvidence
			)
			for i := range e.Bounded {
				values = append(values, p.backward[e.summaries+i][lane])
				p.backward[e.summaries+i][lane] = 0
			}
		}
	}
	return values
}

// finiteOrMinusInf gives no weight to a point whose log has overflowed, as it does far from all simulations.
func finiteOrMinusInf(x float32) float32 {
	if math.Abs(float64(x)) < math.MaxFloat32 {
		return x
	}
	return float32(math.Inf(-1))
}
