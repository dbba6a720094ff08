package suite

import (
	"fmt"
	"testing"
)

func TestMeasurementsDifferInWhatBothRecord(t *testing.T) {
	simulated := &Measurement{Keys: map[string]string{"MaskFile": "a", "KBins": "1,2", "BoxSize": "500"}, Redshifts: []float64{0.5, 0.5}}
	for want, observed := range map[string]*Measurement{
		"[]":                               {Keys: map[string]string{"KBins": "1,2", "SampleLogMass": "10"}, Redshifts: []float64{0.51}},
		"[MaskFile (none against a)]":      {Keys: map[string]string{"MaskFile": ""}},
		"[the redshift (1 against [0.5])]": {Redshifts: []float64{1}},
	} {
		if got := fmt.Sprint(simulated.Differences(observed)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
