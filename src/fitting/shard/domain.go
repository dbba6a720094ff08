package shard

import "galaxynet/src/galaxies/network"

// Domain describes the haloes, for a model that has learnt from them.
func Domain(snapshots []*Snapshot) *network.Domain {
	d := &network.Domain{Cosmology: snapshots[0].Cosmology, BoxSize: snapshots[0].BoxSize,
		Definitions: network.DefinitionsOf(snapshots[0].Header)}
	d.MassDefinition = snapshots[0].MassDefinition
	for _, s := range snapshots {
		d.Synthetic = d.Synthetic || s.Synthetic
		if s.Total > 0 {
			d.Snapshots = append(d.Snapshots, s.domain)
		}
	}
	return d
}
