package forest

import (
	"slices"

	"galaxynet/src/numerics/random"
)

// test sends a row to the second child if its feature lies above the threshold, or with flip to the first.
type test struct {
	threshold     float32
	feature, flip uint8
}

func (t test) side(row *Row) int32 {
	var above int32 // which is set without a branch
	if row.Features[t.feature] > t.threshold {
		above = 1
	}
	return above ^ int32(t.flip)
}

// choice is the test that some twins take in place of their node's.
type choice struct {
	test
	twins twins
}

type node struct {
	test
	rows, children       int32 // the index of the first child; 0 in a leaf
	firstChoice, choices int32
	meanFirst, meanOther float32
}

// grower grows one tree after another.
type grower struct {
	*Nursery
	forest *Forest
	twins  twins // the trees that this one stands for
	// The nodes that begin in this stretch of the lists are the grower's own. It grows only those and their
	// ancestors, and the others predict 0.
	from, to     int
	treeKey, key random.Key // the second is the node's
	draws        int64

	heaviest  int // of the weights
	scan      scan
	buffers   [MostFeatures + 1][]entry
	goesRight []uint8 // by row
	nodes     []node
	choices   []choice
	decrease  []int64 // by feature, summed over twins
}

// span is a node's rows. Each feature lists them in order, at the same place in a buffer of its own,
// and one buffer is spare.
type span struct {
	sums
	from     int
	buffer   [MostFeatures + 1]uint8 // by place in the forest's features; the last is the spare
	constant uint16                  // a bit for each place whose list has one value, and is no longer kept
}

func (g *grower) list(s *span, place int) []entry {
	return g.buffers[s.buffer[place]][s.from:][:s.rows]
}

func (g *grower) stream() uint64 {
	g.draws++
	return uint64(g.key.With(g.draws))
}

func (g *grower) below(n int) int { return int(g.stream() >> 32 * uint64(n) >> 32) }

func (g *grower) grow(key random.Key, stretch, stretches int) {
	f := g.forest
	g.treeKey, g.key, g.draws = key.With(0), key, 0
	g.nodes, g.choices = append(slices.Grow(g.nodes[:0], g.rows*3/4/stretches), node{}), g.choices[:0]
	weights := g.goesRight // which is free until the first split
	if f.Bootstrap {
		clear(weights)
		for range g.rows {
			row := g.below(g.rows)
			weights[row] = min(weights[row]+1, mostWeight)
		}
	}
	var root span
	for place := range len(f.features) + 1 {
		if root.buffer[place] = uint8(place); g.buffers[place] == nil {
			g.buffers[place] = make([]entry, g.rows)
		}
	}
	for place, feature := range f.features {
		if f.Bootstrap {
			root.rows = resample(g.buffers[place], g.sorted[feature], weights)
		} else {
			root.rows = copy(g.buffers[place], g.sorted[feature])
		}
	}
	g.heaviest = 1
	if f.Bootstrap {
		g.heaviest = int(slices.Max(weights))
	}
	root.sums = mark(g.list(&root, 0), g.goesRight, 0)
	g.from, g.to = root.rows*stretch/stretches, root.rows*(stretch+1)/stretches
	g.split(0, &root)
}

// cut is the first rows in the list of a feature.
type cut struct{ place, rows int }

// bestCuts returns those of the drawn features that tie for the greatest gain, in the order drawn.
// As in scikit-learn, constant features count among the drawn, but the drawing goes on until one is not.
func (g *grower) bestCuts(s *span, cuts []cut) (_ []cut, gain float64) {
	const rounding, noise = 1 - 1e-9, 1e-14 // below the second, labels differ only by rounding
	places, count, tried := [MostFeatures]uint8{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}, len(g.forest.features), false
	gain = noise
	g.scan.start(&s.sums, g.heaviest)
	for drawn := 0; drawn < count && (drawn < g.forest.SplitFeatures || !tried); drawn++ {
		pick := drawn + g.below(count-drawn)
		place := int(places[pick])
		if places[pick] = places[drawn]; s.constant>>place&1 != 0 {
			continue
		}
		list := g.list(s, place)
		if list[0].value == list[len(list)-1].value {
			s.constant |= 1 << place
			continue
		}
		tried, g.scan.gain, g.scan.rows = true, rounding*gain, 0
		if g.scan.along(list); g.scan.rows > 0 {
			if rounding*g.scan.gain > gain {
				gain, cuts = g.scan.gain, cuts[:0]
			}
			cuts = append(cuts, cut{place, g.scan.rows})
		}
	}
	return cuts, gain * s.weight
}

func (g *grower) testOf(s *span, c cut) test {
	list := g.list(s, c.place)
	below, above := list[c.rows-1].value, list[c.rows].value
	t := test{threshold: (below + above) / 2, feature: uint8(g.forest.features[c.place])}
	if t.threshold == above {
		t.threshold = below
	}
	return t
}

// split fills in a node, and all below it.
func (g *grower) split(index int, s *span) {
	n, own := &g.nodes[index], g.from <= s.from && s.from < g.to
	if n.rows = int32(s.rows); own {
		n.meanFirst, n.meanOther = float32(s.first/s.weight), float32(s.other/s.weight)
	}
	if s.rows < g.forest.MinSplit || s.from >= g.to || s.from+s.rows <= g.from {
		return
	}
	g.key, g.draws = g.treeKey.With(int64(s.from)<<32|int64(s.rows)), 0
	var room [MostFeatures]cut
	cuts, gain := g.bestCuts(s, room[:0])
	if len(cuts) == 0 {
		return
	}
	chosen, goesRight := cuts[0], g.goesRight
	list := g.list(s, chosen.place)
	below, above := mark(list[:chosen.rows], goesRight, 0), mark(list[chosen.rows:], goesRight, 1)
	children := len(g.nodes)
	n.test, n.children, n.firstChoice = g.testOf(s, chosen), int32(children), int32(len(g.choices))
	if g.twins.count() > 1 {
		g.shareTies(s, cuts[1:])
	}
	if n.choices = int32(len(g.choices)) - n.firstChoice; own {
		decrease := int64(gain / float64(g.rows) * (one << 8))
		g.decrease[n.feature] += decrease * g.twins.count()
		for _, c := range g.choices[n.firstChoice:] {
			g.decrease[n.feature] -= decrease * c.twins.count()
			g.decrease[c.feature] += decrease * c.twins.count()
		}
	}
	g.nodes = append(g.nodes, node{}, node{})

	if spare := len(g.forest.features); max(below.rows, above.rows) >= g.forest.MinSplit {
		for place := range spare {
			if place != chosen.place && s.constant>>place&1 == 0 {
				partition(g.list(s, spare), g.list(s, place), goesRight, chosen.rows)
				s.buffer[place], s.buffer[spare] = s.buffer[spare], s.buffer[place]
			}
		}
	}
	left := *s
	left.sums, s.sums, s.from = below, above, s.from+below.rows
	g.split(children, &left)
	g.split(children+1, s)
}
