package catalogue

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"galaxynet/src/formats/table"
)

// MassDefinition names the overdensity within which masses and radii are measured, by the column of
// that mass: M200b is within 200 times the mean density, and M200c within 200 times the critical one.
// The zero value is the virial mass, which stands wherever none is stated.
type MassDefinition string

const (
	virialName              = "Mvir"
	massDefinitionAttribute = "Mass Definition"
)

var (
	massColumn   = regexp.MustCompile(`^m(vir|\d+[bcm])$`)
	radiusColumn = regexp.MustCompile(`^r\d+[bcm]$`)
)

// ParseMassDefinition reads the name of a mass, in any letter case.
func ParseMassDefinition(name string) (MassDefinition, error) {
	match := massColumn.FindStringSubmatch(strings.ToLower(name))
	if match == nil {
		return "", fmt.Errorf("%.40q is no definition of mass, such as Mvir, M200b or M200c", name)
	}
	return definitionOf(match[1]), nil
}

// definitionOf takes an overdensity as Rockstar spells it, for which 200m and 200b are one.
func definitionOf(overdensity string) MassDefinition {
	if overdensity == "vir" {
		return ""
	}
	return MassDefinition("M" + strings.Replace(overdensity, "m", "b", 1))
}

func (d MassDefinition) String() string { return cmp.Or(string(d), virialName) }

// MarshalText names the virial mass too.
func (d MassDefinition) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads such a name.
func (d *MassDefinition) UnmarshalText(name []byte) (err error) {
	*d, err = ParseMassDefinition(string(name))
	return err
}

// mainOverdensity finds the mass that a halo finder was run with. The radius, the peak mass and the growth
// rates follow that one, whatever other masses stand beside it.
func mainOverdensity(t *table.Table) string {
	var listed []string
	for _, name := range t.Names {
		if match := massColumn.FindStringSubmatch(name); match != nil {
			listed = append(listed, match[1])
		}
	}
	virial := slices.Index(listed, "vir")
	if listed == nil || virial >= 0 && t.Column("Rvir").Index >= 0 {
		return "vir"
	}
	// Finders put the main mass first, with its radius, and Consistent Trees adds a smoothed copy.
	if first := listed[0]; virial < 0 || t.Column("R"+first, "sam_M"+first).Index >= 0 {
		withRadius := slices.IndexFunc(listed, func(overdensity string) bool { return t.Column("R"+overdensity).Index >= 0 })
		return listed[max(withRadius, 0)]
	}
	return "vir"
}

// commonMassDefinition is the one that all files share.
func commonMassDefinition(statements []*Statement) (MassDefinition, error) {
	first := statements[0]
	for _, s := range statements {
		if s.massDefinition != first.massDefinition {
			return "", fmt.Errorf("the haloes' mass is %v in %s but %v in %s: all files must share one definition",
				first.massDefinition, first.Path, s.massDefinition, s.Path)
		}
	}
	return first.massDefinition, nil
}
