// Package schema is haloes in memory, whatever file they came from: their fields, blocks of rows, and the header of a snapshot.
package schema

import (
	"fmt"
	"iter"
	"strings"

	"galaxynet/src/formats/textfile"
)

// Field is a column of a catalogue.
type Field int

// The fields, in the order in which they are written.
const (
	HaloMass       Field = iota // log Msun
	HaloGrowthRate              // Msun/yr
	HaloMassPeak                // log Msun
	HaloGrowthPeak              // Msun/yr
	ScalePeakMass
	ScaleHalfMass
	HaloRadius // physical kpc
	Concentration
	HaloSpin
	StellarMass       // log Msun
	SFR               // Msun/yr
	StellarMassObs    // log Msun
	SFRObs            // Msun/yr
	StellarMassSpread // dex, over a model's ensemble
	SFRSpread         // dex
	X                 // comoving Mpc
	Y
	Z
	VX // km/s
	VY
	VZ
	Type // Central, Satellite or Orphan
	InRange
	HaloID
	UpID
	FieldCount
)

// Values of the field Type.
const (
	Central = iota
	Satellite
	Orphan
)

var fieldNames = [FieldCount]string{
	"Halo_mass", "Halo_growth_rate", "Halo_mass_peak", "Halo_growth_peak", "Scale_peak_mass", "Scale_half_mass",
	"Halo_radius", "Concentration", "Halo_spin", "Stellar_mass", "SFR", "Stellar_mass_obs", "SFR_obs", "Stellar_mass_spread", "SFR_spread",
	"X_pos", "Y_pos", "Z_pos", "X_vel", "Y_vel", "Z_vel", "Type", "In_range", "Halo_ID", "Up_ID",
}

func (f Field) String() string { return fieldNames[f] }

// IsID reports whether the field holds whole numbers of 64 bits, and not a float32.
func (f Field) IsID() bool { return f >= HaloID }

// FieldNamed finds a field, in any letter case.
func FieldNamed(name string) (Field, bool) {
	for f := range FieldCount {
		if strings.EqualFold(name, fieldNames[f]) {
			return f, true
		}
	}
	return 0, false
}

// ParseFields reads a list of names.
func ParseFields(list string) (fields Fields, err error) {
	for _, name := range textfile.Fields(list) {
		field, known := FieldNamed(name)
		if !known {
			return 0, fmt.Errorf("there is no field %.40q; choose from %v", name, HaloFields|GalaxyFields|Spreads)
		}
		fields |= field.Set()
	}
	return fields, nil
}

// Fields is a set of fields.
type Fields uint32

// Sets of fields.
const (
	Positions    Fields = 1<<X | 1<<Y | 1<<Z
	Labels       Fields = 1<<StellarMass | 1<<SFR
	GalaxyFields Fields = Labels | 1<<StellarMassObs | 1<<SFRObs | 1<<InRange
	Spreads      Fields = 1<<StellarMassSpread | 1<<SFRSpread
	HaloFields   Fields = (1<<FieldCount - 1) &^ GalaxyFields &^ Spreads
	// DefinedTwice are the features that an hlist defines in one way, and the trees in another.
	DefinedTwice Fields = 1<<HaloGrowthRate | 1<<ScaleHalfMass
	History      Fields = 1<<HaloMassPeak | 1<<HaloGrowthPeak | 1<<ScalePeakMass | DefinedTwice
)

// Set is the set of f alone.
func (f Field) Set() Fields { return 1 << f }

// Has reports whether f is in the set.
func (s Fields) Has(f Field) bool { return s&f.Set() != 0 }

// All yields the fields in order.
func (s Fields) All() iter.Seq[Field] {
	return func(yield func(Field) bool) {
		for f := range FieldCount {
			if s.Has(f) && !yield(f) {
				return
			}
		}
	}
}

func (s Fields) String() string {
	var names []string
	for f := range s.All() {
		names = append(names, f.String())
	}
	return strings.Join(names, ", ")
}
