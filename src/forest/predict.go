package forest

import "math/bits"

// addTo adds what the tree and its twins say.
func (g *grower) addTo(t *tally, queries []Query) {
	var sum float64
	for _, decrease := range g.decrease {
		sum += decrease
	}
	for feature, decrease := range g.decrease {
		if decrease > 0 {
			t.decrease[feature] += int64(decrease / sum * one * float64(bits.OnesCount64(g.twins)))
		}
	}
	for i, q := range queries {
		for row := range q.Rows {
			g.descend(0, g.twins, &q.Rows[row], int32(q.MinSplit), (*[Targets]int64)(t.predictions[i][row*Targets:]))
		}
	}
}

// descend takes a row from a node to the leaves. It forks only where twins send it different ways.
func (g *grower) descend(index int32, twins uint64, row *Row, minSplit int32, sums *[Targets]int64) {
	n := &g.nodes[index]
	for ; n.children != 0 && n.rows >= minSplit; n = &g.nodes[index] {
		side := n.side(row)
		var dissent uint64
		for _, c := range g.choices[n.firstChoice:][:n.choices] {
			dissent |= c.twins & -uint64(c.side(row)^side)
		}
		if index, dissent = n.children+side, dissent&twins; dissent == twins {
			index = n.children + 1 - side
		} else if dissent != 0 {
			g.descend(n.children+1-side, dissent, row, minSplit, sums)
			twins &^= dissent
		}
	}
	count := int64(bits.OnesCount64(twins))
	sums[0] += count * int64(n.meanFirst*one)
	sums[1] += count * int64(n.meanOther*one)
}
