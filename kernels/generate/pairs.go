package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// countPairs emits the loop over two leaves; see countPairsGo for its meaning. There is one
// copy for each number of edges, so that the edges and their counts stay in registers.
func (s isa) countPairs() {
	registers := s.begin("countPairs",
		"func(counts *int32, a, b *uint32, pointsInA int, limits *int32, shift uint32, squaredEdges *float32, edges int)")
	counts, a, b, pointsInA := argument("counts"), argument("a"), argument("b"), argument("pointsInA")
	limits, squaredEdges, edges := argument("limits"), argument("squaredEdges"), argument("edges")
	x, y, z, limit := registers.one(), registers.one(), registers.one(), registers.one()
	dx, dy, dz := registers.one(), registers.one(), registers.one()
	most := len(registers.free) / 2
	allEdges, allSums := registers.take(most), registers.take(most)

	// difference sets d to the lanes of b less one point of a. It wraps, as the box does.
	difference := func(point Mem, lanes, d reg.VecPhysical) {
		if s.masked() {
			VPSUBD_BCST(point, lanes, d)
		} else {
			VPBROADCASTD(point, d)
			VPSUBD(d, lanes, d)
		}
	}

	for n := 1; n <= most; n++ {
		label := func(name string) string { return fmt.Sprintf("%s%d", name, n) }
		CMPQ(edges, U8(uint8(n)))
		JNE(LabelRef(label("moreThan")))
		sums := allSums[:n]
		for k, sum := range sums {
			VBROADCASTSS(at(squaredEdges, 4*k), allEdges[k])
			zero(sum)
		}
		var minusOne Op
		if s.masked() {
			minusOne = registers.free[0]
			VPTERNLOGD(U8(0xff), minusOne, minusOne, minusOne)
		}
		column, i := GP64(), GP64()
		XORQ(column, column)
		Label(label("column"))
		VMOVUPS(Mem{Base: b, Index: column, Scale: 1}, x)
		VMOVUPS(Mem{Base: b, Index: column, Scale: 1, Disp: 4 * leafSize}, y)
		VBROADCASTSS(NewParamAddr("shift", 40), z)
		VPADDD(Mem{Base: b, Index: column, Scale: 1, Disp: 8 * leafSize}, z, z)
		VMOVUPS(Mem{Base: limits, Index: column, Scale: 1}, limit)
		XORQ(i, i)

		Label(label("point"))
		difference(Mem{Base: a, Index: i, Scale: 4}, x, dx)
		difference(Mem{Base: a, Index: i, Scale: 4, Disp: 4 * leafSize}, y, dy)
		difference(Mem{Base: a, Index: i, Scale: 4, Disp: 8 * leafSize}, z, dz)
		VCVTDQ2PS(dx, dx)
		VCVTDQ2PS(dy, dy)
		VMULPS(dy, dy, dy)
		VFMADD231PS(dx, dx, dy)
		if s.masked() {
			near := K()
			VPCMPGTD(dz, limit, near)
			for k, sum := range sums {
				inside := K()
				VCMPPS(lessThan, allEdges[k], dy, near, inside)
				VPSUBD(minusOne, sum, inside, sum)
			}
		} else {
			VPCMPGTD(limit, dz, dx)
			VPCMPEQD(limit, dz, dz)
			VPOR(dx, dz, dz)
			VPOR(dz, dy, dy) // NaN where the pair is too far apart along z
			for k, sum := range sums {
				VCMPPS(lessThan, allEdges[k], dy, dx)
				VPSUBD(dx, sum, sum)
			}
		}
		INCQ(i)
		CMPQ(i, pointsInA)
		JLT(LabelRef(label("point")))
		ADDQ(U8(uint8(s.bytes())), column)
		CMPQ(column, U32(4*leafSize))
		JLT(LabelRef(label("column")))

		for k, sum := range sums {
			s.sumIntegerLanes(sum, dx, dy)
			VMOVD(dx.AsX(), at(counts, 4*k))
		}
		finish()
		Label(label("moreThan"))
	}
	RET()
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
