package forest

// predict adds what the tree and its twins say to the queries.
func (g *grower) predict(t *tally) {
	for i, q := range g.forest.queries {
		for first := 0; first < len(q.Rows); first += abreast {
			rows := q.Rows[first:min(first+abreast, len(q.Rows))]
			indices := g.approach(rows, int32(q.MinSplit))
			for k, index := range indices[:len(rows)] {
				g.descend(index, g.twins, &rows[k], int32(q.MinSplit), (*[Targets]int64)(t.predictions[i][(first+k)*Targets:]))
			}
		}
	}
}

// abreast is the number of rows that go down together, so that none waits for another's memory.
const abreast = 16

// approach takes rows as far as all twins have the same tests.
func (g *grower) approach(rows []Row, minSplit int32) (indices [abreast]int32) {
	for moved := int32(1); moved != 0; {
		moved = 0
		for k := range rows {
			n := &g.nodes[indices[k]]
			// A row stays at a leaf, at a node too small to split, and where twins differ. Each makes one term negative, and the
			// shift spreads that sign over all bits.
			stays := ((n.children - 1) | (n.rows - minSplit) | -n.choices) >> 31
			step := (n.children + n.side(&rows[k]) - indices[k]) &^ stays
			indices[k] += step
			moved |= step
		}
	}
	return indices
}

// descend takes a row from a node to the leaves. It forks only where twins send it different ways.
func (g *grower) descend(index int32, together twins, row *Row, minSplit int32, sums *[Targets]int64) {
	n := &g.nodes[index]
	for ; n.children != 0 && n.rows >= minSplit; n = &g.nodes[index] {
		side := n.side(row)
		var dissent twins
		for _, c := range g.choices[n.firstChoice:][:n.choices] {
			if c.side(row) != side {
				dissent = dissent.or(c.twins)
			}
		}
		index = n.children + side
		dissent = dissent.and(together)
		if dissent == together {
			index = n.children + 1 - side
		} else if dissent != (twins{}) {
			g.descend(n.children+1-side, dissent, row, minSplit, sums)
			together = together.but(dissent)
		}
	}
	sums[0] += together.count() * int64(n.meanFirst*one)
	sums[1] += together.count() * int64(n.meanOther*one)
}
