package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Offsets in kernels.Leaf and kernels.Metric.
const (
	leafAxis   = 4 * leafSize
	leafCentre = 3 * leafAxis
	leafHalf   = leafCentre + 12
	leafPoints = leafHalf + 12

	metricShift, metricLimit, metricMostDz, metricMuBins = 0, 4, 8, 12
)

const (
	atLeast = U8(0x1d) // a predicate of VCMPPS
	atMost  = U8(0x02) // one of VPCMPUD
)

// leafPair takes each point of the leaf a that is within reach against the whole leaf b.
type leafPair struct {
	isa
	cylinder     bool
	a, b, metric reg.Register
	near         reg.GPVirtual // a bit for each of those points
	point        []reg.VecPhysical
	dx, dz       reg.VecPhysical
	limit        reg.VecPhysical // of a cylinder
}

func (p *pool) leafPair(cylinder bool) *leafPair {
	l := &leafPair{isa: p.isa, cylinder: cylinder, a: argument("a"), b: argument("b"), metric: argument("metric"), near: GP64()}
	l.point = p.take(3)
	l.dx = p.one()
	l.dz = p.one()
	l.limit = p.one()
	return l
}

// square adds up the squares of whole numbers in squared (y), dx and dz, as Metric.separation does.
func (l *leafPair) square(squared reg.VecPhysical) {
	VCVTDQ2PS(squared, squared)
	VCVTDQ2PS(l.dx, l.dx)
	VMULPS(squared, squared, squared)
	VFMADD231PS(l.dx, l.dx, squared)
	if !l.cylinder {
		VCVTDQ2PS(l.dz, l.dz)
		VFMADD231PS(l.dz, l.dz, squared)
	}
}

// findNear measures each point of a against b's box. Rounding never reverses an order, so no pair is lost.
func (l *leafPair) findNear(reach Mem) {
	dy := l.point[0]
	bound := l.point[1]
	bits := GP64()
	XORQ(l.near, l.near)
	for column := leafSize - l.lanes; column >= 0; column -= l.lanes {
		for axis, d := range []reg.VecPhysical{l.dx, dy, l.dz} {
			VPBROADCASTD(at(l.b, leafCentre+4*axis), d)
			VPSUBD(at(l.a, axis*leafAxis+4*column), d, d)
			VPABSD(d, d)
			VPBROADCASTD(at(l.b, leafHalf+4*axis), bound)
			VPMAXUD(bound, d, d)
			VPSUBD(bound, d, d)
		}
		l.square(dy)
		VBROADCASTSS(reach, bound)
		VPBROADCASTD(at(l.metric, metricMostDz), l.dx)
		if l.masked() {
			within := K()
			VCMPPS(lessThan, bound, dy, within)
			VPCMPUD(atMost, l.dx, l.dz, within, within)
			KMOVW(within, bits.As32())
		} else {
			VCMPPS(lessThan, bound, dy, dy)
			VPMINUD(l.dx, l.dz, l.dx)
			VPCMPEQD(l.dx, l.dz, l.dx)
			VPAND(l.dx, dy, dy)
			VMOVMSKPS(dy, bits.As32())
		}
		SHLQ(U8(uint8(l.lanes)), l.near)
		ORQ(bits, l.near)
	}
	MOVL(at(l.a, leafPoints), bits.As32())
	BZHIQ(bits, l.near, l.near)
	VPBROADCASTD(at(l.metric, metricLimit), l.limit)
}

// eachPoint emits a loop over the near points, of which there must be one.
func (l *leafPair) eachPoint(label string, body func()) {
	Label(label)
	l.loadPoint()
	body()
	BLSRQ(l.near, l.near)
	JNZ(LabelRef(label))
}

// loadPoint broadcasts the first of the near points. If there is none, it reads other parts of the leaf.
func (l *leafPair) loadPoint() {
	i := GP64()
	TZCNTL(l.near.As32(), i.As32())
	for axis, coordinate := range l.point {
		source := Mem{Base: l.a, Index: i, Scale: 4, Disp: axis * leafAxis}
		if axis == 2 && l.cylinder {
			VPBROADCASTD(at(l.metric, metricShift), l.dz)
			VPBROADCASTD(source, coordinate)
			VPADDD(l.dz, coordinate, coordinate)
		} else {
			VPBROADCASTD(source, coordinate)
		}
	}
}

// measure sets squared to the point's separations from one vector of b, or to NaN outside a
// cylinder. The differences wrap, as the box does.
func (l *leafPair) measure(vector int, squared reg.VecPhysical) {
	for axis, d := range []reg.VecPhysical{l.dx, squared, l.dz} {
		VPSUBD(at(l.b, axis*leafAxis+vector*l.bytes()), l.point[axis], d)
	}
	l.square(squared)
	switch {
	case l.cylinder && l.masked():
		outside := K()
		VPCMPD(U8(5), l.limit, l.dz, outside) // not less than
		VPTERNLOGD(U8(0xff), squared, squared, outside, squared)
	case l.cylinder:
		VPMAXSD(l.limit, l.dz, l.dx)
		VPCMPEQD(l.dx, l.dz, l.dx)
		VPOR(l.dx, squared, squared)
	}
}

// countIf adds one to the lanes of sum in which squared compares so with edge.
func (l *leafPair) countIf(predicate U8, squared, edge, sum, minusOne reg.VecPhysical) {
	if l.masked() {
		holds := K()
		VCMPPS(predicate, edge, squared, holds)
		VPSUBD(minusOne, sum, holds, sum)
	} else {
		VCMPPS(predicate, edge, squared, l.dx)
		VPSUBD(l.dx, sum, sum)
	}
}

func (s isa) setMinusOne(r reg.VecPhysical) {
	if s.masked() {
		VPTERNLOGD(U8(0xff), r, r, r)
	}
}

// countPairs emits countPairsGo for one metric. There is a copy of the loop for each small number
// of edges, which keeps the edges and their counts in registers.
func (s isa) countPairs(name string, cylinder bool) {
	registers := s.begin(name, "func(below *int64, a, b, metric *uint32, squaredEdges *float32, edges int)")
	below, squaredEdges, edges := argument("below"), argument("squaredEdges"), argument("edges")
	l := registers.leafPair(cylinder)
	squared := registers.one()
	minusOne := registers.one()
	l.findNear(Mem{Base: squaredEdges, Index: edges, Scale: 4, Disp: -4})
	TESTQ(l.near, l.near)
	JZ(LabelRef("done"))
	s.setMinusOne(minusOne)
	for n := 1; n <= s.lanes/2; n++ {
		next := fmt.Sprint("moreThan", n)
		limits := registers.free[:n]
		sums := registers.free[n : 2*n]
		CMPQ(edges, U8(uint8(n)))
		JNE(LabelRef(next))
		for k, sum := range sums {
			VBROADCASTSS(at(squaredEdges, 4*k), limits[k])
			zero(sum)
		}
		l.eachPoint(fmt.Sprint("point", n), func() {
			for vector := range leafSize / s.lanes {
				l.measure(vector, squared)
				for k, sum := range sums {
					l.countIf(lessThan, squared, limits[k], sum, minusOne)
				}
			}
		})
		for k, sum := range sums {
			total := GP64()
			s.sumIntegerLanes(sum, l.dx, l.dz)
			VMOVD(l.dx.AsX(), total.As32())
			ADDQ(total, at(below, 8*k))
		}
		finish()
		Label(next)
	}
	if s.masked() {
		registers.free = append([]reg.VecPhysical{squared, minusOne}, registers.free...)
		l.search(registers, below, squaredEdges, edges)
	}
	Label("done")
	finish()
}

// binPairs emits binPairsGo.
func (s isa) binPairs() {
	registers := s.begin("binPairs", "func(cells *int32, a, b, metric *uint32, squaredEdges *float32, edges int, reach float32) (n int)")
	cells := argument("cells")
	squaredEdges := argument("squaredEdges")
	edges := argument("edges")
	n := GP64()
	l := registers.leafPair(false)
	minusOne := registers.one()
	squared, rows, mu := registers.take(2), registers.take(2), registers.take(2)
	bins, wholeBins := registers.one(), registers.one()
	one := registers.constant(1)
	magnitude := registers.bits(math.MaxInt32)
	unit := registers.bits(1)
	XORQ(n, n)
	l.findNear(NewParamAddr("reach", 48))
	TESTQ(l.near, l.near)
	JZ(LabelRef("done"))
	s.setMinusOne(minusOne)
	VBROADCASTSS(at(l.metric, metricMuBins), bins)
	VCVTPS2DQ(bins, wholeBins)
	l.eachPoint("point", func() {
		for first := 0; first < leafSize/s.lanes; first += len(squared) {
			for v := range squared {
				l.measure(first+v, squared[v])
				s.and(magnitude, l.dz, l.dz)
				VMAXPS(one, squared[v], mu[v])
				VSQRTPS(mu[v], mu[v])
				VDIVPS(mu[v], l.dz, mu[v])
				zero(rows[v])
			}
			k := copyOf(edges)
			edge := fmt.Sprint("edge", first)
			binned := fmt.Sprint("binned", first)
			TESTQ(k, k)
			JZ(LabelRef(binned))
			Label(edge)
			VBROADCASTSS(Mem{Base: squaredEdges, Index: k, Scale: 4, Disp: -4}, l.dz)
			for v := range squared {
				l.countIf(atLeast, squared[v], l.dz, rows[v], minusOne)
			}
			DECQ(k)
			JNZ(LabelRef(edge))
			Label(binned)
			VPSUBD(unit, wholeBins, l.dz)
			for v := range squared {
				VMULPS(bins, mu[v], mu[v])
				VCVTTPS2DQ(mu[v], mu[v])
				VPMINSD(l.dz, mu[v], mu[v])
				VPMULLD(wholeBins, rows[v], rows[v])
				VPADDD(mu[v], rows[v], rows[v])
				VMOVUPS(rows[v], Mem{Base: cells, Index: n, Scale: 4, Disp: (first + v) * s.bytes()})
			}
		}
		ADDQ(U8(leafSize), n)
	})
	Label("done")
	Store(n, Return("n"))
	finish()
}

// sumIntegerLanes leaves the sum of the lanes of v in the first lane of total.
func (s isa) sumIntegerLanes(v, total, scratch reg.VecPhysical) {
	if s.masked() {
		s.upperHalf(v, total.AsY())
		VPADDD(v.AsY(), total.AsY(), total.AsY())
		v = total
	}
	VEXTRACTI128(U8(1), v.AsY(), scratch.AsX())
	VPADDD(v.AsX(), scratch.AsX(), total.AsX())
	for _, swap := range []U8{0x4e, 0xb1} {
		VPSHUFD(swap, total.AsX(), scratch.AsX())
		VPADDD(scratch.AsX(), total.AsX(), total.AsX())
	}
}
