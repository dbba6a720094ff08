package ranking

import (
	"fmt"
	"testing"

	"galaxynet/src/fitting/shard"
	"galaxynet/src/formats/params"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/machine/mpi"
	"galaxynet/src/machine/threads"
	"galaxynet/src/numerics/forest"
	"galaxynet/src/testkit"
	"galaxynet/src/testkit/haloes"
)

func toyExamples(wanted int) (*Examples, error) {
	sources, remove := haloes.Toy()
	defer remove()
	model := testkit.Must(network.New(params.Training{Layers: "1", Features: "Concentration,Halo_mass,Halo_spin"}, schema.HaloFields, 1))
	pool := threads.NewPool(2)
	snapshots := testkit.Must(shard.Load(mpi.Self, pool, sources, shard.Needs{Model: model, Labels: true, Sampling: true}))
	return NewExamples(mpi.Self, pool, snapshots, model, wanted, 1)
}

func ExampleRank() {
	examples := testkit.Must(toyExamples(2000)) // whose galaxies follow from the halo mass alone
	r := Rank(examples, forest.Settings{Trees: 4, SplitFeatures: 3, MinSplit: 6}, func(int, string) {})
	fmt.Printf("impurity %.2f, permutation %.2f\n", r.Importance["Halo_mass"], r.Permutation["Halo_mass"])
	steps := r.Remove()
	fmt.Println("the last of", len(steps), "to go is", steps[len(steps)-1].Least)
	// Output:
	// impurity 1.00, permutation 1.00
	// the last of 3 to go is Halo_mass
}

func TestAGridSearchDoesWhatItPlans(t *testing.T) {
	keys := params.Forest{GridTrees: []float64{4, 2}, GridFeatures: []float64{1, 3, 10}, GridMinSplits: []float64{2, 400}, GridHaloes: 1e6}
	search := testkit.Must(NewGrid(keys)).On(testkit.Must(toyExamples(2000)))
	var grown int
	trials := search.Run(func(trees int, _ string) { grown = trees })
	if len(trials) != 16 || search.Points() != 16 || grown != search.Trees() || search.Haloes() != 1600 {
		t.Fatalf("%d trials and %d trees, from %+v", len(trials), grown, search.grid)
	}
	if best, worst := trials[0], trials[len(trials)-1]; best.MinSplit != 2 || best.SplitFeatures != 3 || worst.MinSplit != 400 {
		t.Errorf("the best is %+v, and the worst %+v", best, worst)
	}
}

func TestMistakesAreRefused(t *testing.T) {
	_, err := NewGrid(params.Forest{GridTrees: []float64{1.5}})
	testkit.Refused(t, err, "GridTrees", "whole number")
	_, err = toyExamples(5)
	testkit.Refused(t, err, "needs at least 20")
}
