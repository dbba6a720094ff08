package correlation

import "galaxynet/src/clustering/pairs"

// population is some of a sample's galaxies.
type population string

const (
	all     population = "all"
	active  population = "active"
	passive population = "passive"
)

type galaxy struct {
	position pairs.Point
	shiftedZ uint32 // in redshift space, with passiveBit in place of its last
}

const (
	lineOfSight      = 2 // the z axis
	passiveBit       = 1
	galaxiesPerPiece = 1 << 14
)

// Sample is this rank's galaxies of a mass bin, in pieces, which saves copying them as they grow.
type Sample [][]galaxy

// Add takes a galaxy's place in real space, and as an observer far along z sees it.
func (s *Sample) Add(position, seen pairs.Point, isPassive bool) {
	g := galaxy{position, seen[lineOfSight] &^ passiveBit}
	if isPassive {
		g.shiftedZ |= passiveBit
	}
	if len(*s) == 0 || len((*s)[len(*s)-1]) == galaxiesPerPiece {
		*s = append(*s, make([]galaxy, 0, galaxiesPerPiece))
	}
	last := &(*s)[len(*s)-1]
	*last = append(*last, g)
}

func (s Sample) points(wanted population, redshiftSpace bool) []pairs.Point {
	points := make([]pairs.Point, 0, len(s)*galaxiesPerPiece)
	for _, piece := range s {
		for _, g := range piece {
			if redshiftSpace {
				g.position[lineOfSight] = g.shiftedZ &^ passiveBit
			}
			if isPassive := g.shiftedZ&passiveBit != 0; wanted == all || isPassive == (wanted == passive) {
				points = append(points, g.position)
			}
		}
	}
	return points
}
