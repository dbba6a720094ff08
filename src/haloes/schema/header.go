package schema

import (
	"fmt"
	"math"

	"galaxynet/src/haloes/cosmology"
)

// Header describes a snapshot.
type Header struct {
	Scale     float64
	BoxSize   float64 // comoving Mpc
	Cosmology cosmology.Cosmology
	// MinStellarMass is the log mass below which galaxies were left out, or -Inf.
	MinStellarMass float64
	Synthetic      bool
	// HlistDefinitions says which meaning the fields in DefinedTwice have.
	HlistDefinitions bool
	MassDefinition   MassDefinition
	Trusted          MassRange
}

// MassRange is the log stellar masses between which a box is complete and its model valid.
type MassRange struct {
	Known     bool
	Low, High float64
}

func (r MassRange) String() string {
	switch {
	case !r.Known:
		return "the range of complete masses is unknown"
	case r.Low >= r.High:
		return "at no stellar mass is the box complete and the model valid"
	}
	return fmt.Sprintf("complete and valid from log mass %g to %g", r.Low, r.High)
}

// Redshift is the snapshot's redshift, rounded to the three decimals that identify it.
func (h Header) Redshift() float64 {
	return math.Round(1000*(1/h.Scale-1))/1000 + 0 // adding 0 turns -0 into 0
}

// Wrap brings a coordinate into [0, BoxSize), also after it is rounded.
func (h Header) Wrap(x float64) float32 {
	if wrapped := float32(x - h.BoxSize*math.Floor(x/h.BoxSize)); float64(wrapped) < h.BoxSize {
		return wrapped
	}
	return 0
}

// FileName is the name of this snapshot's file in a set.
func (h Header) FileName(set string) string { return fmt.Sprintf("%s.z%.3f.h5", set, h.Redshift()) }
