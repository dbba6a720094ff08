package forest

import (
	"math/bits"
	"slices"
)

// shareTies deals the twins at random among the node's test and the other cuts that part its rows in
// the same way. It returns those that keep the node's.
func (g *grower) shareTies(s *span, cuts []cut, gain float64) (rest uint64) {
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
	rest = g.twins
	for i := first; i < len(g.choices); i++ {
		c := &g.choices[i]
		c.twins = rest & g.oneIn(len(g.choices)-i+1)
		rest &^= c.twins
		g.decrease[c.feature] += gain * float64(bits.OnesCount64(c.twins))
	}
	return rest
}

// oneIn sets each bit with a chance of 1/n, to eight binary digits.
func (g *grower) oneIn(n int) (word uint64) {
	chance := uint((256 + n/2) / n)
	for digit := bits.TrailingZeros(chance); digit < 8; digit++ {
		if chance>>digit&1 == 1 {
			word |= g.random()
		} else {
			word &= g.random()
		}
	}
	return word
}
