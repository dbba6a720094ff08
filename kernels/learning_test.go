package kernels

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
	"pgregory.net/rapid"
)

// A linear layer's outputs are those of SELU layers whose sums are all positive, which they are made here.
func TestLinearLayerMatchesTheSELULayer(t *testing.T) {
	onEveryKernel(t, func(t *testing.T) {
		rapid.Check(t, func(t *rapid.T) {
			const lift = 20
			shape := drawShape(t, 20)
			seed := rapid.Uint64().Draw(t, "seed")
			linear := shape
			linear.Linear = rapid.IntRange(Outputs, MostLinear).Draw(t, "outputs")
			parameters, features := randomInput(linear, seed)
			_, coefficients := randomInput(Shape{Features: linear.Linear}, seed+1)
			first := rapid.IntRange(0, linear.Linear-Outputs).Draw(t, "first")
			inputs := linear.Layers()[len(shape.Hidden)].Inputs
			clear(coefficients[:first])
			clear(coefficients[first+Outputs:])
			twoOf := func(all []float64) []float64 {
				hidden := len(all) - (inputs+1)*linear.Linear
				return slices.Concat(all[:hidden], all[hidden+first*inputs:][:Outputs*inputs], all[len(all)-linear.Linear+first:][:Outputs])
			}
			lifted := twoOf(parameters)
			back := Affine{math.Log2E / seluLambda, -lift * math.Log2E}
			lifted[len(lifted)-1] += lift
			lifted[len(lifted)-2] += lift

			a := NewNetwork(linear, toDex)
			b := NewNetwork(shape, [Outputs]Affine{back, back})
			ofA := NewGradient(linear)
			ofB := NewGradient(shape)
			a.SetParameters(parameters)
			b.SetParameters(lifted)
			got := a.ForwardLinear(ofA.Workspace, features)[first:]
			want := b.Forward(ofB.Workspace, features, nil)
			for output := range want {
				for lane := range TileSize {
					if !(math.Abs(float64(got[output][lane]-want[output][lane])) < 1e-4) {
						t.Fatalf("output %d: got %v, want %v", output, got[output][lane], want[output][lane])
					}
				}
			}
			a.BackwardLinear(ofA, coefficients)
			b.Backward(ofB, (*[Outputs]Row)(coefficients[first:]))
			a.Unpack(parameters, ofA.Sums)
			b.Unpack(lifted, ofB.Sums)
			for i, slope := range twoOf(parameters) {
				if !(math.Abs(slope-lifted[i]) < 1e-3+1e-4*math.Abs(slope)) {
					t.Fatalf("parameter %d: got %v, want %v", i, slope, lifted[i])
				}
			}
		})
	})
}

// mixtureOf sums a function of each Gaussian, for one lane's terms.
func mixtureOf(terms []float64, f func(distuv.Normal) float64) (sum float64) {
	n := len(terms) / 3
	weights := 0.0
	for k := range n {
		weights += math.Exp2(terms[k])
		sum += math.Exp2(terms[k]) * f(distuv.Normal{Mu: terms[n+k], Sigma: math.Exp2(-terms[2*n+k]) / math.Sqrt(2*math.Ln2)})
	}
	return sum / weights
}

func randomMixture(components int, random *rand.Rand) (rows []Row, lanes [TileSize][]float64) {
	rows = make([]Row, 3*components)
	for row := range rows {
		for lane := range lanes {
			rows[row][lane] = float32(3*random.Float64() - 1.5)
			lanes[lane] = append(lanes[lane], float64(rows[row][lane]))
		}
	}
	return rows, lanes
}

func TestMixtureMatchesGaussiansAndFiniteDifferences(t *testing.T) {
	onEveryKernel(t, func(t *testing.T) {
		rapid.Check(t, func(t *rapid.T) {
			random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
			terms, lanes := randomMixture(rapid.IntRange(1, MostLinear/3).Draw(t, "components"), random)
			y, _ := randomMixture(1, random)
			logDensity := new(Row)
			slopes := make([]Row, len(terms))
			Mixture(logDensity, &y[0], terms, slopes)
			for lane, own := range lanes {
				row := random.IntN(len(terms))
				at := func(shift float64) float64 {
					shifted := slices.Clone(own)
					shifted[row] += shift
					return math.Log(mixtureOf(shifted, func(g distuv.Normal) float64 { return g.Prob(float64(y[0][lane])) }))
				}
				slope := (at(-1e-6) - at(1e-6)) / 2e-6 * math.Log2E
				if !(math.Abs(float64(logDensity[lane])-at(0)) < 1e-4 && math.Abs(float64(slopes[row][lane])-slope) < 1e-3) {
					t.Fatalf("lane %d, row %d: got %v and %v, want %v and %v", lane, row, logDensity[lane], slopes[row][lane], at(0), slope)
				}
			}
		})
	})
}

func TestDrawsFollowTheMixture(t *testing.T) {
	const draws = 20000
	random := rand.New(rand.NewPCG(1, 2))
	terms, lanes := randomMixture(4, random)
	var values []float32
	for range draws {
		values = append(values, DrawMixture(terms, 7, random.Float64(), random.NormFloat64()))
	}
	slices.Sort(values)
	for i, value := range values {
		below := mixtureOf(lanes[7], func(g distuv.Normal) float64 { return g.CDF(float64(value)) })
		if !(math.Abs(below-float64(i)/draws) < 0.015) {
			t.Fatalf("%d draws lie below the quantile %v", i, below)
		}
	}
}

func TestAdamTakesWholeStepsAgainstASteadyGradient(t *testing.T) {
	gradient, _ := randomInput(paperShape, 1)
	var others []float64
	onEveryKernel(t, func(t *testing.T) {
		n := len(gradient)
		parameters := make([]float64, n)
		mean := make([]float32, n)
		meanSquare := make([]float32, n)
		for step := range 20 {
			Adam(parameters, gradient, mean, meanSquare, step+1, 3, 0.01)
		}
		for i, slope := range gradient {
			if math.Abs(slope) > 0.01 && !(math.Abs(parameters[i]+math.Copysign(0.2, slope)) < 1e-4) {
				t.Fatalf("a slope of %v led to %v", slope, parameters[i])
			}
		}
		if others != nil && !slices.Equal(parameters, others) {
			t.Error("instruction sets differ")
		}
		others = parameters
	})
}
