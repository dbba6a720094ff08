package catalogue

import (
	"fmt"
	"regexp"
	"slices"

	"galaxynet/src/formats/table"
	"galaxynet/src/haloes/schema"
)

var radiusColumn = regexp.MustCompile(`^r\d+[bcm]$`)

// mainOverdensity finds the mass that a halo finder was run with. The radius, the peak mass and the growth
// rates follow that one, whatever other masses stand beside it.
func mainOverdensity(t *table.Table) string {
	var listed []string
	for _, name := range t.Names {
		if match := schema.MassColumn.FindStringSubmatch(name); match != nil {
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
func commonMassDefinition(statements []*Statement) (schema.MassDefinition, error) {
	first := statements[0]
	for _, s := range statements {
		if s.massDefinition != first.massDefinition {
			return "", fmt.Errorf("the haloes' mass is %v in %s but %v in %s: all files must share one definition",
				first.massDefinition, first.Path, s.massDefinition, s.Path)
		}
	}
	return first.massDefinition, nil
}
