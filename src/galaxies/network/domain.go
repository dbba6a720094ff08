package network

import (
	"math"

	"galaxynet/src/haloes/cosmology"
	"galaxynet/src/haloes/schema"
)

// Domain records the haloes that a model was last trained or fitted on.
type Domain struct {
	Cosmology cosmology.Cosmology `json:"cosmology"`
	BoxSize   float64             `json:"box_size_mpc"`
	Synthetic bool                `json:"synthetic"`
	// Definitions is HlistDefinitions if the growth rate and half-mass time were an hlist's.
	// Otherwise, or if it is absent, they were the trees'.
	Definitions string `json:"definitions"`
	// MassDefinition is the virial mass if it is absent.
	MassDefinition schema.MassDefinition `json:"mass_definition"`
	// Verdict is that of the fit, and absent from a model that has only been trained.
	Verdict   string           `json:"verdict,omitempty"`
	Snapshots []SnapshotDomain `json:"snapshots"` // by rising redshift; none is empty
}

// The two kinds of growth rate and half-mass time.
const (
	TreeDefinitions  = "trees"
	HlistDefinitions = "hlist"
)

// DefinitionsOf names the kind that a snapshot has.
func DefinitionsOf(header schema.Header) string {
	if header.HlistDefinitions {
		return HlistDefinitions
	}
	return TreeDefinitions
}

// SnapshotDomain describes the haloes at one redshift.
type SnapshotDomain struct {
	Redshift    float64  `json:"z"`
	Haloes      int64    `json:"haloes"`
	OrphanShare *float64 `json:"orphan_share,omitempty"`
	// Ranges holds the least and greatest value of each column, in the catalogue's units.
	Ranges map[string][2]float32 `json:"ranges"`
	// CompleteFrom is the log peak mass above which the box resolved its haloes.
	CompleteFrom float64 `json:"complete_from_log_peak_mass,omitempty"`
	// FittedMasses are the least and greatest log stellar mass that observations held.
	FittedMasses *[2]float64 `json:"fitted_log_stellar_mass,omitempty"`
	Profile      Profile     `json:"by_peak_mass,omitempty"`
}

// Around returns the snapshot at a redshift, or the two on either side, or none if the redshift
// lies outside those of the domain.
func (d *Domain) Around(z float64) []SnapshotDomain {
	for i, s := range d.Snapshots {
		if math.Abs(s.Redshift-z) < 0.002*(1+z) {
			return d.Snapshots[i : i+1]
		}
	}
	for i := 1; i < len(d.Snapshots); i++ {
		if d.Snapshots[i-1].Redshift < z && z < d.Snapshots[i].Redshift {
			return d.Snapshots[i-1 : i+1]
		}
	}
	return nil
}

// Range is the haloes of one snapshot for which a model is valid.
type Range struct {
	none   bool
	limits map[schema.Field][2]float32
}

// Range is the union of the ranges at the snapshots around this one, or the limits of the
// scaling for a model that records none.
func (m *Model) Range(header schema.Header) Range {
	r := Range{limits: map[schema.Field][2]float32{}}
	var around []SnapshotDomain
	if m.TrainedOn != nil {
		around = m.TrainedOn.Around(header.Redshift())
		r.none = around == nil
	}
	for _, feature := range m.Features {
		field, isColumn := schema.FieldNamed(feature.Name)
		if !isColumn {
			r.none = r.none || m.TrainedOn == nil && (header.Scale < feature.Min || header.Scale > feature.Max)
			continue
		}
		limits, recorded := feature.storedLimits(), false
		for _, s := range around {
			if seen, found := s.Ranges[feature.Name]; found && recorded {
				limits = [2]float32{min(limits[0], seen[0]), max(limits[1], seen[1])}
			} else if found {
				limits, recorded = seen, true
			}
		}
		if !recorded && (field == schema.HaloGrowthRate || field == schema.HaloGrowthPeak) {
			limits[0] = -math.MaxFloat32 // a rate of zero or less takes the minimum, by definition
		}
		r.limits[field] = limits
	}
	return r
}

func (q Quantity) storedLimits() [2]float32 {
	asLog, unit := q.storage()
	if asLog {
		return [2]float32{float32(LogOrLeast(q.Min)), float32(LogOrLeast(q.Max))}
	}
	return [2]float32{float32(q.Min / unit), float32(q.Max / unit)}
}

// Mark sets In_range for every row of a block, and counts the rows outside.
func (r Range) Mark(block *schema.Block) (outside int) {
	inRange := block.Values[schema.InRange][:block.Rows]
	if r.none {
		clear(inRange)
		return len(inRange)
	}
	for i := range inRange {
		inRange[i] = 1
	}
	for field, limits := range r.limits {
		for i, value := range block.Values[field][:len(inRange)] {
			if value < limits[0] || value > limits[1] {
				outside += int(inRange[i])
				inRange[i] = 0
			}
		}
	}
	return outside
}
