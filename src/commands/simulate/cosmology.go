package simulate

import (
	"fmt"
	"math"
	"regexp"

	"galaxynet/src/formats/params"
	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/surveys/halobox"
)

// property is a key of the simulation that a column of BoxTable may give, under any of its usual names.
type property struct {
	key     string
	columns *regexp.Regexp
	toKey   func(float64) float64 // from the column's value; nil if they are the same
	of      func(*catalogue.Snapshot) float64
	// slack is by how much a header may differ, beyond the rounding of the table.
	slack float64
}

// A column in lower case, such as omega_m, is Omega h^2 by convention, and so matches no pattern for that Omega.
var properties = []property{
	{key: "Omega0", columns: regexp.MustCompile(`^(?i)omega_?0$`), of: omegaMatter},
	// Omega_m may count the neutrinos where a header does not, hence the slack.
	{key: "Omega0", columns: regexp.MustCompile(`^O(?i)(mega_?m(atter)?|m)_?0?$`), of: omegaMatter, slack: 0.02},
	{key: "OmegaLambda", columns: regexp.MustCompile(`^(?i)omega_?l(ambda)?$`),
		of: func(s *catalogue.Snapshot) float64 { return s.Cosmology.OmegaLambda }},
	{key: "OmegaBaryon", columns: regexp.MustCompile(`^((?i)omegabaryon|O(?i)(mega_?b(aryon)?|b)0?)$`),
		of: func(s *catalogue.Snapshot) float64 { return s.Cosmology.OmegaBaryon }},
	{key: "HubbleParam", columns: regexp.MustCompile(`^(h0?|(?i)hubble_?(param)?)$`), of: hubble},
	{key: "HubbleParam", columns: regexp.MustCompile(`^H_?0$`), of: hubble, toKey: func(h0 float64) float64 { return h0 / 100 }},
	{key: "BoxSize", columns: regexp.MustCompile(`^(?i)(box_?size|l_?box)$`),
		of: func(s *catalogue.Snapshot) float64 { return halobox.Size(s.Header) }},
	{key: "ScaleFactor", columns: regexp.MustCompile(`^(?i)scale_?(factor)?$`), of: scale},
	{key: "ScaleFactor", columns: regexp.MustCompile(`^(z|(?i)redshift)$`), of: scale,
		toKey: func(z float64) float64 { return 1 / (1 + z) }},
}

func omegaMatter(s *catalogue.Snapshot) float64 { return s.Cosmology.OmegaMatter }
func hubble(s *catalogue.Snapshot) float64      { return s.Cosmology.H }
func scale(s *catalogue.Snapshot) float64       { return s.Scale }

// stated is a property as one row of BoxTable has it.
type stated struct {
	property
	column string
	value  float64 // as the key takes it
}

func (l *library) statedBy(box int) (all []stated) {
	for column, name := range l.Names {
		for _, p := range properties {
			if !p.columns.MatchString(name) {
				continue
			}
			value := l.Values[box][column]
			if p.toKey != nil {
				value = p.toKey(value)
			}
			all = append(all, stated{p, name, value})
		}
	}
	return all
}

// openSources takes a box's cosmology from its headers, and what they lack from BoxTable or else the keys.
// fromTable says that the headers and the keys alone did not do.
func (l *library) openSources(box int, by catalogue.Readers) (sources []*catalogue.Snapshot, fromTable bool, err error) {
	row := l.statedBy(box)
	keys := *l.job.Parameters
	for _, s := range row {
		if err := s.unset(&keys); err != nil {
			return nil, false, fmt.Errorf("%s: %w", l.Path, err)
		}
	}
	simulation := keys.Simulation
	sources, err = catalogue.Open(l.paths[box], keys.Input, &simulation, by)
	fromTable = err != nil && row != nil
	if fromTable {
		var filled *params.Parameters
		if filled, err = fillIn(&keys, row); err != nil {
			return nil, false, fmt.Errorf("%s: %w", l.Describe(box), err)
		}
		sources, err = catalogue.Open(l.paths[box], filled.Input, &filled.Simulation, by)
	}
	if err != nil {
		return nil, false, err
	}
	const rounding = 0.01
	for _, s := range row {
		if own := s.of(sources[0]); own > 0 && math.Abs(own-s.value) > rounding*own+s.slack {
			return nil, false, fmt.Errorf("%s: the column %s gives %s = %g, but %s has %g: mend the table, or rename the column if it is "+
				"something else", l.Describe(box), s.column, s.key, s.value, l.paths[box][0], own)
		}
	}
	return sources, fromTable, nil
}

// unset clears the key for which a column stands. A parameter file may hold it for another run, but the command line may not.
func (s stated) unset(keys *params.Parameters) error {
	if keys.Typed(s.key) {
		return fmt.Errorf("the column %s and the command line both give %s: leave one out", s.column, s.key)
	}
	byName := map[string]*float64{
		"Omega0": &keys.Omega0, "OmegaLambda": &keys.OmegaLambda, "OmegaBaryon": &keys.OmegaBaryon,
		"HubbleParam": &keys.HubbleParam, "BoxSize": &keys.BoxSize, "ScaleFactor": &keys.ScaleFactor,
	}
	*byName[s.key] = math.NaN()
	return nil
}

// fillIn gives the keys a row's values. With Omega0 from the table, and no column for OmegaLambda, the box is flat.
func fillIn(keys *params.Parameters, row []stated) (*params.Parameters, error) {
	filled := keys
	for _, s := range row {
		var err error
		if filled, err = filled.Varied([]string{s.key}, []float64{s.value}); err != nil {
			return nil, fmt.Errorf("the column %s gives %s = %g, which is impossible", s.column, s.key, s.value)
		}
	}
	if !math.IsNaN(keys.Omega0) || math.IsNaN(filled.Omega0) {
		return filled, nil
	}
	flat := 1 - filled.Omega0
	if math.Abs(keys.OmegaLambda-flat) > mostCurvature {
		return nil, fmt.Errorf("its Omega0 of %g and the key OmegaLambda make it curved: leave out the key, or make a column of it",
			filled.Omega0)
	}
	if math.IsNaN(filled.OmegaLambda) {
		filled.OmegaLambda = flat
	}
	return filled, nil
}
