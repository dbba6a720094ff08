package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// adam is the vector form of adamGo. It fuses no multiplication, and so rounds as that does.
func adam() {
	const beta1, beta2, epsilon = 0.9, 0.999, 1e-7
	registers := avx2.begin("adam", "func(parameters, gradient *float64, mean, meanSquare *float32, count int, rate, perTerm float32)")
	parameters := argument("parameters")
	gradient := argument("gradient")
	mean := argument("mean")
	meanSquare := argument("meanSquare")
	count := argument("count")
	i := GP64()
	rate := registers.one()
	perTerm := registers.one()
	g := registers.one()
	m := registers.one()
	square := registers.one()
	scratch := registers.one()
	VBROADCASTSS(NewParamAddr("rate", 40), rate)
	VBROADCASTSS(NewParamAddr("perTerm", 44), perTerm)
	doubles := func(base reg.Register, half int) Mem { return Mem{Base: base, Index: i, Scale: 8, Disp: 32 * half} }
	average := func(moment reg.VecPhysical, base reg.Register, keep, takeUp Op, squared bool) {
		stored := Mem{Base: base, Index: i, Scale: 4}
		VMOVUPS(stored, moment)
		VMULPS(keep, moment, moment)
		VMULPS(takeUp, g, scratch)
		if squared {
			VMULPS(g, scratch, scratch)
		}
		VADDPS(scratch, moment, moment)
		VMOVUPS(moment, stored)
	}
	XORQ(i, i)
	Label("next")
	VCVTPD2PSY(doubles(gradient, 0), g.AsX())
	VCVTPD2PSY(doubles(gradient, 1), scratch.AsX())
	VINSERTF128(U8(1), scratch.AsX(), g, g)
	VMULPS(perTerm, g, g)
	VADDPS(registers.constant(1e-15), g, g)
	average(m, mean, registers.constant(beta1), registers.constant(1-beta1), false)
	average(square, meanSquare, registers.constant(beta2), registers.constant(1-beta2), true)
	VSQRTPS(square, square)
	VADDPS(registers.constant(epsilon), square, square)
	VMULPS(rate, m, m)
	VDIVPS(square, m, m)
	for half := range 2 {
		VCVTPS2PD(m.AsX(), scratch)
		VMOVUPD(doubles(parameters, half), g)
		VSUBPD(scratch, g, g)
		VMOVUPD(g, doubles(parameters, half))
		if half == 0 {
			avx2.upperHalf(m, m.AsX())
		}
	}
	ADDQ(U8(8), i)
	CMPQ(i, count)
	JLT(LabelRef("next"))
	finish()
}
