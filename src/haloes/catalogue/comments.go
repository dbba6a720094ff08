package catalogue

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"galaxynet/src/formats/table"
	"galaxynet/src/formats/textfile"
	"galaxynet/src/haloes/schema"
)

// finderNames are Rockstar's and Consistent Trees' names for attributes.
var finderNames = map[string]attribute{
	"a": scaleFactor, "h": hubble, "h0": hubble, "om": omegaMatter, "omega_m": omegaMatter,
	"ol": omegaLambda, "omega_l": omegaLambda, "ob": omegaBaryon, "omega_b": omegaBaryon, "full box size": boxSize,
}

// unit is how many of ours a file's is.
type unit struct {
	factor float64
	perH   bool
}

// The quantities that have a unit in a halo finder's files.
const (
	massUnit     = iota // Msun
	rateUnit            // Msun/yr
	positionUnit        // comoving Mpc
	radiusUnit          // comoving kpc
	unitCount
)

var rockstarUnits = [unitCount]unit{{1, true}, {1, true}, {1, true}, {1, true}}

// These match a line in small letters, with single spaces for its separators.
var (
	assignment = regexp.MustCompile(`^[# ]*([a-z][\w ]*?) ?[:=] ?(\S+) ?(.*)`)
	digitsNext = regexp.MustCompile(`^\d+( |$)`)
	unitLines  = [unitCount]*regexp.Regexp{
		massUnit:     regexp.MustCompile(`^[# ]*(?:units: masses in|m(?:vir|\d+[bcm]): halo mass) (.*)`),
		rateUnit:     regexp.MustCompile(`^[# ]*acc_rate_\*:.* rates in (\S+)/yr`),
		positionUnit: regexp.MustCompile(`^[# ]*(?:units: positions in|x/y/z: halo position) (.*)`),
		radiusUnit:   regexp.MustCompile(`^[# ]*(?:units: .* radii in|r(?:vir|\d+[bcm]): halo radius) (.*)`),
	}
	unitFactors = [unitCount]map[string]float64{
		massUnit: {"msun": 1}, rateUnit: {"msun": 1}, positionUnit: {"mpc": 1, "kpc": 1e-3}, radiusUnit: {"mpc": 1e3, "kpc": 1},
	}
	unitFillers = strings.NewReplacer(" ", "", "(", "", ")", "", ".", "", "comoving", "")
)

func parseUnit(quantity int, text string) (unit, error) {
	name, perH := strings.CutSuffix(unitFillers.Replace(text), "/h")
	factor, known := unitFactors[quantity][name]
	if !known {
		return unit{}, fmt.Errorf("the unit %.40q is not known: "+
			"masses must be in Msun and lengths in comoving Mpc or kpc, with or without /h", text)
	}
	return unit{factor, perH}, nil
}

// ReadStatement finds the attributes and units in the comments of a text file.
func ReadStatement(t *table.Table) (*Statement, error) {
	s := NewStatement(t.Path)
	s.massDefinition = schema.DefinitionOf(mainOverdensity(t))
	for _, line := range t.Comments {
		if err := s.note(strings.ToLower(strings.Join(textfile.Fields(line.Text), " "))); err != nil {
			return nil, fmt.Errorf("%s, line %d: %w", t.Path, line.Number, err)
		}
	}
	return s, cmp.Or(s.checkUnitsRow(t), s.check())
}

func (s *Statement) note(line string) (err error) {
	for quantity, pattern := range unitLines {
		if match := pattern.FindStringSubmatch(line); match != nil {
			s.units[quantity], err = parseUnit(quantity, match[1])
			return err
		}
	}
	for match := assignment.FindStringSubmatch(line); match != nil; match = assignment.FindStringSubmatch(match[3]) {
		name, number, rest := match[1], match[2], match[3]
		if strings.EqualFold(name, massDefinitionAttribute) {
			s.massDefinition, err = schema.ParseMassDefinition(number)
			return err
		}
		a, known := attributeNamed(name)
		if !known {
			return nil
		}
		value, err := strconv.ParseFloat(number, 64)
		if err != nil || digitsNext.MatchString(rest) {
			return fmt.Errorf("%s is not a number with a decimal point", attributeNames[a])
		}
		u := unit{factor: 1}
		if a == boxSize && rest != "" {
			if u, err = parseUnit(positionUnit, rest); err != nil {
				return err
			}
		}
		s.attributes[a] = stated{value: value * u.factor, rounding: halfLastDigit(number) * u.factor, path: s.Path, perH: u.perH}
	}
	return nil
}

// attributeNamed knows our names and the halo finders'.
func attributeNamed(name string) (a attribute, known bool) {
	for ours, spelling := range attributeNames {
		if strings.EqualFold(name, spelling) {
			return attribute(ours), true
		}
	}
	a, known = finderNames[name]
	return a, known
}

// halfLastDigit is how far rounding may have moved a printed number: 0.005 for 0.31, and 50 for 1.2e3.
func halfLastDigit(number string) float64 {
	mantissa, exponent, _ := strings.Cut(number, "e")
	_, decimals, _ := strings.Cut(mantissa, ".")
	power, _ := strconv.Atoi(exponent) // 0 if there is none
	return 0.5 * math.Pow10(power-len(decimals))
}
