package catalogue

import (
	"math"

	"galaxynet/src/formats/hdf5"
	"galaxynet/src/haloes/schema"
)

const massDefinitionAttribute = "Mass Definition"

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
	hlistDefinitions
	completeMass
	validMass
	attributeCount
)

var attributeNames = [attributeCount]string{
	"Scale Factor", "Hubble Parameter", "Omega_0", "Omega_Lambda", "Omega_Baryon", "Box Size", "Minimum Stellar Mass", "Synthetic",
	"Hlist Definitions", "Complete From Stellar Mass", "Valid To Stellar Mass",
}

func attributesOf(h schema.Header) (attributes []hdf5.Attribute) {
	const yes = 1
	values := [attributeCount]float64{
		scaleFactor: h.Scale, boxSize: h.BoxSize, hubble: h.Cosmology.H,
		omegaMatter: h.Cosmology.OmegaMatter, omegaLambda: h.Cosmology.OmegaLambda, omegaBaryon: h.Cosmology.OmegaBaryon,
		minStellarMass: h.MinStellarMass, synthetic: yes, hlistDefinitions: yes, completeMass: h.Trusted.Low, validMass: h.Trusted.High,
	}
	absent := [attributeCount]bool{
		omegaBaryon: h.Cosmology.OmegaBaryon == 0, minStellarMass: math.IsInf(h.MinStellarMass, 0), synthetic: !h.Synthetic,
		hlistDefinitions: !h.HlistDefinitions, completeMass: !h.Trusted.Known, validMass: !h.Trusted.Known,
	}
	for a, value := range values {
		if !absent[a] {
			attributes = append(attributes, hdf5.Attribute{Name: attributeNames[a], Value: value})
		}
	}
	return append(attributes, hdf5.Attribute{Name: massDefinitionAttribute, Text: h.MassDefinition.String()})
}
