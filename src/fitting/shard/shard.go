// Package shard holds each rank's part of the haloes in memory, as tiles for the kernels.
package shard

import (
	"fmt"
	"slices"

	"galaxynet/kernels"
	"galaxynet/src/clustering/pairs"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/galaxies/published"
	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/machine/mpi"
	"galaxynet/src/machine/threads"
)

// MostHaloes is the most haloes that a snapshot may have, over all ranks.
const MostHaloes = 1<<31 - 1

// Tiles holds a number of quantities for each halo: a row of each for one tile, then for the next.
type Tiles struct {
	Width int
	Rows  []kernels.Row
}

// Len is the number of tiles.
func (t Tiles) Len() int { return len(t.Rows) / t.Width }

// Tile is the rows of one tile, or none beyond the end.
func (t Tiles) Tile(i int) []kernels.Row {
	return t.Rows[min(i*t.Width, len(t.Rows)):min((i+1)*t.Width, len(t.Rows))]
}

// At is one quantity of one halo.
func (t Tiles) At(halo, quantity int) *float32 {
	return &t.Rows[halo/kernels.TileSize*t.Width+quantity][halo%kernels.TileSize]
}

// Resize makes room for at least n haloes.
func (t *Tiles) Resize(n int) { t.Rows = atLeast(t.Rows, kernels.Tiles(n)*t.Width) }

func atLeast[T comparable](values []T, n int) []T {
	return slices.Grow(values, max(0, n-len(values)))[:max(n, len(values))]
}

// Pad repeats the last of n haloes to the end of its tile, so that the spare lanes can fail
// only where a real halo does.
func (t Tiles) Pad(n int) {
	for halo := n; halo%kernels.TileSize != 0; halo++ {
		for quantity := range t.Width {
			*t.At(halo, quantity) = *t.At(n-1, quantity)
		}
	}
}

// Snapshot is one rank's haloes at one redshift. What was not asked for is empty.
type Snapshot struct {
	schema.Header
	Total  int64 // haloes on all ranks
	Haloes int

	Features Tiles // scaled
	Labels   Tiles // log stellar mass and log SFR
	ID       []int64
	PeakMass []float32     // log Msun
	Points   []pairs.Point // in redshift space
	Weights  []int32       // haloes that each stands for, after thinning

	// PeakMasses counts the haloes of all ranks. It is nil if their masses were not read.
	PeakMasses *MassCounts

	domain network.SnapshotDomain
}

// Needs says what to load.
type Needs struct {
	Model  *network.Model // whose features are wanted, or nil
	Labels bool
	// Published takes the labels from the paper's relations, in place of the catalogue.
	Published bool
	// Sampling adds what it takes to thin or split the haloes.
	Sampling bool
	// WholeBox refuses haloes that do not fill their box.
	WholeBox bool
	// Clustering is the snapshot whose positions are wanted, or nil.
	Clustering *catalogue.Snapshot
}

// fields are the columns to read. The error names any that are missing.
func (n Needs) fields(source *catalogue.Snapshot) (fields schema.Fields, err error) {
	require := func(wanted bool, more schema.Fields, purpose string) {
		if wanted && err == nil {
			fields, err = fields|more, source.Require(more, purpose)
		}
	}
	if n.Model != nil {
		require(true, n.Model.Fields(), "the network's features")
		fields |= source.Fields & schema.Type.Set()
	}
	require(n.Labels && !n.Published, schema.Labels, "training, or for a loss without ModelFile")
	require(n.Published, published.Needs(source.Fields), "labels from the published relations")
	require(n.Sampling, schema.HaloID.Set()|PeakMassField(source).Set(), "sampling the haloes")
	require(n.Model != nil && n.Model.Capped, PeakMassField(source).Set(), "the ceiling on the SFR")
	require(n.WholeBox, PeakMassField(source).Set()&source.Fields, "")
	require(source == n.Clustering, schema.Positions|schema.VZ.Set()|schema.HaloID.Set(), "wp")
	require(n.WholeBox && source.Fields&schema.Positions == schema.Positions, schema.Positions, "")
	return fields, err
}

// PeakMassField is the peak mass, or else the present one.
func PeakMassField(source *catalogue.Snapshot) schema.Field {
	if source.Fields.Has(schema.HaloMassPeak) {
		return schema.HaloMassPeak
	}
	return schema.HaloMass
}

// Load reads every rank's shard of each snapshot.
func Load(world mpi.Comm, pool *threads.Pool, sources []*catalogue.Snapshot, needs Needs) ([]*Snapshot, error) {
	loaders := make([]*loader, len(sources))
	for i, source := range sources {
		fields, err := needs.fields(source)
		if rows := source.Rows(mpi.Self); rows > MostHaloes {
			err = tooMany(source, rows)
		}
		if err = world.Agree(err); err != nil {
			return nil, err
		}
		loaders[i] = newLoader(source, needs, fields)
	}
	// No rank waits for another until all is read, because compressed files have one reader each.
	failures := make([]error, len(loaders))
	pool.Run(len(loaders), func(_, i int) { failures[i] = loaders[i].read(world) })
	snapshots := make([]*Snapshot, len(loaders))
	for i, l := range loaders {
		if err := world.Agree(failures[i]); err != nil {
			return nil, err
		}
		if err := l.combine(world); err != nil {
			return nil, err
		}
		snapshots[i] = l.Snapshot
	}
	return snapshots, nil
}

func tooMany(source *catalogue.Snapshot, rows int64) error {
	return fmt.Errorf("%s has %d haloes, but training and the loss take at most %d at a redshift", source.Paths()[0], rows, MostHaloes)
}

// RedshiftSpace is the position of a row as an observer far along z sees it.
func RedshiftSpace(header schema.Header) func(block *schema.Block, row int) pairs.Point {
	mpcPerKmS := header.Cosmology.RedshiftSpaceShift(header.Scale)
	return func(block *schema.Block, row int) pairs.Point {
		value := func(f schema.Field) float64 { return float64(block.Values[f][row]) }
		return pairs.Place(value(schema.X), value(schema.Y), value(schema.Z)+value(schema.VZ)*mpcPerKmS, header.BoxSize)
	}
}
