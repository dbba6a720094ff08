package checkpoint

import (
	"slices"
	"testing"
)

func TestDifferences(t *testing.T) {
	for name, c := range map[string]struct {
		stored, present Settings
		want            []string
	}{
		"an omitted default":              {Settings{}, Settings{"TrainEpochs": "100", "Features": ""}, nil},
		"an omitted default that changed": {Settings{}, Settings{"TrainEpochs": "200"}, []string{"TrainEpochs"}},
		"a stated default that changed":   {Settings{"TrainEpochs": "200"}, Settings{"TrainEpochs": "100"}, []string{"TrainEpochs"}},
		"a key stated to have no value":   {Settings{"Layers": ""}, Settings{"Layers": "4x16+2x8"}, []string{"Layers"}},
		"a swarm":                         {Settings{}, Settings{"Optimiser": "swarm"}, nil},
		"a swarm resumed by gradients":    {Settings{}, Settings{"Optimiser": "gradient"}, []string{"Optimiser"}},
		"a file that was only copied": {
			Settings{FilesByContent: "a", FilesByTime: "1"}, Settings{FilesByContent: "a", FilesByTime: "2"}, nil,
		},
		"a file known by its time": {
			Settings{FilesByTime: "1"}, Settings{FilesByContent: "a", FilesByTime: "2"}, []string{FilesByTime},
		},
	} {
		if got := c.stored.Differences(c.present); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
