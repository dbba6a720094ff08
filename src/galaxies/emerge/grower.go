package emerge

import (
	"fmt"
	"slices"

	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/haloes/trees"
	"galaxynet/src/numerics/random"
)

// grower takes trees from their leaves to their roots, one after another.
type grower struct {
	*plan
	rows [][]schema.Row // by output

	tree     []trees.Halo
	galaxies []*Galaxy // by place in the tree
	main     []int32   // each halo's main progenitor, or -1
	orphans  []orphan
	spare    []*Galaxy
}

func (g *grower) grow(tree []trees.Halo) error {
	g.tree = tree
	g.galaxies = slices.Grow(g.galaxies[:0], len(tree))[:len(tree)]
	g.main = g.main[:0]
	for range tree {
		g.main = append(g.main, -1)
	}
	step, _ := slices.BinarySearch(g.share.Scales, tree[0].Scale)
	for to := 0; ; step++ {
		from := to
		for to < len(tree) && tree[to].Scale == tree[from].Scale {
			to++
		}
		g.advance(from, to, step)
		if output := g.outputs[step]; output >= 0 {
			g.record(from, to, &g.rows[output])
		}
		if to == len(tree) {
			break
		}
		if err := g.handOver(from, to, g.share.Scales[step+1]); err != nil {
			return err
		}
	}
	g.spare = append(g.spare, g.galaxies[len(tree)-1])
	for _, o := range g.orphans {
		g.spare = append(g.spare, o.Galaxy)
	}
	g.orphans = g.orphans[:0]
	return nil
}

// takeSpare reuses the memory of a galaxy that has merged or reached its root, if there is one.
func (g *grower) takeSpare() *Galaxy {
	if len(g.spare) == 0 {
		return g.timeline.NewGalaxy()
	}
	galaxy := g.spare[len(g.spare)-1]
	g.spare = g.spare[:len(g.spare)-1]
	return galaxy
}

// advance grows the haloes in [from, to), which are those of one step, and then the orphans.
func (g *grower) advance(from, to, step int) {
	for place := from; place < to; place++ {
		if progenitor := g.main[place]; progenitor >= 0 {
			g.galaxies[place] = g.galaxies[progenitor]
		} else {
			g.galaxies[place] = g.takeSpare()
			g.galaxies[place].Start(step)
		}
		g.galaxies[place].Grow(float64(g.tree[place].Mass), false)
	}
	left := g.orphans[:0]
	for i := range g.orphans {
		o := &g.orphans[i]
		o.grow()
		if !o.Stripped && o.timeLeft() >= 0 {
			left = append(left, *o)
			continue
		}
		g.galaxies[o.target].Absorb(o.Galaxy)
		g.spare = append(g.spare, o.Galaxy)
	}
	g.orphans = left
}

// handOver prepares the step after that of the haloes in [from, to). A halo that is not its
// descendant's main progenitor is lost, and it and its own orphans start to fall into the one that is.
func (g *grower) handOver(from, to int, nextScale float32) error {
	for place := from; place < to; place++ {
		h := &g.tree[place]
		if next := &g.tree[h.Descendant]; next.Scale != nextScale {
			return g.share.Blame(h, fmt.Sprintf("at scale %g has its descendant at %g, but the next snapshot is at %g",
				h.Scale, next.Scale, nextScale))
		}
		if h.Main {
			g.main[h.Descendant] = int32(place)
		}
	}
	boxSize := g.share.Header.BoxSize
	for i := range g.orphans {
		o := &g.orphans[i]
		target := &g.tree[o.target]
		o.target = target.Descendant
		if !target.Main {
			host := g.main[o.target]
			o.startClock(o.position(target), &g.tree[host], g.galaxies[host], boxSize)
		}
	}
	for place := from; place < to; place++ {
		if h := &g.tree[place]; !h.Main {
			host := g.main[h.Descendant]
			o := newOrphan(g.galaxies[place], h, g.orbits.Stream(h.ID))
			o.target = h.Descendant
			o.startClock(positionOf(h), &g.tree[host], g.galaxies[host], boxSize)
			g.orphans = append(g.orphans, o)
		}
	}
	return nil
}

func (g *grower) record(from, to int, rows *[]schema.Row) {
	add := func(h *catalogue.Found, galaxy *Galaxy) *schema.Row {
		*rows = append(*rows, schema.Row{})
		row := &(*rows)[len(*rows)-1]
		h.Describe(row)
		galaxy.Describe(row)
		return row
	}
	for place := from; place < to; place++ {
		add(&g.tree[place].Found, g.galaxies[place])
	}
	if !g.withOrphans {
		return
	}
	for i := range g.orphans {
		o := &g.orphans[i]
		halo := o.found(&g.tree[o.target], &g.share.Header)
		row := add(&halo, o.Galaxy)
		row.Values[schema.Type] = schema.Orphan
	}
}

// plan is what all growers share.
type plan struct {
	share       *trees.Share
	timeline    *Timeline
	outputs     []int // by step: the number of its output, or -1
	orbits      random.Key
	withOrphans bool
}
