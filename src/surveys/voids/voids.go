// Package voids finds voids as the watershed zones of the Voronoi density (ZOBOV; Neyrinck 2008).
package voids

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"galaxynet/src/machine/threads"
	"galaxynet/src/surveys/voids/voronoi"
)

// Void is one zone: the cells that drain to the same minimum of the density.
type Void struct {
	Centre             r3.Vec // of its galaxies, weighted by their cells' volumes
	Volume, CoreVolume float64
	Core               int // the galaxy with the largest cell
	Galaxies           int
}

// Radius is that of a sphere of the same volume.
func (v Void) Radius() float64 { return math.Cbrt(3 * v.Volume / (4 * math.Pi)) }

// Find returns the zones, the largest first. Cells that reach out of a survey belong to none.
func Find(pool *threads.Pool, galaxies []r3.Vec, region voronoi.Region) ([]Void, error) {
	cells, err := voronoi.Tessellate(pool, galaxies, region)
	if err != nil {
		return nil, err
	}
	drain, zoneOf := make([]int32, len(galaxies)), make([]int32, len(galaxies))
	var zones []Void
	for i, neighbours := range cells.Neighbours {
		largest := int32(i)
		for _, n := range neighbours {
			if cells.Volumes[n] > cells.Volumes[largest] {
				largest = n
			}
		}
		drain[i] = largest
		if int(largest) == i && cells.Volumes[i] > 0 {
			zoneOf[i] = int32(len(zones))
			zones = append(zones, Void{Core: i, CoreVolume: cells.Volumes[i]})
		}
	}
	periodic := func(v r3.Vec, whole func(float64) float64) r3.Vec {
		if size := region.BoxSize; size > 0 {
			return r3.Sub(v, r3.Scale(size, r3.Vec{X: whole(v.X / size), Y: whole(v.Y / size), Z: whole(v.Z / size)}))
		}
		return v
	}
	for i, volume := range cells.Volumes {
		if volume <= 0 {
			continue
		}
		var fromCore r3.Vec // step by step, as a zone may span more than half the box
		core := int32(i)
		for ; drain[core] != core; core = drain[core] {
			fromCore = r3.Add(fromCore, periodic(r3.Sub(galaxies[core], galaxies[drain[core]]), math.Round))
		}
		z := &zones[zoneOf[core]]
		z.Centre = r3.Add(z.Centre, r3.Scale(volume, fromCore))
		z.Volume += volume
		z.Galaxies++
	}
	for i, z := range zones {
		zones[i].Centre = periodic(r3.Add(galaxies[z.Core], r3.Scale(1/z.Volume, z.Centre)), math.Floor)
	}
	slices.SortStableFunc(zones, func(a, b Void) int { return cmp.Compare(b.Volume, a.Volume) })
	return zones, nil
}
