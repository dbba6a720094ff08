package loss

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat/distuv"

	"galaxynet/kernels"
	obs "galaxynet/src/fitting/observations"
	"galaxynet/src/fitting/shard"
	"galaxynet/src/formats/params"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/machine/device"
	"galaxynet/src/machine/mpi"
	"galaxynet/src/machine/threads"
	"galaxynet/src/testkit"
	"galaxynet/src/testkit/haloes"
)

var pool = threads.NewPool(2)

func onCPU(packed *kernels.Network, sums []float64) Network {
	return Network{device.CPU(pool), packed, sums}
}

func realBox(t *testing.T, model *network.Model) (*Evaluator, []*shard.Snapshot) {
	t.Helper()
	p := params.Defaults()
	sources := haloes.Open(testkit.Data(t, "box/emerge/galaxies.S*.h5"))
	set := testkit.Must(obs.Read(testkit.Observations(t), 0.6777))
	set.AddGlobalErrors(p.Loss)
	snapshots := testkit.Must(shard.Load(mpi.Self, pool, sources,
		shard.Needs{Model: model, Labels: true, Sampling: true, WholeBox: true, Clustering: ClusteringSnapshot(set, sources)}))
	return NewEvaluator(mpi.Self, device.CPU(pool), testkit.Must(NewCells(set, p.Loss, snapshots)), snapshots, p.Scatter, 1), snapshots
}

// exactly is a one-point statistic at a node, galaxy by galaxy, with no grid.
func exactly(statistic obs.Statistic, s *shard.Snapshot, node float64) float64 {
	sigma := 0.08 + 0.06*min(1/s.Scale-1, 4)
	normal, boost := distuv.Normal{Sigma: sigma}, math.Exp(math.Pow(math.Ln10*sigma, 2)/2)
	threshold, volume := math.Log10(0.5/s.Cosmology.Age(s.Scale)), math.Pow(s.BoxSize, 3)
	n, sum := 0.01, 0.0
	for halo := range s.Haloes {
		m := float64(*s.Labels.At(halo, 0))
		ssfr, low, high := max(float64(*s.Labels.At(halo, 1))-m, -12), node-0.1-m, node+0.1-m
		n += normal.CDF(high) - normal.CDF(low)
		switch tilt := math.Ln10 * sigma * sigma; {
		case statistic == obs.CSFRD:
			sum += boost * math.Pow(10, m+ssfr)
		case statistic == obs.SSFR:
			sum += boost * boost * math.Pow(10, ssfr) * (normal.CDF(high+tilt) - normal.CDF(low+tilt))
		case statistic == obs.FQ && math.Abs(node-m) < 0.1+7*sigma:
			sum += quad.Fixed(func(e float64) float64 { return normal.Prob(e) * normal.CDF(threshold-ssfr+e) }, low, high, 8, nil, 0)
		}
	}
	return [...]float64{math.Log10(n / (0.2 * volume)), sum / n, math.Log10((sum + 1e-14) / n), math.Log10(sum / volume)}[statistic]
}

func TestLossOfTheRealBoxMatchesADirectSum(t *testing.T) {
	e, snapshots := realBox(t, nil)
	got := e.Values(Labels{})
	want := append([]float64(nil), got...)
	for i, cell := range e.Cells.List {
		if cell.Statistic == obs.WP {
			continue
		}
		known := map[float64]float64{}
		at := func(node float64) float64 {
			if _, found := known[node]; !found {
				known[node] = exactly(cell.Statistic, snapshots[cell.Snapshot], node/10)
			}
			return known[node]
		}
		var sum, weights float64
		for _, p := range cell.points {
			node, fraction := math.Modf(10 * p.LogMass)
			sum += p.Weight / (p.Sigma * p.Sigma) * ((1-fraction)*at(node) + fraction*at(node+1))
			weights += p.Weight / (p.Sigma * p.Sigma)
		}
		want[i] = sum / weights
	}
	for statistic := range obs.Statistics {
		exact := e.Cells.Score(want)[statistic]
		testkit.Near(t, statistic.String(), e.Cells.Score(got)[statistic], exact, 0.001*exact)
	}
}

func TestOutputsThatAreNotFiniteCostInfinitely(t *testing.T) {
	model := testkit.Must(network.New(params.Defaults().Training, schema.HaloFields, 1))
	e, _ := realBox(t, model)
	before := e.Cells.Score(e.Values(onCPU(model.Pack(), nil)))
	broken := model.Pack()
	broken.SetParameters(append([]float64{math.NaN()}, model.Parameters[1:]...))
	if got := e.Cells.Score(e.Values(onCPU(broken, nil))).Total(); !math.IsInf(got, 1) {
		t.Errorf("the loss is %v", got)
	}
	if after := e.Cells.Score(e.Values(onCPU(model.Pack(), nil))); after != before || !(before.Total() < math.Inf(1)) {
		t.Errorf("the failure changed the next loss from %v to %v", before, after)
	}
}

// inTurn hides that a model is a network, which the evaluator would run in a pass of its own.
type inTurn struct{ Model }

func TestAnyModelGetsTheValuesThatANetworkDoes(t *testing.T) {
	model := haloes.Model()
	model.Capped = true
	e, _ := realBox(t, model)
	if packed := onCPU(model.Pack(), nil); !slices.Equal(e.Values(inTurn{packed}), e.Values(packed)) {
		t.Error("the values differ")
	}
}
