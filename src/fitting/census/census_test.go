package census

import (
	"math"
	"math/rand/v2"
	"testing"

	"galaxynet/src/formats/params"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/machine/device"
	"galaxynet/src/machine/mpi"
	"galaxynet/src/machine/threads"
	"galaxynet/src/testkit"
	"galaxynet/src/testkit/haloes"
)

func TestProfileGivesPercentilesAndGaps(t *testing.T) {
	p := newProfile()
	random := rand.New(rand.NewPCG(1, 2))
	for range 100_000 {
		p.add(11+0.2*random.Float64(), -1.5+0.3*random.NormFloat64())
	}
	for range 20 {
		p.add(10.9, -2)
		p.add(11.5, math.Inf(-1))
	}
	p.add(11.7, -1)
	bins := p.bins(mpi.Self, 10)
	if len(bins) != 5 || bins[0].Fitted || !bins[1].Fitted || bins[3].Fitted {
		t.Fatalf("got %+v", bins)
	}
	if !math.IsNaN(bins[2].Y) || !math.IsNaN(bins[4].Y) || bins[4].Galaxies != 1 {
		t.Errorf("the gaps are %+v and %+v", bins[2], bins[4])
	}
	testkit.Near(t, "mass", bins[1].X, 11.1, 0.005)
	testkit.Near(t, "median", bins[1].Y, -1.5, 0.005)
	testkit.Near(t, "16th", bins[1].Low, -1.798, 0.005)
	testkit.Near(t, "84th", bins[1].High, -1.202, 0.005)
}

func TestEveryHaloIsCountedAndWhatCannotBeFittedSaysWhy(t *testing.T) {
	sources, remove := haloes.Toy()
	defer remove()
	model := testkit.Must(network.New(params.Training{Layers: "2", Features: "Halo_mass"}, schema.HaloFields, 1))
	c := New(mpi.Self, device.CPU(threads.NewPool(2)), params.Defaults().Relations, model, nil)
	s := testkit.Must(c.Take(sources[0]))
	var binned int64
	for _, b := range s.Fits[StellarShare].Bins {
		binned += b.Galaxies
	}
	if s.InRange != 2000 || binned != 2000 || s.PublishedLabels || s.Pictures[OfSupervised][StellarMass] != nil {
		t.Errorf("%d haloes in the bins of %+v", binned, s)
	}
	labels := s.Pictures[OfLabels][StellarMass]
	for cell, count := range labels.Counts {
		if count > 0 {
			testkit.Near(t, "the labels' log sSFR", labels.Means[cell], -10, 1e-4)
		}
	}
	efficiency := Follow(Efficiency, []*Snapshot{s})
	if efficiency.Fits[0].String() != "the haloes have no growth rate" || efficiency.Trends["beta"] != nil {
		t.Errorf("%+v", efficiency)
	}
}
