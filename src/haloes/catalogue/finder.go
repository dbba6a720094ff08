package catalogue

import (
	"math/bits"

	"galaxynet/kernels"
	"galaxynet/src/formats/table"
	"galaxynet/src/haloes/schema"
)

// Found is a halo as a finder measures it at one snapshot. Convert brings it to the units below.
type Found struct {
	ID, UpID            int64 // UpID is -1 for a host
	Scale               float32
	Mass                float32 // Msun
	Radius              float32 // physical kpc
	Concentration, Spin float32
	Position            [3]float32 // comoving Mpc
	Velocity            [3]float32 // km/s
}

// Factors take a file's numbers to units without h.
type Factors [unitCount]float64

// Factors returns those of this file.
func (s *Statement) Factors(h float64) (factors Factors) {
	for quantity, u := range s.units {
		factors[quantity] = u.factor
		if u.perH {
			factors[quantity] /= h
		}
	}
	return factors
}

// Convert takes a halo from the file's units to ours.
func (f *Factors) Convert(h *Found) {
	h.Mass = float32(float64(h.Mass) * f[massUnit])
	h.Radius = float32(float64(h.Radius) * f[radiusUnit] * float64(h.Scale))
	for axis, x := range h.Position {
		h.Position[axis] = float32(float64(x) * f[positionUnit])
	}
}

// LogMass takes a mass of zero, which finders do report, for 1 Msun.
func LogMass(mass float64) float32 {
	if mass <= 1 {
		return 0
	}
	return float32(kernels.Log10(mass))
}

// Describe fills in the fields that need no history.
func (h *Found) Describe(row *schema.Row) {
	v := &row.Values
	v[schema.HaloMass] = LogMass(float64(h.Mass))
	v[schema.HaloRadius] = h.Radius
	v[schema.Concentration] = h.Concentration
	v[schema.HaloSpin] = h.Spin
	*(*[3]float32)(v[schema.X:]) = h.Position
	*(*[3]float32)(v[schema.VX:]) = h.Velocity
	row.HaloID = h.ID
	row.UpID = h.UpID
	v[schema.Type] = schema.Central
	if h.UpID >= 0 {
		v[schema.Type] = schema.Satellite
	}
}

// finderColumns names the column that gives each field, in Consistent Trees' and Rockstar's
// files, with CosmoSim's name where it differs by more than its spelling.
var finderColumns = map[schema.Field][]string{
	schema.HaloMass: {"Mvir"}, schema.HaloRadius: {"Rvir"}, schema.Concentration: {"Rs"}, schema.HaloSpin: {"Spin"},
	schema.X: {"x"}, schema.Y: {"y"}, schema.Z: {"z"}, schema.VX: {"vx"}, schema.VY: {"vy"}, schema.VZ: {"vz"},
	schema.HaloID: {"rockstarId", "id"}, schema.UpID: hostColumns, schema.Type: hostColumns,
	schema.HaloMassPeak: {"Mpeak"}, schema.ScalePeakMass: {"Mpeak_Scale"}, schema.ScaleHalfMass: {"Halfmass_Scale"},
	schema.HaloGrowthRate: {"Acc_Rate_1*Tdyn"},
}

var hostColumns = []string{"upid", "pid", "Parent_ID"}

// FinderTable reads haloes from the rows of a halo finder's table.
type FinderTable struct {
	Fields schema.Fields // that it has, or of those the ones to read
	Scale  table.Column

	columns [schema.FieldCount]table.Column
}

// NewFinderTable looks for the columns.
func NewFinderTable(t *table.Table) FinderTable {
	f := FinderTable{Scale: t.Column("scale")}
	for field, names := range finderColumns {
		f.columns[field] = t.Column(names...)
	}
	// What Rockstar calls Mvir in out_*.list, and so in all trees, is mbound_vir in its halos_*.ascii.
	// The mvir beside that includes the particles that are not bound.
	overdensity := mainOverdensity(t)
	f.columns[schema.HaloMass] = t.Column("mbound_"+overdensity, "M"+overdensity)
	f.columns[schema.HaloRadius] = t.Column("R" + overdensity)
	for field := range finderColumns {
		if f.columns[field].Index >= 0 {
			f.Fields |= field.Set()
		}
	}
	if !f.Fields.Has(schema.HaloRadius) {
		f.Fields &^= schema.Concentration.Set()
	}
	return f
}

// column has the Index -1 if the table does not give the field.
func (f *FinderTable) column(field schema.Field) table.Column {
	if !f.Fields.Has(field) {
		return table.Column{Index: -1}
	}
	return f.columns[field]
}

// HaloIDColumn is the column of IDs in a table of haloes or of their galaxies. Other tables have none.
func HaloIDColumn(t *table.Table) table.Column {
	if finder := NewFinderTable(t); finder.Fields.Has(schema.HaloMass) && finder.Fields.Has(schema.HaloRadius) {
		return finder.columns[schema.HaloID]
	}
	if t.Column(schema.HaloMassPeak.String()).Index >= 0 {
		return t.Column(schema.HaloID.String())
	}
	return table.Column{Index: -1}
}

// FinderNames names the columns that would give these fields.
func FinderNames(fields schema.Fields) (names []string) {
	for field := range (fields &^ schema.Type.Set()).All() {
		if known := finderColumns[field]; field == schema.HaloID {
			names = append(names, known[1])
		} else if known != nil {
			names = append(names, known[0])
		}
	}
	return names
}

// measure reads the wanted fields that are single numbers, as the file has them.
func (f *FinderTable) measure(s *table.Scanner, values *[schema.HaloID]float32) {
	for wanted := f.Fields & (1<<schema.Type - 1); wanted != 0; wanted &= wanted - 1 {
		field := bits.TrailingZeros32(uint32(wanted))
		values[field] = s.Finite(&f.columns[field])
	}
	for _, field := range [...]schema.Field{schema.HaloMass, schema.HaloMassPeak, schema.HaloRadius, schema.Concentration} {
		if values[field] < 0 {
			s.Reject(&f.columns[field], "0 or more")
		}
	}
}

// Parse reads a halo, in our units, and refuses impossible values. The row gets the same halo, with an hlist's
// history. The halo keeps its scale factor if there is no such column.
func (f *FinderTable) Parse(s *table.Scanner, factors *Factors, limits *Limits, h *Found, row *schema.Row) {
	v := &row.Values
	f.parse(s, h, v)
	factors.Convert(h)
	h.Describe(row)
	v[schema.HaloMassPeak] = LogMass(float64(float32(float64(v[schema.HaloMassPeak]) * factors[massUnit]))) // rounded as the mass is
	v[schema.HaloGrowthRate] = float32(float64(v[schema.HaloGrowthRate]) * factors[rateUnit])
	if impossible := limits.CheckRow(v, f.Fields, h.Scale); impossible != nil {
		s.Reject(&f.columns[impossible.Field], impossible.Wanted)
	}
}

func (f *FinderTable) parse(s *table.Scanner, h *Found, values *[schema.HaloID]float32) {
	if f.Scale.Index >= 0 {
		h.Scale = float32(s.Float(&f.Scale))
		if !IsScale(h.Scale) {
			s.Reject(&f.Scale, "a scale factor")
		}
	}
	if f.Fields.Has(schema.HaloID) {
		h.ID = s.Int(&f.columns[schema.HaloID])
	}
	if f.Fields&(schema.Type.Set()|schema.UpID.Set()) != 0 {
		h.UpID = s.Int(&f.columns[schema.UpID])
		if h.UpID < -1 {
			s.Reject(&f.columns[schema.UpID], "a host's ID, or -1")
		}
	}
	f.measure(s, values)
	h.Mass = values[schema.HaloMass]
	h.Radius = values[schema.HaloRadius]
	h.Spin = values[schema.HaloSpin]
	const leastScaleRadius = 1e-30 // below which no profile was fitted
	if scaleRadius := values[schema.Concentration]; scaleRadius > leastScaleRadius {
		h.Concentration = h.Radius / scaleRadius
	}
	h.Position = [3]float32(values[schema.X:])
	h.Velocity = [3]float32(values[schema.VX:])
}

// scaleParser reads a whole row, with an hlist's history, and returns its scale factor.
type scaleParser func(*table.Scanner, *schema.Row) float32

// parser reads some fields. Rows without a scale factor get the given one.
func (f FinderTable) parser(fields schema.Fields, factors Factors, limits *Limits, scale float32) scaleParser {
	f.Fields = fields
	if fields.Has(schema.Concentration) {
		f.Fields |= schema.HaloRadius.Set()
	}
	return func(s *table.Scanner, row *schema.Row) float32 {
		h := Found{Scale: scale}
		f.Parse(s, &factors, limits, &h, row)
		return h.Scale
	}
}
