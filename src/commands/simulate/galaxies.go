package simulate

import (
	"fmt"
	"math"
	"slices"

	"galaxynet/src/fitting/shard"
	"galaxynet/src/formats/params"
	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/surveys/halobox"
	"galaxynet/src/surveys/suite"
)

// sampleFields are those that the cuts of a stellar sample need.
func sampleFields(p *params.Parameters) (fields schema.Fields) {
	if !math.IsNaN(p.SampleLogSSFR) {
		return schema.Labels
	} else if !math.IsNaN(p.SampleLogMass) {
		return schema.StellarMass.Set()
	}
	return 0
}

// recordCuts notes those of a stellar sample, unless a prior varies them.
func recordCuts(m *suite.Measurement, p *params.Parameters, varied []string) {
	changed := p.Changed("Sample")
	for _, key := range []string{"SampleLogMass", "SampleLogSSFR"} {
		if !slices.Contains(varied, key) {
			m.Keys[key] = changed[key]
		}
	}
}

// chooseGalaxies settles what the boxes must hold, given one simulation's keys.
func (l *library) chooseGalaxies(first *params.Parameters, varied []string) (err error) {
	switch {
	case l.GalaxyModel == "hod" && (l.HODAssemblyBias != 0 || slices.Contains(varied, "HOD_AssemblyBias")):
		field, known := schema.FieldNamed(l.HODAssemblyProperty)
		if l.required = field.Set(); !known || field >= schema.X {
			return fmt.Errorf("the key HOD_AssemblyProperty is %q, but must be one of %v", l.HODAssemblyProperty, schema.HaloFields&(1<<schema.X-1))
		}
	case l.GalaxyModel == "hod":
	case math.IsNaN(first.SampleLogMass):
		return fmt.Errorf("GalaxyModel=%s needs SampleLogMass, as a key or in Priors", l.GalaxyModel)
	case l.GalaxyModel == "labels":
		l.required = sampleFields(first)
	default:
		if l.model, err = l.FittedModel(); err != nil {
			return err
		}
		if l.required = l.model.Fields(); l.model.TrainedOn != nil && l.model.TrainedOn.Synthetic {
			l.MarkSynthetic()
		}
	}
	return nil
}

// stellarFields are those that a sample by stellar mass reads.
func (l *library) stellarFields(source *catalogue.Snapshot) schema.Fields {
	fields := halobox.Velocities | l.required
	if l.model != nil && l.model.Capped {
		fields |= shard.PeakMassField(source).Set()
	}
	return fields
}

// painter gives haloes the network's galaxies, or is nil if there is none.
func (l *library) painter(source *catalogue.Snapshot) func(*schema.Block) {
	if l.model == nil {
		return nil
	}
	return shard.NewPainter(l.Device, l.model, source).Paint
}
