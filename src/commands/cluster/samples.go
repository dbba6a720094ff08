package cluster

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"galaxynet/src/clustering/correlation"

	"galaxynet/kernels"
	"galaxynet/src/clustering/pairs"
	"galaxynet/src/commands/job"
	"galaxynet/src/fitting/shard"
	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/haloes/schema"
)

// massBins gives each snapshot's bins: those of ClusterMassBins, or else the default ones that can be trusted there.
func massBins(j *job.Job, sources []*catalogue.Snapshot) (bins [][]correlation.MassBin, err error) {
	edges, err := massEdges(j, sources)
	if err != nil {
		return nil, err
	}
	chosen := j.ClusterMassBins != nil
	for _, s := range sources {
		if chosen && edges[0] < s.MinStellarMass {
			return nil, fmt.Errorf("the key ClusterMassBins starts at %g, but %s has no galaxy below %g",
				edges[0], s.Paths()[0], s.MinStellarMass)
		}
		var own []correlation.MassBin
		var outside []string
		for i, high := range edges[1:] {
			bin := correlation.MassBin{Low: edges[i], High: high}
			trusted := bin.TrustedIn(s.Header)
			if trusted || chosen {
				own = append(own, bin)
			}
			if !trusted {
				outside = append(outside, fmt.Sprintf("%g to %g", bin.Low, bin.High))
			}
		}
		bins = append(bins, own)
		if outside != nil && chosen {
			j.Printf("z = %g: %s; ClusterMassBins insists on the bins %s", s.Redshift(), s.Trusted, strings.Join(outside, ", "))
		} else if outside != nil {
			j.Printf("z = %g: the bins %s lie outside the trusted range, and are left out", s.Redshift(), strings.Join(outside, ", "))
		}
	}
	if slices.Concat(bins...) == nil {
		return nil, errors.New("there is no stellar mass at which the box is complete and the model valid: " +
			"give ClusterMassBins to measure anyway")
	}
	return bins, nil
}

// massEdges are ClusterMassBins, or else the default ones. For those it notes in each snapshot where it is complete.
func massEdges(j *job.Job, sources []*catalogue.Snapshot) (edges []float64, err error) {
	defer j.Time("read")()
	edges = j.ClusterMassBins
	for _, s := range sources {
		if err := s.Require(keysOf(j).Fields(), "clustering"); err != nil {
			return nil, err
		}
		if edges == nil && !s.Trusted.Known {
			if s.MinStellarMass, err = correlation.CompleteFrom(j.World, s); err != nil {
				return nil, err
			}
			j.Printf("z = %g: by its mass function, the box is complete from log mass %g", s.Redshift(), s.MinStellarMass)
		}
	}
	if edges == nil {
		edges = correlation.DefaultMassEdges(sources)
	}
	if len(edges) < 2 || len(slices.Compact(slices.Clone(edges))) < len(edges) || !slices.IsSorted(edges) {
		return nil, errors.New("the key ClusterMassBins needs two or more edges that rise")
	}
	return edges, nil
}

// load reads this rank's share of a snapshot, and refuses one that does not fill its box.
func load(j *job.Job, source *catalogue.Snapshot, bins []correlation.MassBin) ([]correlation.Sample, error) {
	defer j.Time("read")()
	samples := make([]correlation.Sample, len(bins))
	coverage := catalogue.NewCoverage(source)
	seenAt := shard.RedshiftSpace(source.Header)
	passiveSSFR := j.QuenchingThreshold / source.Cosmology.Age(source.Scale)
	err := source.Read(j.World, keysOf(j).Fields(), func(block *schema.Block) error {
		coverage.Add(block)
		for row := range block.Rows {
			value := func(field schema.Field) float64 { return float64(block.Values[field][row]) }
			logMass := value(schema.StellarMass)
			bin := slices.IndexFunc(bins, func(b correlation.MassBin) bool { return b.Holds(logMass) })
			if bin < 0 {
				continue
			}
			position := pairs.Place(value(schema.X), value(schema.Y), value(schema.Z), source.BoxSize)
			passive := value(schema.SFR) < passiveSSFR*kernels.Exp(math.Ln10*logMass)
			samples[bin].Add(position, seenAt(block, row), passive)
		}
		return nil
	})
	if err = j.World.Agree(err); err != nil {
		return nil, err
	}
	return samples, coverage.Check(j.World)
}
