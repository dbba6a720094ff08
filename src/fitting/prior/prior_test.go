package prior

import (
	"math"
	"testing"

	"galaxynet/kernels"
	"galaxynet/src/fitting/shard"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/machine/device"
	"galaxynet/src/machine/mpi"
	"galaxynet/src/machine/threads"
	"galaxynet/src/numerics/random"
	"galaxynet/src/testkit"
	"galaxynet/src/testkit/haloes"
)

func around(t *testing.T, model *network.Model, strength float64) *Prior {
	t.Helper()
	pool := threads.NewPool(2)
	snapshots := testkit.Must(shard.Load(mpi.Self, pool, haloes.Open(testkit.Data(t, "box/emerge/galaxies.S*.h5")),
		shard.Needs{Model: model, Sampling: true}))
	for i, s := range snapshots {
		snapshots[i] = s.Thin(mpi.Self, ProbesPerBin, 1)
	}
	return New(mpi.Self, device.CPU(pool), snapshots, model, strength)
}

// shifted is the test model with all masses moved, at the same SFRs.
func shifted(dex float64) *network.Model {
	m := haloes.Model()
	m.Layers()[2].Bias[0] += dex * 0.99 / 7 / 1.0507009873554805
	return m
}

func penalty(r *Prior, m *network.Model) float64 {
	return r.Gradient(m.Pack(), kernels.NewGradient(m.Shape).Sums)
}

func TestAUniformShiftCostsItsSquareInEveryBin(t *testing.T) {
	r := around(t, shifted(-1.5), 3)
	testkit.Near(t, "at the centre", penalty(r, shifted(-1.5)), 0, 0.01)
	want := 3 * float64(len(r.bins)) * (math.Pow(0.2/widths[0].shift, 2) + math.Pow(0.2/widths[1].shift, 2))
	testkit.Near(t, "0.2 dex away", penalty(r, shifted(-1.7)), want, 0.01*want)
	if len(r.logScales) != 19 {
		t.Errorf("ten snapshots gave %d epochs", len(r.logScales))
	}
}

func TestLimitsHoldWithoutAnyStrength(t *testing.T) {
	r, falling := around(t, shifted(-1.5), 0), shifted(0)
	falling.Layers()[2].Weights[0][1] = -0.2
	if free, heavy, fallen := penalty(r, shifted(-1)), penalty(r, shifted(2)), penalty(r, falling); !(free < 1) ||
		!(heavy > 100) || !(fallen > 100) {
		t.Errorf("within the limits %g, above the baryons %g, falling with peak mass %g", free, heavy, fallen)
	}
}

func TestGradientMatchesFiniteDifferences(t *testing.T) {
	r := around(t, haloes.Model(), 2)
	r.Perturb(random.Key(1))
	for name, slope := range map[string]float64{"within the limits": 0.8, "above the baryons": 1.6, "falling": 0.05} {
		moved := haloes.Model()
		moved.Layers()[2].Weights[0][1], moved.Layers()[2].Weights[1][2] = slope, -0.1
		haloes.CheckGradient(t, name, moved, 0.01, r.Gradient)
	}
}

func TestAStrippedGalaxyMayNotGainWhatItDoesNotForm(t *testing.T) {
	quenched := func(growth float64) *network.Model {
		m := shifted(-2)
		m.Layers()[2].Bias[1] = -0.2
		m.Layers()[2].Weights[0][4] += growth // of the mass with the scale factor
		return m
	}
	r := around(t, quenched(0), 0)
	if still, growing := penalty(r, quenched(0)), penalty(r, quenched(0.1)); !(growing > 100 && growing > 20*still) {
		t.Errorf("at a constant mass %g, and growing by 0.7 dex per unit of a %g", still, growing)
	}
}
