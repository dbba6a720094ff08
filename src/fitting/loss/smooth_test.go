package loss

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"galaxynet/kernels"
	obs "galaxynet/src/fitting/observations"
	"galaxynet/src/fitting/shard"
	"galaxynet/src/formats/params"
	"galaxynet/src/machine/mpi"
	"galaxynet/src/testkit"
	"galaxynet/src/testkit/haloes"
)

func only(statistic obs.Statistic, cells *Cells) Target {
	return cells.Target().Without(func(cell int) bool { return cells.List[cell].Statistic != statistic })
}

func TestGradientOfEachStatisticMatchesFiniteDifferences(t *testing.T) {
	model := haloes.Model()
	exact, snapshots := realBox(t, model)
	var thinned []*shard.Snapshot
	for _, s := range snapshots {
		thinned = append(thinned, s.Thin(mpi.Self, 100, 1))
	}
	for name, own := range map[string][]*shard.Snapshot{"all": snapshots, "thinned": thinned} {
		smooth := NewSmooth(exact, own, params.Defaults().Scatter)
		values := smooth.Anchor(onCPU(model.Pack(), nil))
		for statistic := range obs.Statistics {
			target := only(statistic, exact.Cells)
			loss := haloes.CheckGradient(t, name+" "+statistic.String(), model, 0.01,
				func(network *kernels.Network, sums []float64) float64 {
					return smooth.Gradient(onCPU(network, sums), target, nil)
				})
			testkit.Near(t, "the loss at the anchor", loss, exact.Cells.Score(values)[statistic], 1e-9*loss)
		}
	}
}

func TestGradientOfTheTrendsUnderTheCeilingMatchesFiniteDifferences(t *testing.T) {
	model := haloes.Model()
	model.Layers()[2].Bias[1] += 0.16 // which takes some galaxies to the ceiling
	exact, snapshots := realBox(t, model)
	free := exact.Cells.Score(exact.Values(onCPU(model.Pack(), nil)))
	model.Capped = true
	exact.Cells.Watch(snapshots)
	exact = NewEvaluator(mpi.Self, exact.device, exact.Cells, snapshots, params.Defaults().Scatter, 1)
	smooth, trends := NewSmooth(exact, snapshots, params.Defaults().Scatter), exact.Cells.Target().Trends()
	values := smooth.Anchor(onCPU(model.Pack(), nil))
	if capped := exact.Cells.Score(values); !(math.Abs(capped[obs.SSFR]/free[obs.SSFR]-1) > 1e-3) || !(trends.Penalty(values) > 1) {
		t.Fatalf("from %v to %v under the ceiling, with a penalty of %g", free, capped, trends.Penalty(values))
	}
	testkit.Near(t, "the stand-in's offsets", floats.Norm(smooth.offsets[:exact.Cells.Count()[obs.SMF]], 2), 0, 1e-9)
	for name, target := range map[string]Target{"trends": only(obs.Statistics, exact.Cells), "csfrd": only(obs.CSFRD, exact.Cells)} {
		// A trend is a small difference of values, in which the kinks of the grid count for more.
		haloes.CheckGradient(t, name, model, 0.03, func(network *kernels.Network, sums []float64) float64 {
			return smooth.Gradient(onCPU(network, sums), target, trends)
		})
	}
}

func TestSoftSamplesPredictTheChangeOfTheExactWp(t *testing.T) {
	model := haloes.Model()
	exact, snapshots := realBox(t, model)
	smooth := NewSmooth(exact, snapshots, params.Defaults().Scatter)
	before := smooth.Anchor(onCPU(model.Pack(), nil))
	layers := model.Layers()
	layers[len(layers)-1].Weights[0][0] -= 0.15 // satellites, which have lost mass, gain stars
	layers[len(layers)-1].Weights[0][1] += 0.15
	predicted, after := smooth.values(onCPU(model.Pack(), nil)), exact.Values(onCPU(model.Pack(), nil))
	var got, want []float64
	for i, cell := range exact.Cells.List {
		if cell.Statistic == obs.WP {
			got, want = append(got, (predicted[i]+smooth.offsets[i]-before[i])/cell.Sigma), append(want, (after[i]-before[i])/cell.Sigma)
		}
	}
	if t.Logf("%.2f\n%.2f", got, want); !(slices.Max(want) > 0.3) {
		t.Errorf("wp hardly changed: %.2f", want)
	}
	testkit.Near(t, "error over change", floats.Distance(got, want, 2)/floats.Norm(want, 2), 0, 0.5)
}
