package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The layout of kernels.Grid.
const (
	gridColumns  = 32
	fractionBits = 12
	leastLogSSFR = -12
	ssfrUnitBits = 7
)

// Fields of kernels.gridAxes, in order.
const (
	massLow = iota
	massHigh
	massScale
	ssfrLow
	ssfrHigh
	ssfrScale
)

// Rows of kernels.shares, in order.
const (
	rowStart = iota
	cell
	count00
	count01
	count10
	count11
	ssfr0
	ssfr1
)

// locate emits the vector half of the cloud-in-cell deposit; see locateGo for its meaning.
func (s isa) locate() {
	registers := s.begin("locate", "func(shares *int32, logMass, logSFR, axes *float32) (finite bool)")
	out, massRow, sfrRow, axes := argument("shares"), argument("logMass"), argument("logSFR"), argument("axes")
	mass, ssfr, clamped, u, v := registers.one(), registers.one(), registers.one(), registers.one(), registers.one()
	invalid := registers.one()
	axis := registers.one()
	scratch := registers.take(3)
	exp := registers.exponential(1 << ssfrUnitBits)
	least := registers.constant(leastLogSSFR)
	log2Of10 := registers.constant(math.Ln10 / math.Ln2)
	lowestPower := registers.constant(-32)
	highestPower := registers.constant(30.99 - ssfrUnitBits)
	fraction := registers.bits(1<<fractionBits - 1)
	stride := registers.bits(gridColumns + 1)
	whole := registers.bits(1 << (2 * fractionBits))
	perWhole := registers.constant(1.0 / (1 << fractionBits))

	column := GP64()
	with := func(instruction func(...Op), field int, from, to reg.VecPhysical) {
		VBROADCASTSS(at(axes, 4*field), axis)
		instruction(axis, from, to)
	}
	element := func(rows reg.Register, row int) Mem {
		return Mem{Base: rows, Index: column, Scale: 1, Disp: row * rowBytes}
	}
	store := func(value reg.VecPhysical, row int) { VMOVUPS(value, element(out, row)) }
	// position clamps value to an axis and measures it in fixed point from the low end.
	position := func(value, inside, fixed reg.VecPhysical, low, high, scale int) {
		with(VMAXPS, low, value, inside)
		with(VMINPS, high, inside, inside)
		with(VSUBPS, low, inside, fixed)
		with(VMULPS, scale, fixed, fixed)
		VCVTPS2DQ(fixed, fixed)
	}

	zero(invalid)
	XORQ(column, column)
	Label("next")
	VMOVUPS(element(massRow, 0), mass)
	VMOVUPS(element(sfrRow, 0), ssfr)
	VSUBPS(mass, ssfr, ssfr)
	VSUBPS(ssfr, ssfr, u) // 0, unless either output is not finite
	VORPS(u, invalid, invalid)
	VMAXPS(least, ssfr, ssfr)
	position(mass, clamped, u, massLow, massHigh, massScale)
	position(ssfr, v, v, ssfrLow, ssfrHigh, ssfrScale)

	a, b := scratch[0], scratch[1]
	VPSRLD(U8(fractionBits), u, a)
	VPMULLD(stride, a, a)
	store(a, rowStart)
	VPSRLD(U8(fractionBits), v, b)
	VPADDD(b, a, a)
	store(a, cell)

	s.and(fraction, u, u)
	s.and(fraction, v, v)
	VPMULLD(u, v, a)
	store(a, count11)
	VPSLLD(U8(fractionBits), v, v)
	VPSUBD(a, v, b)
	store(b, count01)
	VPSLLD(U8(fractionBits), u, b)
	VPSUBD(a, b, b)
	store(b, count10)
	VMOVUPS(whole, a)
	VPSUBD(v, a, a)
	VPSUBD(b, a, a)
	store(a, count00)

	VSUBPS(clamped, mass, mass)
	VADDPS(mass, ssfr, ssfr)
	VSUBPS(least, ssfr, ssfr)
	VMULPS(log2Of10, ssfr, ssfr)
	VMAXPS(lowestPower, ssfr, ssfr)
	VMINPS(highestPower, ssfr, ssfr)
	rate := exp.emit([]reg.VecPhysical{ssfr}, scratch[:exp.temporaries()])[0]
	VCVTDQ2PS(u, u)
	VMULPS(perWhole, u, u)
	VMULPS(rate, u, u)
	VCVTPS2DQ(u, u)
	store(u, ssfr1)
	VCVTPS2DQ(rate, rate)
	VPSUBD(u, rate, rate)
	store(rate, ssfr0)

	ADDQ(U8(uint8(s.bytes())), column)
	CMPQ(column, U32(rowBytes))
	JLT(LabelRef("next"))

	if s.masked() {
		mask := K()
		VCMPPS(unordered, invalid, invalid, mask)
		KORTESTW(mask, mask)
	} else {
		VCMPPS(unordered, invalid, invalid, invalid)
		VTESTPS(invalid, invalid)
	}
	finite := GP8()
	SETEQ(finite)
	Store(finite, Return("finite"))
	finish()
}
