// Package catalogue reads catalogues of haloes and galaxies in every format, and writes them in EMERGE's.
package catalogue

import (
	"fmt"
	"iter"
	"slices"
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
	fieldCount
)

// Values of the field Type.
const (
	Central = iota
	Satellite
	Orphan
)

var fieldNames = [fieldCount]string{
	"Halo_mass", "Halo_growth_rate", "Halo_mass_peak", "Halo_growth_peak", "Scale_peak_mass", "Scale_half_mass",
	"Halo_radius", "Concentration", "Halo_spin", "Stellar_mass", "SFR", "Stellar_mass_obs", "SFR_obs", "Stellar_mass_spread", "SFR_spread",
	"X_pos", "Y_pos", "Z_pos", "X_vel", "Y_vel", "Z_vel", "Type", "In_range", "Halo_ID", "Up_ID",
}

func (f Field) String() string { return fieldNames[f] }

func (f Field) isID() bool { return f >= HaloID }

// FieldNamed finds a field, in any letter case.
func FieldNamed(name string) (Field, bool) {
	for f := range fieldCount {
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
	HaloFields   Fields = (1<<fieldCount - 1) &^ GalaxyFields &^ Spreads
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
		for f := range fieldCount {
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

// BlockRows is the most rows that a Block holds.
const BlockRows = 4096

// Block is a run of rows, by column. Only the fields that were asked for hold values.
type Block struct {
	Rows         int
	Values       [HaloID][BlockRows + 16]float32 // the padding keeps columns in different cache sets
	HaloID, UpID [BlockRows]int64
}

func (b *Block) ids(f Field) *[BlockRows]int64 {
	if f == HaloID {
		return &b.HaloID
	}
	return &b.UpID
}

// Keep leaves only the given rows, which rise.
func (b *Block) Keep(rows []int, fields Fields) {
	for f := range fields.All() {
		if f.isID() {
			keep(b.ids(f)[:], rows)
		} else {
			keep(b.Values[f][:], rows)
		}
	}
	b.Rows = len(rows)
}

func keep[T float32 | int64](column []T, rows []int) {
	for to, from := range rows {
		column[to] = column[from]
	}
}

// Row is one halo.
type Row struct {
	Values       [HaloID]float32
	HaloID, UpID int64
}

// Add appends as many rows as there is room for, and returns the rest.
func (b *Block) Add(rows []Row, fields Fields) (rest []Row) {
	n := min(len(rows), BlockRows-b.Rows)
	for part := range slices.Chunk(rows[:n], 128) { // which stays in the first-level cache
		for f := range (fields &^ HaloID.Set() &^ UpID.Set()).All() {
			column := b.Values[f][b.Rows:][:len(part)]
			for i := range column {
				column[i] = part[i].Values[f]
			}
		}
		for i := range part {
			b.HaloID[b.Rows+i], b.UpID[b.Rows+i] = part[i].HaloID, part[i].UpID
		}
		b.Rows += len(part)
	}
	return rows[n:]
}

// pour passes the rows that produce emits to visit, in full blocks.
func pour(fields Fields, block *Block, visit func() error, produce func(emit func([]Row) error) error) error {
	block.Rows = 0
	err := produce(func(rows []Row) error {
		for rows = block.Add(rows, fields); len(rows) > 0; rows = block.Add(rows, fields) {
			if err := visit(); err != nil {
				return err
			}
			block.Rows = 0
		}
		return nil
	})
	if err == nil && block.Rows > 0 {
		return visit()
	}
	return err
}

func (b *Block) dropOrphans(fields Fields) {
	rows := make([]int, 0, BlockRows)
	for row, kind := range b.Values[Type][:b.Rows] {
		if kind != Orphan {
			rows = append(rows, row)
		}
	}
	b.Keep(rows, fields)
}

// Orphans counts the rows of that Type.
func (b *Block) Orphans() (orphans int) {
	for _, kind := range b.Values[Type][:b.Rows] {
		orphans += int(kind) / Orphan
	}
	return orphans
}
