package catalogue

import (
	"fmt"
	"strings"

	"galaxynet/src/formats/table"
	"galaxynet/src/haloes/schema"
)

// quantities tells what the fields with a unit measure.
var quantities = map[schema.Field]int{
	schema.HaloMass: massUnit, schema.HaloMassPeak: massUnit, schema.HaloRadius: radiusUnit, schema.Concentration: radiusUnit,
	schema.X: positionUnit, schema.Y: positionUnit, schema.Z: positionUnit, schema.HaloGrowthRate: rateUnit,
}

// checkUnitsRow refuses a row of units that gives a mass, length or velocity another unit than it is read in:
// that of the comments or else Rockstar's in a halo finder's columns, and one without h in EMERGE's.
func (s *Statement) checkUnitsRow(t *table.Table) error {
	finder := NewFinderTable(t)
	ours, _ := emergeColumns(t)
	for field := range schema.FieldCount {
		for _, column := range []table.Column{finder.column(field), ours[field]} {
			stated := strings.ToLower(t.Unit(column))
			if stated == "" {
				continue
			}
			agrees := true
			if quantity, hasUnit := quantities[field]; hasUnit {
				readIn := s.units[quantity]
				if column == ours[field] {
					readIn = unit{factor: 1}
				}
				u, err := parseUnit(quantity, strings.NewReplacer("log10", "", "log", "", "/yr", "").Replace(stated))
				agrees = err == nil && u == readIn
			} else if schema.VX <= field && field <= schema.VZ {
				agrees = stated == "km/s"
			}
			if !agrees {
				return fmt.Errorf("%s, line %d: %s is not read in %.40q: give Rockstar's columns in Msun/h, Mpc/h, kpc/h and km/s, "+
					"and EMERGE's without h", t.Path, t.Units.Number, column.Name, t.Unit(column))
			}
		}
	}
	return nil
}
