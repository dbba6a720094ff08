package catalogue

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"galaxynet/src/formats/params"
	"galaxynet/src/haloes/cosmology"
	"galaxynet/src/haloes/schema"
)

// Statement is what one file says of its simulation.
type Statement struct {
	Path       string
	attributes [attributeCount]stated
	units      [unitCount]unit // of a halo finder's columns

	massDefinition schema.MassDefinition
}

// NewStatement is that of a file which states nothing, and is in Rockstar's units.
func NewStatement(path string) *Statement { return &Statement{Path: path, units: rockstarUnits} }

// stated is a number in a file, with the uncertainty that its digits leave.
type stated struct {
	value, rounding float64
	path            string // "" if no file states it
	perH            bool
}

// agrees allows for the digits, and for a value that has passed through a float32.
func (s stated) agrees(other stated) bool {
	const float32Rounding = 1e-6
	return math.Abs(s.value-other.value) <= s.rounding+other.rounding+float32Rounding*math.Abs(s.value)
}

// check refuses values that no simulation has.
func (s *Statement) check() error {
	allowed := [...]struct{ least, most float64 }{
		scaleFactor: {leastScale, mostScale}, hubble: {0.1, 2}, omegaMatter: {0.01, 1},
		omegaLambda: {0, 1}, omegaBaryon: {0, 1}, boxSize: {1e-3, 1e7},
	}
	for a, limit := range allowed {
		if v := s.attributes[a]; v.path != "" && !(limit.least <= v.value && v.value <= limit.most) {
			return fmt.Errorf("%s: %s is %g, but must lie between %g and %g", s.Path, attributeNames[a], v.value, limit.least, limit.most)
		}
	}
	return nil
}

// common is the value on which all files that state one agree, without h.
func common(statements []*Statement, a attribute, h float64) (first stated, err error) {
	for _, statement := range statements {
		s := statement.attributes[a]
		if s.perH {
			s.value /= h
			s.rounding /= h
		}
		if first.path == "" {
			first = s
		} else if s.path != "" && !s.agrees(first) && !math.IsNaN(h) {
			return first, fmt.Errorf("%s is %.7g in %s but %.7g in %s: all files must come from one simulation",
				attributeNames[a], first.value, first.path, s.value, s.path)
		}
	}
	return first, nil
}

// Settle finds the box and cosmology that all files and the user's keys share, and fills in the
// keys that were not given. The header has no scale factor yet.
func Settle(statements []*Statement, given *params.Simulation) (schema.Header, error) {
	keys := []struct {
		attribute
		name  string
		value *float64
	}{
		{hubble, "HubbleParam", &given.HubbleParam}, {omegaMatter, "Omega0", &given.Omega0},
		{omegaLambda, "OmegaLambda", &given.OmegaLambda}, {omegaBaryon, "OmegaBaryon", &given.OmegaBaryon},
		{boxSize, "BoxSize", &given.BoxSize},
	}
	var values [attributeCount]float64
	var unstated, wanted []string
	for _, key := range keys {
		name := attributeNames[key.attribute]
		unit, unitName := 1.0, ""
		if key.attribute == boxSize {
			unit, unitName = given.UnitLengthInMpc/values[hubble], " Mpc"
		}
		first, err := common(statements, key.attribute, values[hubble])
		if err != nil {
			return schema.Header{}, err
		}
		switch user := (stated{value: *key.value * unit}); {
		case first.path == "" && math.IsNaN(*key.value) && key.attribute != omegaBaryon:
			unstated = append(unstated, name)
			wanted = append(wanted, key.name)
			first.value = math.NaN()
		case math.IsNaN(user.value):
		case first.path == "":
			first = user
		case !first.agrees(user):
			return schema.Header{}, fmt.Errorf("%s is %g, but %s has %s = %.7g%s, which is %s %.7g",
				key.name, *key.value, first.path, name, first.value, unitName, key.name, first.value/unit)
		}
		values[key.attribute] = first.value
		if math.IsNaN(*key.value) && (first.value > 0 || key.attribute == omegaLambda) {
			*key.value = first.value / unit
		}
	}
	if wanted != nil {
		return schema.Header{}, fmt.Errorf("%s does not state its %s: give %s",
			statements[0].Path, strings.Join(unstated, ", "), strings.Join(wanted, ", "))
	}
	if values[omegaBaryon] > values[omegaMatter] {
		return schema.Header{}, errors.New("OmegaBaryon exceeds Omega0, which includes it")
	}
	definition, err := commonMassDefinition(statements)
	if err != nil {
		return schema.Header{}, err
	}
	return schema.Header{BoxSize: values[boxSize], MinStellarMass: math.Inf(-1), MassDefinition: definition, Cosmology: cosmology.Cosmology{
		H: values[hubble], OmegaMatter: values[omegaMatter], OmegaLambda: values[omegaLambda], OmegaBaryon: values[omegaBaryon],
	}}, nil
}
