package cluster

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"galaxynet/kernels"
	"galaxynet/src/clustering/pairs"
	"galaxynet/src/commands/job"
	"galaxynet/src/fitting/shard"
	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/haloes/schema"
)

// massBin is the true log stellar masses in [low, high).
type massBin struct{ low, high float64 }

// Without ClusterMassBins there are six bins, as in the paper, or fewer of this width.
const (
	defaultBins   = 6
	narrowestBin  = 0.1
	stepsPerDex   = 20
	fallbackLow   = 9.5
	fallbackWidth = 0.4
)

// defaultEdges divide the range in which the latest snapshot can be trusted.
func defaultEdges(sources []*catalogue.Snapshot) (edges []float64) {
	low, width, bins := max(fallbackLow, sources[0].MinStellarMass), fallbackWidth, defaultBins
	if i := slices.IndexFunc(sources, func(s *catalogue.Snapshot) bool { return s.Trusted.High-s.Trusted.Low >= narrowestBin }); i >= 0 {
		trusted := sources[i].Trusted
		width = max(math.Floor((trusted.High-trusted.Low)/defaultBins*stepsPerDex+1e-6)/stepsPerDex, narrowestBin)
		low, bins = trusted.Low, min(defaultBins, int((trusted.High-trusted.Low)/width+1e-6))
	}
	for i := range bins + 1 {
		edges = append(edges, math.Round(1e6*(low+float64(i)*width))/1e6)
	}
	return edges
}

// massBins gives each snapshot's bins.
func massBins(j *job.Job, sources []*catalogue.Snapshot) (bins [][]massBin, err error) {
	edges, chosen := j.ClusterMassBins, j.ClusterMassBins != nil
	for _, s := range sources {
		if err := s.Require(needed(j), "clustering"); err != nil {
			return nil, err
		}
		if !chosen && !s.Trusted.Known {
			if s.MinStellarMass, err = completeFrom(j, s); err != nil {
				return nil, err
			}
			j.Printf("z = %g: by its mass function, the box is complete from log mass %g", s.Redshift(), s.MinStellarMass)
		}
	}
	if !chosen {
		edges = defaultEdges(sources)
	}
	if len(edges) < 2 || len(slices.Compact(slices.Clone(edges))) < len(edges) || !slices.IsSorted(edges) {
		return nil, errors.New("the key ClusterMassBins needs two or more edges that rise")
	}
	for _, s := range sources {
		if chosen && edges[0] < s.MinStellarMass {
			return nil, fmt.Errorf("the key ClusterMassBins starts at %g, but %s has no galaxy below %g", edges[0], s.Paths()[0], s.MinStellarMass)
		}
		var own []massBin
		var outside []string
		for i, high := range edges[1:] {
			trusted := edges[i] >= s.MinStellarMass && (!s.Trusted.Known || edges[i] > s.Trusted.Low-1e-6 && high < s.Trusted.High+1e-6)
			if trusted || chosen {
				own = append(own, massBin{edges[i], high})
			}
			if !trusted {
				outside = append(outside, fmt.Sprintf("%g to %g", edges[i], high))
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
		return nil, errors.New("there is no stellar mass at which the box is complete and the model valid: give ClusterMassBins to measure anyway")
	}
	return bins, nil
}

func needed(j *job.Job) schema.Fields {
	fields := schema.Positions | schema.StellarMass.Set()
	if wants(j, xiS) || wants(j, wp) {
		fields |= schema.VZ.Set()
	}
	if wants(j, wp) {
		fields |= schema.SFR.Set()
	}
	return fields
}

type galaxy struct {
	position pairs.Point
	shiftedZ uint32 // in redshift space; its last bit says whether the galaxy is passive
}

// sample is this rank's galaxies of a mass bin, in pieces, which saves copying them as they grow.
type sample [][]galaxy

const galaxiesPerPiece = 1 << 14

func (s *sample) add(g galaxy) {
	if len(*s) == 0 || len((*s)[len(*s)-1]) == galaxiesPerPiece {
		*s = append(*s, make([]galaxy, 0, galaxiesPerPiece))
	}
	last := &(*s)[len(*s)-1]
	*last = append(*last, g)
}

// points lists the positions of all, active or passive galaxies.
func (s sample) points(kind string, redshiftSpace bool) []pairs.Point {
	points := make([]pairs.Point, 0, len(s)*galaxiesPerPiece)
	for _, piece := range s {
		for _, g := range piece {
			if redshiftSpace {
				g.position[2] = g.shiftedZ &^ 1
			}
			if kind == "all" || (kind == "passive") == (g.shiftedZ&1 == 1) {
				points = append(points, g.position)
			}
		}
	}
	return points
}

// load reads this rank's share of a snapshot, and refuses one that does not fill its box.
func load(j *job.Job, source *catalogue.Snapshot, bins []massBin) ([]sample, error) {
	defer j.Time("read")()
	samples, coverage, shift := make([]sample, len(bins)), catalogue.NewCoverage(source), shard.RedshiftSpace(source.Header)
	passiveBelow := j.QuenchingThreshold / source.Cosmology.Age(source.Scale)
	err := source.Read(j.World, needed(j), func(block *schema.Block) error {
		coverage.Add(block)
		for row := range block.Rows {
			value := func(field schema.Field) float64 { return float64(block.Values[field][row]) }
			mass := value(schema.StellarMass)
			bin := slices.IndexFunc(bins, func(b massBin) bool { return b.low <= mass && mass < b.high })
			if bin < 0 {
				continue
			}
			g := galaxy{pairs.Place(value(schema.X), value(schema.Y), value(schema.Z), source.BoxSize), shift(block, row)[2] &^ 1}
			if value(schema.SFR) < passiveBelow*kernels.Exp(math.Ln10*mass) {
				g.shiftedZ |= 1
			}
			samples[bin].add(g)
		}
		return nil
	})
	if err = j.World.Agree(err); err != nil {
		return nil, err
	}
	return samples, coverage.Check(j.World)
}
