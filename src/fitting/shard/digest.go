package shard

import (
	"fmt"
	"math"

	"galaxynet/src/machine/mpi"
	"galaxynet/src/numerics/random"
)

// Digest identifies the haloes, whatever their files, order or ranks. Every rank calls it.
func Digest(world mpi.Comm, snapshots []*Snapshot) string {
	var sum int64
	for _, s := range snapshots {
		start := random.Key(0).With(int64(math.Float64bits(s.Scale))).With(int64(math.Float32bits(float32(s.BoxSize))))
		for halo := range s.Haloes {
			key := start.With(s.ID[halo])
			for _, tiles := range []Tiles{s.Features, s.Labels} {
				for quantity := range tiles.Width {
					key = key.With(int64(math.Float32bits(*tiles.At(halo, quantity))))
				}
			}
			if s.Points != nil {
				key = key.With(int64(s.Points[halo][0])).With(int64(s.Points[halo][1])).With(int64(s.Points[halo][2]))
			}
			sum += int64(key >> 24) // 40 bits, whose sum may wrap
		}
	}
	return fmt.Sprint(world.Total(sum), snapshots[0].Cosmology)
}
