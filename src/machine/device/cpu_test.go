package device

import (
	"slices"
	"testing"

	"galaxynet/src/machine/threads"
)

func TestResultsDoNotDependOnTheThreads(t *testing.T) {
	trial := NewTrial(PaperShape, 2, 5000, 5)
	one, three := CPU(threads.NewPool(1)), CPU(threads.NewPool(3))
	if !slices.Equal(trial.Forward(one, Single), trial.Forward(three, Single)) {
		t.Error("the forward passes differ")
	}
	if !slices.Equal(trial.Gradient(one), trial.Gradient(three)) {
		t.Error("the gradients differ")
	}
	populations := []Population{trial.Population}
	want := trial.moments(one.NewCensus(populations, false), Single)
	if got := trial.moments(three.NewCensus(populations, false), Single); !slices.Equal(got, want) {
		t.Errorf("the census gives %v, want %v", got, want)
	}
	for _, metric := range Metrics() {
		if !slices.Equal(trial.Pairs(one, metric), trial.Pairs(three, metric)) {
			t.Errorf("the pair counts differ, for %+v", metric)
		}
	}
}
