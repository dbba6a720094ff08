package shard_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat"

	"galaxynet/src/fitting/shard"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/machine/mpi"
	"galaxynet/src/machine/threads"
	"galaxynet/src/testkit"
	"galaxynet/src/testkit/haloes"
)

func TestThinningAndProfilesKeepToTheCatalogue(t *testing.T) {
	sources, model := haloes.Open(testkit.Data(t, "box/emerge/galaxies.S55.h5")), haloes.Model()
	snapshots := testkit.Must(shard.Load(mpi.Self, threads.NewPool(1), sources, shard.Needs{Model: model, Sampling: true}))
	var weighed shard.MassCounts
	thinned := snapshots[0].Thin(mpi.Self, 10, 1)
	for halo, mass := range thinned.PeakMass {
		weighed[shard.MassBin(mass)] += int64(thinned.Weights[halo])
	}
	if weighed != *snapshots[0].PeakMasses || thinned.Haloes > snapshots[0].Haloes/4 {
		t.Errorf("the weights of %d thinned haloes do not add up to the mass function", thinned.Haloes)
	}

	var logs []float64
	for _, row := range haloes.Rows(sources[0]) {
		if mass := row.Values[schema.HaloMassPeak]; 11.5 <= mass && mass < 11.75 {
			logs = append(logs, math.Log10(float64(row.Values[schema.Concentration])))
		}
	}
	input, _ := model.Input("Concentration")
	mean, spread := math.NaN(), math.NaN()
	for _, bin := range shard.Domain(snapshots).Snapshots[0].Profile {
		if bin.LogMass == 11.5 {
			mean, spread = float64(bin.Means[input.Row]), float64(bin.Spreads[input.Row])
		}
	}
	testkit.Near(t, "mean log concentration", mean, stat.Mean(logs, nil), 0.002)
	testkit.Near(t, "its spread", spread, stat.PopStdDev(logs, nil), 0.002)
}
