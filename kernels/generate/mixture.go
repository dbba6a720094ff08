package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// As in package kernels.
const sharpest, steepest = 12, 300

// mixture is the vector form of mixtureGo. Each vector of lanes takes three passes over the
// components, and the rows of slopes hold what lies between them.
func (s isa) mixture() {
	registers := s.begin("mixture", "func(peakAndRatio, y, terms, slopes *float32, components int)")
	out := argument("peakAndRatio")
	y := argument("y")
	terms := argument("terms")
	slopes := argument("slopes")
	components := argument("components")
	exp := registers.exponential(1)
	scratch := registers.take(2 * exp.temporaries())
	peakA, peak, weights, shares := registers.one(), registers.one(), registers.one(), registers.one()
	a, b, c := registers.one(), registers.one(), registers.one()
	lowest := registers.constant(-math.MaxFloat32)
	floor := registers.constant(-60)
	one := registers.constant(1)
	minusTwo, twoLn2 := registers.constant(-2), registers.constant(2*math.Ln2)
	limiter := func(most float32) func(reg.VecPhysical) {
		low, high := registers.constant(-most), registers.constant(most)
		return func(x reg.VecPhysical) {
			VMAXPS(low, x, x)
			VMINPS(high, x, x)
		}
	}
	limitT, limitSlope := limiter(sharpest), limiter(steepest)

	// Rows of a, m and t lie a stride apart.
	stride := GP64()
	IMUL3Q(U32(rowBytes), components, stride)
	pass := func(name string, body func(term, slope [3]Mem)) {
		term, slope, left := copyOf(terms), copyOf(slopes), copyOf(components)
		rows := func(r reg.Register) [3]Mem {
			return [3]Mem{{Base: r}, {Base: r, Index: stride, Scale: 1}, {Base: r, Index: stride, Scale: 2}}
		}
		Label(name)
		body(rows(term), rows(slope))
		ADDQ(U32(rowBytes), term)
		ADDQ(U32(rowBytes), slope)
		DECQ(left)
		JNZ(LabelRef(name))
	}

	columns := GP64()
	MOVQ(U32(uint32(tileSize/s.lanes)), columns)
	Label("column")
	VMOVUPS(lowest, peakA)
	VMOVUPS(lowest, peak)
	zero(weights)
	zero(shares)
	pass("peaks", func(term, slope [3]Mem) {
		VMOVUPS(term[2], a)
		limitT(a)
		precision := exp.emit([]reg.VecPhysical{a}, scratch)[0]
		VMOVUPS(at(y, 0), b)
		VSUBPS(term[1], b, b)
		VMULPS(precision, b, b)
		VMULPS(precision, b, c)
		VMULPS(minusTwo, c, c)
		VMOVUPS(c, slope[1])
		VMULPS(b, b, b)
		VMOVUPS(b, slope[2])
		VADDPS(term[0], a, a)
		VSUBPS(b, a, a)
		VMOVUPS(a, slope[0])
		VMAXPS(term[0], peakA, peakA)
		VMAXPS(a, peak, peak)
	})
	exponentiate := func(term, slope [3]Mem) (weight, share reg.VecPhysical) {
		VMOVUPS(term[0], a)
		VMOVUPS(slope[0], b)
		VSUBPS(peakA, a, a)
		VSUBPS(peak, b, b)
		VMAXPS(floor, a, a)
		VMAXPS(floor, b, b)
		both := exp.emit([]reg.VecPhysical{a, b}, scratch)
		return both[0], both[1]
	}
	pass("sums", func(term, slope [3]Mem) {
		weight, share := exponentiate(term, slope)
		VADDPS(weight, weights, weights)
		VADDPS(share, shares, shares)
	})
	VSUBPS(peakA, peak, a)
	VMOVUPS(a, at(out, 0))
	VMOVUPS(one, a)
	VDIVPS(weights, a, weights)
	VMULPS(shares, weights, b)
	VMOVUPS(b, at(out, rowBytes))
	VDIVPS(shares, a, shares)
	pass("slopes", func(term, slope [3]Mem) {
		weight, share := exponentiate(term, slope)
		VMULPS(shares, share, share)
		VFMSUB213PS(share, weights, weight)
		VMOVUPS(weight, slope[0])
		VMULPS(slope[1], share, a)
		limitSlope(a)
		VMOVUPS(a, slope[1])
		VMULPS(slope[2], share, a)
		VMULPS(twoLn2, a, a)
		VSUBPS(share, a, a)
		limitSlope(a)
		VMOVUPS(a, slope[2])
	})
	for _, pointer := range []reg.Register{out, y, terms, slopes} {
		ADDQ(U8(uint8(s.bytes())), pointer)
	}
	DECQ(columns)
	JNZ(LabelRef("column"))
	finish()
}
