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
	*TrainingSet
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

func (g *grower) startDraws(key random.Key) {
	g.key = key
	g.draws = 0
}

// stream is the next 64 random bits.
func (g *grower) stream() uint64 {
	g.draws++
	return uint64(g.key.With(g.draws))
}

// below draws a whole number from 0 to n - 1.
func (g *grower) below(n int) int { return int(g.stream() >> 32 * uint64(n) >> 32) }

func (g *grower) grow(key random.Key, stretch, stretches int) {
	f := g.forest
	g.treeKey = key.With(0)
	g.startDraws(key)
	g.nodes = append(slices.Grow(g.nodes[:0], g.rows*3/4/stretches), node{})
	g.choices = g.choices[:0]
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
		root.buffer[place] = uint8(place)
		if g.buffers[place] == nil {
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

// decreaseUnits makes a whole number of a decrease in impurity per row, which is far below 1.
const decreaseUnits = one << 8

// cut is the first rows in the list of a feature.
type cut struct{ place, rows int }

// bestCuts returns those of the drawn features that tie for the greatest gain, in the order drawn.
// As in scikit-learn, constant features count among the drawn, but the drawing goes on until one is not.
func (g *grower) bestCuts(s *span, cuts []cut) (_ []cut, gain float64) {
	const rounding, noise = 1 - 1e-9, 1e-14 // below the second, labels differ only by rounding
	places := [MostFeatures]uint8{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}
	count := len(g.forest.features)
	tried := false
	gain = noise
	g.scan.start(&s.sums, g.heaviest)
	for drawn := 0; drawn < count && (drawn < g.forest.SplitFeatures || !tried); drawn++ {
		pick := drawn + g.below(count-drawn)
		place := int(places[pick])
		places[pick] = places[drawn]
		if s.constant>>place&1 != 0 {
			continue
		}
		list := g.list(s, place)
		if list[0].value == list[len(list)-1].value {
			s.constant |= 1 << place
			continue
		}
		tried = true
		g.scan.gain = rounding * gain
		g.scan.rows = 0
		g.scan.along(list)
		if g.scan.rows > 0 {
			if rounding*g.scan.gain > gain {
				gain = g.scan.gain
				cuts = cuts[:0]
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
	n := &g.nodes[index]
	n.rows = int32(s.rows)
	own := g.from <= s.from && s.from < g.to
	if own {
		n.meanFirst, n.meanOther = float32(s.first/s.weight), float32(s.other/s.weight)
	}
	if s.rows < g.forest.MinSplit || s.from >= g.to || s.from+s.rows <= g.from {
		return
	}
	g.startDraws(g.treeKey.With(int64(s.from)<<32 | int64(s.rows))) // a node is known by its place and size
	var room [MostFeatures]cut
	cuts, gain := g.bestCuts(s, room[:0])
	if len(cuts) == 0 {
		return
	}
	chosen := cuts[0]
	goesRight := g.goesRight
	list := g.list(s, chosen.place)
	below, above := mark(list[:chosen.rows], goesRight, 0), mark(list[chosen.rows:], goesRight, 1)
	children := len(g.nodes)
	n.test = g.testOf(s, chosen)
	n.children = int32(children)
	n.firstChoice = int32(len(g.choices))
	if g.twins.count() > 1 {
		g.shareTies(s, cuts[1:])
	}
	n.choices = int32(len(g.choices)) - n.firstChoice
	if own {
		decrease := int64(gain / float64(g.rows) * decreaseUnits)
		g.decrease[n.feature] += decrease * g.twins.count()
		for _, c := range g.choices[n.firstChoice:] {
			g.decrease[n.feature] -= decrease * c.twins.count()
			g.decrease[c.feature] += decrease * c.twins.count()
		}
	}
	g.nodes = append(g.nodes, node{}, node{})

	if max(below.rows, above.rows) >= g.forest.MinSplit {
		spare := len(g.forest.features)
		for place := range spare {
			if place != chosen.place && s.constant>>place&1 == 0 {
				partition(g.list(s, spare), g.list(s, place), goesRight, chosen.rows)
				s.buffer[place], s.buffer[spare] = s.buffer[spare], s.buffer[place]
			}
		}
	}
	left := *s
	left.sums = below
	s.sums = above
	s.from += below.rows
	g.split(children, &left)
	g.split(children+1, s)
}
