package kernels

import (
	"math"
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"
)

var (
	massAxis = Axis{First: 4, Step: 0.025, Nodes: 441}
	ssfrAxis = Axis{First: -12, Step: 0.125, Nodes: GridColumns}
)

func randomGalaxies(seed uint64) (logMass, logSFR *Row) {
	random := rand.New(rand.NewPCG(seed, 0))
	logMass, logSFR = new(Row), new(Row)
	for i := range logMass {
		logMass[i] = 7 + 5*random.Float32()
		logSFR[i] = logMass[i] - 13 + 4.8*random.Float32()
	}
	return logMass, logSFR
}

// Cloud-in-cell conserves the number of galaxies and their first moments.
func TestGridConservesMoments(t *testing.T) {
	onEveryKernel(t, func(t *testing.T) {
		rapid.Check(t, func(t *rapid.T) {
			logMass, logSFR := randomGalaxies(rapid.Uint64().Draw(t, "seed"))
			weights := rapid.SliceOfN(rapid.Int32Range(1, 1000), 1, TileSize).Draw(t, "weights")
			var got, want [6]float64
			for i, weight := range weights {
				m := float64(logMass[i])
				s := max(float64(logSFR[i]-logMass[i]), -12)
				for k, moment := range []float64{1, m, s, m * s, math.Pow(10, s), m * math.Pow(10, s)} {
					want[k] += float64(weight) * moment
				}
			}
			grid := NewGrid(massAxis, ssfrAxis)
			if !grid.Add(logMass, logSFR, len(weights), weights) {
				t.Fatal("finite galaxies were refused")
			}
			for index, sum := range grid.Sums {
				m := massAxis.Node(index / GridStride)
				column := index % GridStride
				n := float64(sum) * CountUnit
				s := ssfrAxis.Node(column)
				rate := 0.0
				if column == GridColumns {
					n = 0
					rate = float64(sum) * SSFRUnit
				}
				for k, moment := range []float64{n, n * m, n * s, n * m * s, rate, rate * m} {
					got[k] += moment
				}
			}
			for k, tolerance := range []float64{1e-15, 1e-5, 1e-5, 1e-5, 5e-3, 5e-3} {
				if !(math.Abs(got[k]/want[k]-1) < tolerance) {
					t.Fatalf("moment %d: got %v, want %v", k, got[k], want[k])
				}
			}
		})
	})
}

func TestGridSurvivesWildOutputs(t *testing.T) {
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	values := []float32{-inf, -1e30, -50, 10, 50, 1e30, inf, nan}
	isFinite := func(x float32) bool { return x > -inf && x < inf }
	onEveryKernel(t, func(t *testing.T) {
		for _, mass := range values {
			for _, sfr := range values {
				logMass, logSFR := randomGalaxies(1)
				logMass[77], logSFR[77] = mass, sfr
				grid := NewGrid(massAxis, ssfrAxis)
				if got := grid.Add(logMass, logSFR, TileSize, nil); got != (isFinite(mass) && isFinite(sfr)) {
					t.Errorf("log m = %v, log SFR = %v: finite = %v", mass, sfr, got)
				}
				for _, sum := range grid.Sums {
					if sum < 0 {
						t.Fatalf("log m = %v, log SFR = %v: a sum wrapped round", mass, sfr)
					}
				}
			}
		}
	})
}

func BenchmarkGrid(b *testing.B) {
	logMass, logSFR := randomGalaxies(1)
	grid := NewGrid(massAxis, ssfrAxis)
	benchmarkEveryKernel(b, func() { grid.Add(logMass, logSFR, TileSize, nil) })
}
