package ratio

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/mat"

	"galaxynet/kernels"
	"galaxynet/src/numerics/random"
)

// components is the number of Gaussians in a link's mixture.
const components = 8

const (
	densityLearningRate = 0.01
	negligibleGain      = 0.005 // in the mean log density
	leastLog            = -30   // of a density or a chance; lower ones are raised to it
)

// link is the density of one row of a tile, given the rows above it: a linear regression, and
// for its residual a mixture of Gaussians whose terms come from a network.
type link struct {
	slopes       []float32
	offset, unit float32          // of the residual
	network      *kernels.Network // nil if one Gaussian does as well
}

// chain is the density of a tile's last rows given the others, as a product of links.
type chain []link

// newChain regresses each row, from the first that is not given, on those above it. All those
// regressions are in the Cholesky factor of the rows' second moments.
func newChain(tiles []tile, given int) (c chain) {
	width := len(tiles[0].features)
	moments := mat.NewSymDense(width+1, nil)
	values := mat.NewDense(width+1, kernels.TileSize, nil)
	count := 0.0
	for _, t := range tiles {
		values.Zero()
		for lane := range t.lanes {
			values.Set(0, lane, 1)
			for row := range t.features {
				values.Set(row+1, lane, float64(t.features[row][lane]))
			}
		}
		moments.SymRankK(moments, 1, values)
		count += float64(t.lanes)
	}
	for i := range width + 1 {
		moments.SetSym(i, i, moments.At(i, i)+1e-6*count) // a row may repeat another
	}
	var factor mat.Cholesky
	var inverse mat.TriDense
	factor.Factorize(moments)
	factor.LTo(&inverse)
	_ = inverse.InverseTri(&inverse) // its condition is bounded by the term above
	for row := given + 1; row <= width; row++ {
		own := inverse.At(row, row)
		l := link{offset: float32(-inverse.At(row, 0) / own), unit: float32(math.Sqrt(2*math.Ln2/count) / own)}
		for input := 1; input < row; input++ {
			l.slopes = append(l.slopes, float32(-inverse.At(row, input)/own))
		}
		c = append(c, l)
	}
	return c
}

func addRow(sum *kernels.Row, factor float32, row *kernels.Row) {
	blas32.Implementation().Saxpy(kernels.TileSize, factor, row[:], 1, sum[:], 1)
}

func fill(row *kernels.Row, value float32) {
	for lane := range row {
		row[lane] = value
	}
}

func (l *link) residual(y *kernels.Row, rows []kernels.Row) {
	fill(y, -l.offset/l.unit)
	addRow(y, 1/l.unit, &rows[len(l.slopes)])
	for input, slope := range l.slopes {
		addRow(y, -slope/l.unit, &rows[input])
	}
}

func (l *link) shape(hidden []int) kernels.Shape {
	return kernels.Shape{Features: len(l.slopes), Hidden: hidden, Linear: 3 * components}
}

// learn returns the parameters of the network under which the link's row is most likely.
func (l *link) learn(training, validation []tile, s Settings, key random.Key) []float64 {
	withResiduals := func(tiles []tile) []tile {
		own := append([]tile(nil), tiles...)
		for i := range own {
			l.residual(&own[i].given, own[i].features)
		}
		return own
	}
	logDensity := new(kernels.Row)
	loss := func(t *tile, outputs, slopes []kernels.Row) (sum float64) {
		kernels.Mixture(logDensity, &t.given, outputs, slopes)
		for _, value := range logDensity[:t.lanes] {
			sum -= float64(max(value, leastLog)) // so that one outlier does not choose the epoch
		}
		return sum
	}
	// The components start side by side, and together as wide as the residual.
	biases := make([]float64, 3*components)
	means, logPrecisions := biases[components:], biases[2*components:] // m and t of kernels.Mixture
	for k := range components {
		means[k] = float64(2*k+1-components) / float64(components) * 0.6
		logPrecisions[k] = 0.3
	}
	o := objective{
		training: withResiduals(training), validation: withResiduals(validation), loss: loss, key: key, negligible: negligibleGain,
	}
	return o.learn(l.shape(s.Hidden), biases, s.Epochs, densityLearningRate)
}

// logDensity evaluates a tile. With a generator, it first draws the chain's rows for the lanes that redraw picks.
func (c chain) logDensity(s *scratch, rows []kernels.Row, stream *rand.Rand, redraw func(lane int) bool) *kernels.Row {
	var sum, y, term kernels.Row
	var logUnits float32
	for i := range c {
		l := &c[i]
		terms := s.forward(l.network, rows, 3)
		l.residual(&y, rows)
		if stream != nil {
			for lane := range y {
				if redraw(lane) {
					drawn := kernels.DrawMixture(terms, lane, stream.Float64(), stream.NormFloat64())
					rows[len(l.slopes)][lane] += (drawn - y[lane]) * l.unit
					y[lane] = drawn
				}
			}
		}
		kernels.Mixture(&term, &y, terms, s.slopes[:])
		addRow(&sum, 1, &term)
		logUnits += float32(math.Log(float64(l.unit)))
	}
	for lane := range sum {
		sum[lane] -= logUnits
	}
	return &sum
}
