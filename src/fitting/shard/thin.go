package shard

import (
	"cmp"
	"slices"

	"galaxynet/kernels"
	"galaxynet/src/clustering/pairs"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/machine/mpi"
	"galaxynet/src/numerics/random"
)

type candidate struct {
	id       int64
	peakMass float32
	features [network.MostFeatures]float32
	point    pairs.Point
}

// Thin gives every rank the same sample of the whole snapshot: at most keep haloes in each 0.1 dex
// of peak mass, with whole weights that add up to the number in that bin. Their peak masses rise.
func (s *Snapshot) Thin(world mpi.Comm, keep int, seed int64) *Snapshot {
	counts := s.PeakMasses

	// A draw by ID picks more than enough, and these are then taken at even steps in peak mass.
	var chances [massBins]float64
	for bin, n := range counts {
		chances[bin] = (1.25*float64(keep) + 30) / float64(n)
	}
	key := random.NewKey(seed, random.Thinning)
	var candidates []candidate
	for halo, mass := range s.PeakMass {
		if key.Uniform(s.ID[halo]) < chances[MassBin(mass)] {
			c := candidate{id: s.ID[halo], peakMass: mass}
			for feature := range s.Features.Width {
				c.features[feature] = *s.Features.At(halo, feature)
			}
			if s.Points != nil {
				c.point = s.Points[halo]
			}
			candidates = append(candidates, c)
		}
	}
	candidates = world.Gather(nil, candidates)
	order := make([]int, len(candidates))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int {
		a, b := &candidates[i], &candidates[j]
		return cmp.Or(cmp.Compare(a.peakMass, b.peakMass), cmp.Compare(a.id, b.id), i-j)
	})

	thinned := &Snapshot{Header: s.Header, Total: s.Total, Features: Tiles{Width: s.Features.Width}}
	for len(order) > 0 {
		bin := MassBin(candidates[order[0]].peakMass)
		drawn := 1
		for drawn < len(order) && MassBin(candidates[order[drawn]].peakMass) == bin {
			drawn++
		}
		kept := min(keep, drawn)
		for i := range kept {
			from, to := mpi.Comm{Rank: i, Size: kept}.Share(counts[bin])
			thinned.add(&candidates[order[(2*i+1)*drawn/(2*kept)]], int32(to-from))
		}
		order = order[drawn:]
	}
	thinned.Features.Pad(thinned.Haloes)
	return thinned
}

func (s *Snapshot) add(c *candidate, weight int32) {
	s.Features.Resize(s.Haloes + 1)
	for feature := range s.Features.Width {
		*s.Features.At(s.Haloes, feature) = c.features[feature]
	}
	s.ID = append(s.ID, c.id)
	s.Points = append(s.Points, c.point)
	s.Weights = append(s.Weights, weight)
	s.PeakMass = append(s.PeakMass, c.peakMass)
	s.Haloes++
}

// Share is this rank's whole tiles of a thinned snapshot.
func (s *Snapshot) Share(world mpi.Comm) *Snapshot {
	first, end := world.Share(int64(kernels.Tiles(s.Haloes)))
	from, to, width := min(int(first)*kernels.TileSize, s.Haloes), min(int(end)*kernels.TileSize, s.Haloes), int64(s.Features.Width)
	return &Snapshot{
		Header: s.Header, Total: s.Total, Haloes: to - from, Features: Tiles{s.Features.Width, s.Features.Rows[first*width : end*width]},
		Points: s.Points[from:to], Weights: s.Weights[from:to], PeakMass: s.PeakMass[from:to],
	}
}
