package correlation

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"galaxynet/src/formats/params"
	"galaxynet/src/formats/textfile"
	"galaxynet/src/haloes/schema"
)

// Keys say what is measured, and in which bins.
type Keys struct {
	params.Cluster
	params.Binning
}

func (k Keys) names() []string { return textfile.Fields(strings.ToLower(k.ClusterStatistics)) }

func (k Keys) chosen() []statistic {
	return slices.DeleteFunc(slices.Clone(statistics), func(s statistic) bool { return !slices.Contains(k.names(), s.name) })
}

// Check finds the mistakes that do not depend on the box.
func (k Keys) Check() error {
	names := k.names()
	unknown := func(name string) bool {
		return !slices.ContainsFunc(statistics, func(s statistic) bool { return s.name == name })
	}
	if len(names) == 0 || slices.ContainsFunc(names, unknown) {
		return fmt.Errorf("the key ClusterStatistics is %q, but must list some of xi_r, xi_s and wp", k.ClusterStatistics)
	}
	hasArea := !math.IsNaN(k.SurveyArea)
	hasSlice := len(k.SurveyRedshifts) == 2 && k.SurveyRedshifts[0] < k.SurveyRedshifts[1]
	complete := hasArea && hasSlice && slices.Contains(names, xiR)
	if (hasArea || k.SurveyRedshifts != nil) && !complete {
		return errors.New("a cosmic variance needs SurveyArea, the slice's two SurveyRedshifts, and xi_r for the bias")
	}
	return nil
}

// Fields are those that a catalogue must have.
func (k Keys) Fields() schema.Fields {
	fields := schema.Positions | schema.StellarMass.Set()
	for _, s := range k.chosen() {
		fields |= s.fields
	}
	return fields
}
