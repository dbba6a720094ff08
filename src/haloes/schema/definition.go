package schema

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
)

// MassDefinition names the overdensity within which masses and radii are measured, by the column of
// that mass: M200b is within 200 times the mean density, and M200c within 200 times the critical one.
// The zero value is the virial mass, which stands wherever none is stated.
type MassDefinition string

const virialName = "Mvir"

// MassColumn matches the name of a mass in small letters, and captures its overdensity.
var MassColumn = regexp.MustCompile(`^m(vir|\d+[bcm])$`)

// ParseMassDefinition reads the name of a mass, in any letter case.
func ParseMassDefinition(name string) (MassDefinition, error) {
	match := MassColumn.FindStringSubmatch(strings.ToLower(name))
	if match == nil {
		return "", fmt.Errorf("%.40q is no definition of mass, such as Mvir, M200b or M200c", name)
	}
	return DefinitionOf(match[1]), nil
}

// DefinitionOf takes an overdensity as Rockstar spells it, for which 200m and 200b are one.
func DefinitionOf(overdensity string) MassDefinition {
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
