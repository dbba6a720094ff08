package kernels

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func onEveryKernel(t *testing.T, test func(t *testing.T)) {
	t.Helper()
	for _, set := range available {
		active = set
		t.Run(set.name, test)
	}
	active = available[0]
}

var (
	paperShape = Shape{Features: 8, Hidden: []int{16, 16, 16, 16, 8, 8}, Wide: true}
	toDex      = [Outputs]Affine{{7 / 0.99, 6 - 0.07/0.99}, {10 / 0.99, -6 - 0.1/0.99}}
)

func drawShape(t *rapid.T, mostNodes int) Shape {
	return Shape{
		Features: rapid.IntRange(1, 10).Draw(t, "features"),
		Hidden:   rapid.SliceOfN(rapid.IntRange(1, mostNodes), 1, 5).Draw(t, "hidden"),
		Wide:     rapid.Bool().Draw(t, "wide"),
	}
}

func randomInput(shape Shape, seed uint64) (parameters []float64, features []Row) {
	random := rand.New(rand.NewPCG(seed, 0))
	for _, l := range shape.Layers() {
		for range (l.Inputs + 1) * l.Nodes {
			parameters = append(parameters, random.NormFloat64()/math.Sqrt(float64(l.Inputs)))
		}
	}
	features = make([]Row, shape.Features)
	for row := range features {
		for i := range TileSize {
			features[row][i] = random.Float32()
		}
	}
	return parameters, features
}

// textbook evaluates one halo in float64, straight from the definition.
func textbook(shape Shape, parameters []float64, features []Row, halo int) (dex [Outputs]float64) {
	var input []float64
	for row := range features {
		input = append(input, float64(features[row][halo]))
	}
	x := input
	for i, l := range shape.Layers() {
		if shape.Wide && i == len(shape.Hidden) {
			x = append(input, x...)
		}
		y := make([]float64, l.Nodes)
		for node := range y {
			z := parameters[l.Inputs*l.Nodes+node]
			for k, value := range x {
				z += parameters[node*l.Inputs+k] * value
			}
			if z <= 0 {
				z = 1.6732632423543772 * math.Expm1(z)
			}
			y[node] = 1.0507009873554805 * z
		}
		x = y
		parameters = parameters[(l.Inputs+1)*l.Nodes:]
	}
	for i := range dex {
		dex[i] = toDex[i].Scale*x[i] + toDex[i].Offset
	}
	return dex
}

func TestPaperShapeHas1202Parameters(t *testing.T) {
	if got := paperShape.Parameters(); got != 1202 {
		t.Errorf("%d parameters", got)
	}
}

func TestForwardMatchesFloat64(t *testing.T) {
	onEveryKernel(t, func(t *testing.T) {
		rapid.Check(t, func(t *rapid.T) {
			shape := drawShape(t, 64)
			parameters, features := randomInput(shape, rapid.Uint64().Draw(t, "seed"))
			network := NewNetwork(shape, toDex)
			network.SetParameters(parameters)
			got := network.Forward(NewWorkspace(shape), features, features)
			for halo := range TileSize {
				for output, want := range textbook(shape, parameters, features, halo) {
					if !(math.Abs(float64(got[output][halo])-want) < 1e-4) {
						t.Fatalf("halo %d, output %d: got %v, want %v", halo, output, got[output][halo], want)
					}
				}
			}
		})
	})
}

func TestForwardKeepsNaNAndSaturates(t *testing.T) {
	onEveryKernel(t, func(t *testing.T) {
		parameters, features := randomInput(paperShape, 1)
		network := NewNetwork(paperShape, toDex)
		workspace := NewWorkspace(paperShape)
		for _, nan := range []float64{math.NaN(), math.Copysign(math.NaN(), -1)} {
			parameters[0] = nan
			network.SetParameters(parameters)
			if got := network.Forward(workspace, features, nil)[0][5]; !math.IsNaN(float64(got)) {
				t.Errorf("a NaN weight gave %v", got)
			}
		}
		parameters[0] = -1e20
		network.SetParameters(parameters)
		got := network.Forward(workspace, features, nil)[0][5]
		want := textbook(paperShape, parameters, features, 5)[0]
		if !(math.Abs(float64(got)-want) < 1e-4) {
			t.Errorf("a saturated node gave %v, want %v", got, want)
		}
	})
}

func TestGradientMatchesFiniteDifferences(t *testing.T) {
	onEveryKernel(t, func(t *testing.T) {
		rapid.Check(t, func(t *rapid.T) {
			shape := drawShape(t, 20)
			seed := rapid.Uint64().Draw(t, "seed")
			parameters, features := randomInput(shape, seed)
			_, coefficients := randomInput(Shape{Features: Outputs}, seed+1)
			network := NewNetwork(shape, toDex)
			g := NewGradient(shape)
			network.Centres = slices.Repeat([]float64{0.5}, shape.Features)
			network.SetParameters(parameters)
			centred := slices.Clone(features)
			for row := range centred {
				for halo := range TileSize {
					centred[row][halo] -= 0.5
				}
			}
			network.Forward(g.Workspace, centred, nil)
			// SELU has a kink at 0, so haloes with a node next to it are left out.
			for layer, l := range shape.Layers() {
				for _, row := range g.rows[g.out[layer]:][:l.Nodes] {
					for halo, h := range row {
						if math.Abs(float64(h)) < 1e-3 {
							coefficients[0][halo], coefficients[1][halo] = 0, 0
						}
					}
				}
			}
			network.Backward(g, (*[Outputs]Row)(coefficients))
			gradient := make([]float64, len(parameters))
			network.Unpack(gradient, g.Sums)

			loss := func(index int, shift float64) (sum float64) {
				defer func(kept float64) { parameters[index] = kept }(parameters[index])
				parameters[index] += shift
				for halo := range TileSize {
					for output, dex := range textbook(shape, parameters, features, halo) {
						sum += float64(coefficients[output][halo]) * dex
					}
				}
				return sum
			}
			for _, index := range rapid.SliceOfN(rapid.IntRange(0, len(parameters)-1), 6, 6).Draw(t, "parameters") {
				want := (loss(index, 1e-6) - loss(index, -1e-6)) / 2e-6
				if !(math.Abs(gradient[index]-want) < 5e-3+1e-4*math.Abs(want)) {
					t.Fatalf("parameter %d: got %v, want %v", index, gradient[index], want)
				}
			}
		})
	})
}

func benchmarkEveryKernel(b *testing.B, tile func()) {
	b.Helper()
	for _, set := range available {
		active = set
		b.Run(set.name, func(b *testing.B) {
			for b.Loop() {
				tile()
			}
			b.ReportMetric(float64(b.N)*TileSize/b.Elapsed().Seconds()/1e6, "Mhaloes/s")
		})
	}
	active = available[0]
}

func BenchmarkForward(b *testing.B) {
	parameters, features := randomInput(paperShape, 1)
	network := NewNetwork(paperShape, toDex)
	workspace := NewWorkspace(paperShape)
	network.SetParameters(parameters)
	benchmarkEveryKernel(b, func() { network.Forward(workspace, features, features) })
}

func BenchmarkForwardAndBackward(b *testing.B) {
	parameters, features := randomInput(paperShape, 1)
	network := NewNetwork(paperShape, toDex)
	g := NewGradient(paperShape)
	network.SetParameters(parameters)
	benchmarkEveryKernel(b, func() {
		network.Forward(g.Workspace, features, features)
		network.Backward(g, (*[Outputs]Row)(features))
	})
}
