package loss

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"galaxynet/kernels"
	obs "galaxynet/src/fitting/observations"
	"galaxynet/src/formats/params"
	"galaxynet/src/testkit"
)

func TestExpectationMatchesMonteCarlo(t *testing.T) {
	const draws, volume = 20000, 1e6
	for _, c := range []struct{ z, error0, sigma float64 }{{0, 0.08, 0.08}, {1, 0.08, 0.14}, {6, 0.08, 0.32}, {0, 0, 0}} {
		keys, header := params.Defaults().Scatter, headerAt(c.z, 100)
		keys.ObservationError0 = c.error0
		threshold := math.Log10(0.5 / header.Cosmology.Age(header.Scale))
		nodes, random := kernels.Axis{First: 9.3, Step: nodeStep, Nodes: 11}, rand.New(rand.NewPCG(1, 2))
		var logMass, logSFR kernels.Row
		n, quenched, ssfr, sfr := make([]float64, nodes.Nodes), make([]float64, nodes.Nodes), make([]float64, nodes.Nodes), 0.0
		for i := range logMass {
			// These keep clear of the windows' edges, which are sharp when there is no error.
			m := 9.01 + 0.1*float64(i%16) + 0.08*random.Float64()
			f := m + threshold + 0.4*random.NormFloat64() - 9*float64(i%9/8)
			logMass[i], logSFR[i] = float32(m), float32(f)
			for range draws {
				seenMass, seenSFR := m+c.sigma*random.NormFloat64(), max(f, m-12)+c.sigma*random.NormFloat64()
				sfr += math.Exp(math.Ln10*seenSFR) / draws
				below := int(math.Floor((seenMass - nodes.First) / nodeStep))
				for node := max(0, below); node <= min(below+1, nodes.Nodes-1); node++ {
					n[node] += 1.0 / draws
					ssfr[node] += math.Exp(math.Ln10*(seenSFR-seenMass)) / draws
					if seenSFR-seenMass < threshold {
						quenched[node] += 1.0 / draws
					}
				}
			}
		}
		testkit.OnEveryKernel(t, func(t *testing.T) {
			observer := NewObserver(header, keys, nodes)
			table, grid := observer.NewTable(), observer.NewGrid()
			grid.Add(&logMass, &logSFR, kernels.TileSize, nil)
			table.Tabulate(grid, 0, nodes.Nodes)
			for node := range nodes.Nodes {
				name := fmt.Sprintf("%v, node %d: ", c, node)
				testkit.Near(t, name+"smf", table.Values[obs.SMF][node], math.Log10((n[node]+0.01)/(0.2*volume)), 0.003)
				testkit.Near(t, name+"fq", table.Values[obs.FQ][node], quenched[node]/(n[node]+0.01), 0.003)
				testkit.Near(t, name+"ssfr", table.Values[obs.SSFR][node], math.Log10(ssfr[node]/(n[node]+0.01)), 0.006)
			}
			testkit.Near(t, "csfrd", table.Values[obs.CSFRD][0], math.Log10(sfr/volume), 0.003)

			table.Tabulate(grid, 0, nodes.Nodes)
			testkit.Near(t, "an empty smf", table.Values[obs.SMF][3], math.Log10(0.01/(0.2*volume)), 1e-12)
			testkit.Near(t, "an empty fq", table.Values[obs.FQ][3], 0, 0)
			testkit.Near(t, "an empty ssfr", table.Values[obs.SSFR][3], -12, 1e-12)
		})
	}
}
