package forest

import (
	"math/bits"
	"slices"
)

// twins is a set of trees that are grown as one.
type twins struct{ low, high uint64 }

const mostTwins = 128

func firstTwins(n int) twins { return twins{1<<min(n, 64) - 1, 1<<max(n-64, 0) - 1} }

func (t twins) count() int64          { return int64(bits.OnesCount64(t.low) + bits.OnesCount64(t.high)) }
func (t twins) and(other twins) twins { return twins{t.low & other.low, t.high & other.high} }
func (t twins) or(other twins) twins  { return twins{t.low | other.low, t.high | other.high} }
func (t twins) but(other twins) twins { return twins{t.low &^ other.low, t.high &^ other.high} }

// shareTies deals the twins at random among the node's test and the other cuts that part its rows in
// the same way.
func (g *grower) shareTies(s *span, cuts []cut) {
	first := len(g.choices)
	for _, c := range cuts {
		list := g.list(s, c.place)
		flip := g.goesRight[list[0].row()]
		if leftRows := slices.IndexFunc(list, func(e entry) bool { return g.goesRight[e.row()] != flip }); leftRows == c.rows &&
			!slices.ContainsFunc(list[leftRows:], func(e entry) bool { return g.goesRight[e.row()] == flip }) {
			g.choices = append(g.choices, choice{test: g.testOf(s, c)})
			g.choices[len(g.choices)-1].flip = flip
		}
	}
	rest := g.twins
	for i := first; i < len(g.choices); i++ {
		c := &g.choices[i]
		left := len(g.choices) - i + 1
		c.twins = rest.and(twins{g.oneIn(left), g.oneIn(left)})
		rest = rest.but(c.twins)
	}
}

// oneIn sets each bit with a chance of 1/n, to eight binary digits.
func (g *grower) oneIn(n int) (word uint64) {
	const digits = 8
	chance := uint((1<<digits + n/2) / n)
	for digit := bits.TrailingZeros(chance); digit < digits; digit++ {
		if chance>>digit&1 == 1 {
			word |= g.stream()
		} else {
			word &= g.stream()
		}
	}
	return word
}
