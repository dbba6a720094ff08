package catalogue

import (
	"fmt"
	"math"

	"galaxynet/src/cosmology"
	"galaxynet/src/hdf5"
	"galaxynet/src/params"
)

// Header describes a snapshot.
type Header struct {
	Scale     float64
	BoxSize   float64 // comoving Mpc
	Cosmology cosmology.Cosmology
	// MinStellarMass is the log mass below which galaxies were left out, or -Inf.
	MinStellarMass float64
	Synthetic      bool
}

// Redshift is the snapshot's redshift, rounded to the three decimals that identify it.
func (h Header) Redshift() float64 { return math.Round(1000*(1/h.Scale-1))/1000 + 0 }

// FileName is the name of this snapshot's file in a set.
func (h Header) FileName(set string) string { return fmt.Sprintf("%s.z%.3f.h5", set, h.Redshift()) }

type attribute int

const (
	scaleFactor attribute = iota
	hubble
	omegaMatter
	omegaLambda
	omegaBaryon
	boxSize
	minStellarMass
	synthetic
	attributeCount
)

var attributeNames = [attributeCount]string{
	"Scale Factor", "Hubble Parameter", "Omega_0", "Omega_Lambda", "Omega_Baryon", "Box Size", "Minimum Stellar Mass", "Synthetic",
}

// stated is a number in a file, with the uncertainty that its digits leave.
type stated struct {
	value, rounding float64
	path            string // "" if no file states it
}

// agrees allows for the digits, and for a value that has passed through a float32.
func (s stated) agrees(other stated) bool {
	return math.Abs(s.value-other.value) <= s.rounding+other.rounding+1e-6*math.Abs(s.value)
}

func (h Header) attributes() (attributes []hdf5.Attribute) {
	values := [attributeCount]float64{
		h.Scale, h.Cosmology.H, h.Cosmology.OmegaMatter, h.Cosmology.OmegaLambda, h.Cosmology.OmegaBaryon, h.BoxSize, h.MinStellarMass, 1,
	}
	absent := [attributeCount]bool{
		omegaBaryon: h.Cosmology.OmegaBaryon == 0, minStellarMass: math.IsInf(h.MinStellarMass, 0), synthetic: !h.Synthetic,
	}
	for a, value := range values {
		if !absent[a] {
			attributes = append(attributes, hdf5.Attribute{Name: attributeNames[a], Value: value})
		}
	}
	return attributes
}

// checkAttributes refuses values that no simulation has.
func (f *file) checkAttributes() error {
	if f.attributes[scaleFactor].path == "" {
		return fmt.Errorf("%s does not state its %s", f.path, attributeNames[scaleFactor])
	}
	most := [...]float64{scaleFactor: 100, hubble: 2, omegaMatter: 1, omegaLambda: 1, omegaBaryon: 1, boxSize: 1e7}
	for a, limit := range most {
		mayBeZero := attribute(a) == omegaLambda || attribute(a) == omegaBaryon
		if s := f.attributes[a]; s.path != "" && !(s.value <= limit && (s.value > 0 || s.value == 0 && mayBeZero)) {
			return fmt.Errorf("%s: %s is %g, but must lie between 0 and %g", f.path, attributeNames[a], s.value, limit)
		}
	}
	return nil
}

// settle finds the box and cosmology that all files and the user's keys share, and fills in the
// keys that were not given.
func settle(files []*file, given *params.Simulation) (Header, error) {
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
	for _, key := range keys {
		name, unit, unitName := attributeNames[key.attribute], 1.0, ""
		if key.attribute == boxSize {
			unit, unitName = given.UnitLengthInMpc/values[hubble], " Mpc"
		}
		var first stated
		for _, f := range files {
			s := f.attributes[key.attribute]
			if first.path == "" {
				first = s
			} else if s.path != "" && !s.agrees(first) {
				return Header{}, fmt.Errorf("%s is %.7g in %s but %.7g in %s: all catalogues must come from one simulation",
					name, first.value, first.path, s.value, s.path)
			}
		}
		switch user := (stated{value: *key.value * unit}); {
		case first.path == "" && math.IsNaN(user.value) && key.attribute != omegaBaryon:
			return Header{}, fmt.Errorf("%s does not state its %s: give %s", files[0].path, name, key.name)
		case first.path == "" && !math.IsNaN(user.value):
			first = user
		case !math.IsNaN(user.value) && !first.agrees(user):
			return Header{}, fmt.Errorf("%s is %g, but %s has %s = %.7g%s, which is %s %.7g",
				key.name, *key.value, first.path, name, first.value, unitName, key.name, first.value/unit)
		}
		if values[key.attribute] = first.value; math.IsNaN(*key.value) && (first.value > 0 || key.attribute == omegaLambda) {
			*key.value = first.value / unit
		}
	}
	return Header{BoxSize: values[boxSize], Cosmology: cosmology.Cosmology{
		H: values[hubble], OmegaMatter: values[omegaMatter], OmegaLambda: values[omegaLambda], OmegaBaryon: values[omegaBaryon],
	}}, nil
}
