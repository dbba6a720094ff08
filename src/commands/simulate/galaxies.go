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
	"galaxynet/src/surveys/hod"
	"galaxynet/src/surveys/suite"
)

// sampleFields are those that the cuts of a stellar sample need.
func sampleFields(p params.Sample) (fields schema.Fields) {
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
func (l *library) chooseGalaxies(first halobox.Keys, varied []string) (err error) {
	switch {
	case l.job.GalaxyModel == "hod" && (l.job.HODAssemblyBias != 0 || slices.Contains(varied, "HOD_AssemblyBias")):
		const intrinsic = schema.HaloFields & (1<<schema.X - 1) // the fields before the positions and velocities
		field, known := schema.FieldNamed(l.job.HODAssemblyProperty)
		l.required = field.Set()
		if !known || field >= schema.X {
			return fmt.Errorf("the key HOD_AssemblyProperty is %q, but must be one of %v", l.job.HODAssemblyProperty, intrinsic)
		}
	case l.job.GalaxyModel == "hod":
	case math.IsNaN(first.SampleLogMass):
		return fmt.Errorf("GalaxyModel=%s needs SampleLogMass, as a key or in Priors", l.job.GalaxyModel)
	case l.job.GalaxyModel == "labels":
		l.required = sampleFields(first.Sample)
	default:
		if l.network, err = l.job.FittedModel(); err != nil {
			return err
		}
		l.required = l.network.Fields()
		if l.network.TrainedOn != nil && l.network.TrainedOn.Synthetic {
			l.job.MarkSynthetic()
		}
	}
	return nil
}

// read takes from a snapshot what the model of galaxies needs.
func (l *library) read(source *catalogue.Snapshot) (halobox.Snapshot, error) {
	if l.job.GalaxyModel == "hod" {
		return hod.Load(source, l.required)
	}
	fields := halobox.Velocities | l.required
	if l.network == nil {
		return halobox.Stellar(source, fields, nil)
	}
	if l.network.Capped {
		fields |= shard.PeakMassField(source).Set()
	}
	return halobox.Stellar(source, fields, shard.NewPredictor(l.job.Device, l.network, source).Predict)
}
