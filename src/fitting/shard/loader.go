package shard

import (
	"math"

	"galaxynet/kernels"
	"galaxynet/src/clustering/pairs"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/galaxies/published"
	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/machine/mpi"
)

// loader fills one Snapshot.
type loader struct {
	*Snapshot
	Needs
	source    *catalogue.Snapshot
	fields    schema.Fields
	encoder   *network.Encoder
	relations *published.Relations
	place     func(*schema.Block, int) pairs.Point
	coverage  *catalogue.Coverage
	ranges    map[schema.Field][2]float32
	orphans   int64
}

func newLoader(source *catalogue.Snapshot, needs Needs, fields schema.Fields) *loader {
	l := &loader{
		Snapshot: &Snapshot{Header: source.Header}, Needs: needs, source: source, fields: fields,
		ranges: map[schema.Field][2]float32{},
	}
	if needs.Model != nil {
		l.Features.Width = len(needs.Model.Features)
		l.encoder = needs.Model.Encoder(source.Header)
		for field := range needs.Model.Fields().All() {
			l.ranges[field] = [2]float32{math.MaxFloat32, -math.MaxFloat32}
		}
	}
	if fields.Has(PeakMassField(source)) {
		l.PeakMasses = new(MassCounts)
	}
	if needs.Labels {
		l.Snapshot.Labels.Width = kernels.Outputs
	}
	if needs.Published {
		l.relations = published.New(source.Header, source.Fields)
	}
	if source == needs.Clustering {
		l.place = RedshiftSpace(source.Header)
	}
	if needs.WholeBox && fields.Has(schema.X) {
		l.coverage = catalogue.NewCoverage(source)
	}
	return l
}

func (l *loader) keepsPeakMass() bool { return l.Sampling || l.Model != nil && l.Model.Capped }

func (l *loader) resize(n int) {
	l.Features.Resize(n)
	l.Snapshot.Labels.Resize(n)
	if l.fields.Has(schema.HaloID) {
		l.ID = atLeast(l.ID, n)
	}
	if l.keepsPeakMass() {
		l.PeakMass = atLeast(l.PeakMass, n)
	}
	if l.place != nil {
		l.Points = atLeast(l.Points, n)
	}
}

func (l *loader) read(world mpi.Comm) error {
	l.resize(int(max(0, l.source.Rows(world))))
	err := l.source.Read(world, l.fields, func(block *schema.Block) error {
		l.resize(l.Haloes + block.Rows)
		if l.relations != nil {
			l.relations.Label(block)
		}
		l.store(block)
		l.survey(block)
		l.Haloes += block.Rows
		return nil
	})
	l.PeakMass = l.PeakMass[:min(l.Haloes, len(l.PeakMass))]
	l.Features.Pad(l.Haloes)
	l.Snapshot.Labels.Pad(l.Haloes)
	return err
}

func (l *loader) store(block *schema.Block) {
	for from := 0; from < block.Rows; {
		tile, lane := (l.Haloes+from)/kernels.TileSize, (l.Haloes+from)%kernels.TileSize
		to := min(block.Rows, from+kernels.TileSize-lane)
		if l.encoder != nil {
			l.encoder.Encode(l.Features.Tile(tile), lane, block, from, to)
		}
		if labels := l.Snapshot.Labels.Tile(tile); len(labels) > 0 {
			for i := range to - from {
				labels[kernels.LogMass][lane+i] = max(block.Values[schema.StellarMass][from+i], network.LeastLog)
				labels[kernels.LogSFR][lane+i] = float32(network.LogOrLeast(float64(block.Values[schema.SFR][from+i])))
			}
		}
		from = to
	}
	if l.ID != nil {
		copy(l.ID[l.Haloes:], block.HaloID[:block.Rows])
	}
	if l.keepsPeakMass() {
		copy(l.PeakMass[l.Haloes:], block.Values[PeakMassField(l.source)][:block.Rows])
	}
	if l.place != nil {
		for i := range block.Rows {
			l.Points[l.Haloes+i] = l.place(block, i)
		}
	}
}

// survey notes where the haloes lie, in space and in their features.
func (l *loader) survey(block *schema.Block) {
	if l.coverage != nil {
		l.coverage.Add(block)
	}
	for field, limits := range l.ranges {
		least, greatest := limits[0], limits[1]
		for _, value := range block.Values[field][:block.Rows] {
			if value < least {
				least = value
			}
			if value > greatest {
				greatest = value
			}
		}
		l.ranges[field] = [2]float32{least, greatest}
	}
	if l.PeakMasses != nil {
		for _, mass := range block.Values[PeakMassField(l.source)][:block.Rows] {
			l.PeakMasses[MassBin(mass)]++
		}
	}
	if l.fields.Has(schema.Type) {
		l.orphans += int64(block.Orphans())
	}
}

// combine joins what the ranks have noted.
func (l *loader) combine(world mpi.Comm) error {
	l.Total = world.Total(int64(l.Haloes))
	if l.Total > MostHaloes {
		return tooMany(l.source, l.Total)
	}
	if l.PeakMasses != nil {
		world.Sum(l.PeakMasses[:])
	}
	l.domain = network.SnapshotDomain{Redshift: l.Redshift(), Haloes: l.Total, Ranges: map[string][2]float32{}}
	if l.Sampling && l.Model != nil {
		moments := NewMoments(l.Model)
		moments.Add(l.PeakMass, l.Features)
		l.domain.Profile = moments.Profile(world)
		l.domain.CompleteFrom = MassEdge(FirstComplete(l.PeakMasses[:], binsPerDex))
	}
	if l.fields.Has(schema.Type) {
		l.domain.OrphanShare = new(float64(world.Total(l.orphans)) / float64(l.Total))
	}
	for field := range l.fields.All() {
		if limits, noted := l.ranges[field]; noted {
			low, high := world.Extremes(float64(limits[0]), float64(limits[1]))
			// Adding 0 turns -0 into 0, so that the result does not depend on which came first.
			l.domain.Ranges[field.String()] = [2]float32{float32(low + 0), float32(high + 0)}
		}
	}
	if l.coverage == nil {
		return nil
	}
	return l.coverage.Check(world)
}
