package network

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"galaxynet/kernels"
	"galaxynet/src/formats/textfile"
	"galaxynet/src/haloes/schema"
)

// Quantity is an input or output, with the linear values that map to 0.01 and 1.
type Quantity struct {
	Name string  `json:"name"`
	Log  bool    `json:"log"`
	Min  float64 `json:"min"`
	Max  float64 `json:"max"`
}

// scaleName is the one feature that is no column: the snapshot's scale factor.
const scaleName = "Scale"

// MostFeatures is the number of features that exist.
const MostFeatures = 10

// allFeatures is the paper's Table 1, with the radius in Mpc. The first eight are the default.
var allFeatures = [MostFeatures]Quantity{
	{"Halo_mass", true, 1e10, 1e16}, {"Halo_mass_peak", true, 1e10, 1e16},
	{"Halo_growth_rate", true, 1e-2, 1e6}, {"Halo_growth_peak", true, 1e-2, 1e6},
	{scaleName, false, 0, 1}, {"Scale_peak_mass", false, 0, 1}, {"Scale_half_mass", false, 0, 1},
	{"Concentration", true, 1e-2, 1e4}, {"Halo_radius", true, 0.01, 3}, {"Halo_spin", true, 1e-3, 1},
}

// typicalValues are near the middle of real haloes' features. They affect only rounding.
var typicalValues = map[string]float64{
	"Halo_mass": 1e11, "Halo_mass_peak": 1e11, "Halo_growth_rate": 0.3, "Halo_growth_peak": 50,
	scaleName: 0.35, "Scale_peak_mass": 0.33, "Scale_half_mass": 0.25, "Concentration": 7, "Halo_radius": 0.05, "Halo_spin": 0.04,
}

// Centres are what the Encoder takes off each scaled feature.
func (m *Model) Centres() (centres []float64) {
	for _, feature := range m.Features {
		value := typicalValues[feature.Name]
		if feature.Log {
			value = math.Log10(value)
		}
		centres = append(centres, float64(feature.Scaling().Apply(value)))
	}
	return centres
}

var targets = [kernels.Outputs]Quantity{{"Stellar_mass", true, 1e6, 1e13}, {"SFR", true, 1e-6, 1e4}}

// Names lists quantities as the key Features does.
func Names(quantities []Quantity) string {
	var list []string
	for _, q := range quantities {
		list = append(list, q.Name)
	}
	return strings.Join(list, ",")
}

// lookUpFeature finds a feature that is not yet among those chosen.
func lookUpFeature(name string, chosen []Quantity) (Quantity, error) {
	named := func(q Quantity) bool { return strings.EqualFold(q.Name, name) }
	if slices.ContainsFunc(chosen, named) {
		return Quantity{}, fmt.Errorf("the feature %s is given twice", name)
	}
	index := slices.IndexFunc(allFeatures[:], named)
	if index < 0 {
		return Quantity{}, fmt.Errorf("there is no feature %.40q; choose from %s", name, Names(allFeatures[:]))
	}
	return allFeatures[index], nil
}

func parseFeatures(text string) (features []Quantity, err error) {
	for _, name := range textfile.Fields(text) {
		feature, err := lookUpFeature(name, features)
		if err != nil {
			return nil, fmt.Errorf("the key Features: %w", err)
		}
		features = append(features, feature)
	}
	return features, nil
}

// DefaultFeatures are the eight that the paper uses.
func DefaultFeatures() []Quantity { return allFeatures[:8:8] }

// Available splits features into those that a catalogue with these fields has, and those that it lacks.
func Available(features []Quantity, fields schema.Fields) (present, absent []Quantity) {
	for _, feature := range features {
		if field, isColumn := schema.FieldNamed(feature.Name); isColumn && !fields.Has(field) {
			absent = append(absent, feature)
		} else {
			present = append(present, feature)
		}
	}
	return present, absent
}

// Fields are the columns that the model reads.
func (m *Model) Fields() (fields schema.Fields) {
	for _, feature := range m.Features {
		if field, isColumn := schema.FieldNamed(feature.Name); isColumn {
			fields |= field.Set()
		}
	}
	return fields
}

// Scaling maps a quantity, or its log if it has one, from [Low, High] to [0.01, 1].
type Scaling struct{ Low, High, slope, atLow float64 }

// Scaling returns the quantity's scaling.
func (q Quantity) Scaling() Scaling {
	s := Scaling{Low: q.Min, High: q.Max, atLow: 0.01}
	if q.Log {
		s.Low, s.High = math.Log10(q.Min), math.Log10(q.Max)
	}
	s.slope = 0.99 / (s.High - s.Low)
	return s
}

// Apply clips and scales a value.
func (s Scaling) Apply(value float64) float32 {
	if value < s.Low {
		value = s.Low
	} else if value > s.High {
		value = s.High
	}
	return float32(s.atLow + (value-s.Low)*s.slope)
}

func (s Scaling) inverse() kernels.Affine {
	return kernels.Affine{Scale: 1 / s.slope, Offset: s.Low - s.atLow/s.slope}
}

// storage says how a catalogue holds a feature: as a log, or else as a multiple of unit.
func (q Quantity) storage() (asLog bool, unit float64) {
	switch field, isColumn := schema.FieldNamed(q.Name); {
	case isColumn && field == schema.HaloRadius:
		return false, 1e-3 // kpc, in Mpc
	default:
		return isColumn && (field == schema.HaloMass || field == schema.HaloMassPeak), 1
	}
}

// Input converts between one feature's linear value and what the network reads for it.
type Input struct {
	Row      int // in a tile
	quantity Quantity
	centre   float64
}

// Input finds one of the model's features.
func (m *Model) Input(name string) (Input, bool) {
	row := slices.IndexFunc(m.Features, func(q Quantity) bool { return q.Name == name })
	if row < 0 {
		return Input{}, false
	}
	return Input{row, m.Features[row], m.Centres()[row]}, true
}

// Scaled is what the network reads for a value.
func (in Input) Scaled(value float64) float32 {
	if in.quantity.Log {
		value = math.Log10(value)
	}
	return in.quantity.Scaling().Apply(value) - float32(in.centre)
}

// Unscaled undoes the scaling, but for the log of a feature that has one.
func (in Input) Unscaled(scaled float64) float64 {
	inverse := in.quantity.Scaling().inverse()
	return inverse.Scale*(scaled+in.centre) + inverse.Offset
}

// Value undoes Scaled.
func (in Input) Value(scaled float32) float64 {
	if in.quantity.Log {
		return math.Pow(10, in.Unscaled(float64(scaled)))
	}
	return in.Unscaled(float64(scaled))
}

// Encoder turns rows of a catalogue into the network's inputs.
type Encoder struct {
	inputs []input
	scale  [kernels.TileSize]float32 // stands in for a column of the scale factor
}

type input struct {
	Scaling
	field                         schema.Field
	isColumn, storedLog, wantsLog bool
	unit, logUnit                 float64
	least, most                   float64 // in the catalogue's unit
}

// Encoder returns the encoder for one snapshot.
func (m *Model) Encoder(header schema.Header) *Encoder {
	e := new(Encoder)
	for i := range e.scale {
		e.scale[i] = float32(header.Scale)
	}
	for i, centre := range m.Centres() {
		feature := m.Features[i]
		in := input{Scaling: feature.Scaling(), wantsLog: feature.Log}
		in.atLow -= centre
		in.field, in.isColumn = schema.FieldNamed(feature.Name)
		in.storedLog, in.unit = feature.storage()
		in.logUnit = math.Log10(in.unit)
		in.least, in.most = feature.Min/in.unit, feature.Max/in.unit
		e.inputs = append(e.inputs, in)
	}
	return e
}

// Encode puts the block's rows [from, to) into one tile, which has a row for each feature,
// starting at the given lane.
func (e *Encoder) Encode(tile []kernels.Row, lane int, block *schema.Block, from, to int) {
	for row := range e.inputs {
		in := &e.inputs[row]
		values := e.scale[:to-from]
		if in.isColumn {
			values = block.Values[in.field][from:to]
		}
		out := tile[row][lane:][:len(values)]
		switch {
		case in.storedLog == in.wantsLog:
			scaling, unit := in.Scaling, in.unit
			for i, value := range values {
				out[i] = scaling.Apply(float64(value) * unit)
			}
		case in.wantsLog:
			fromLog := kernels.Affine{Scale: in.slope, Offset: in.atLow + (in.logUnit-in.Low)*in.slope}
			kernels.ScaleLogs(out, values, in.least, in.most, fromLog)
		default:
			for i, value := range values {
				out[i] = in.Apply(math.Pow(10, float64(value)))
			}
		}
	}
}

// LeastLog stands for the log of zero: it is finite, and below every range.
const LeastLog = -99

// LogOrLeast is the log of a positive value, and LeastLog for any other.
func LogOrLeast(value float64) float64 {
	if value <= 0 {
		return LeastLog
	}
	return kernels.Log10(value)
}
