package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The layout of kernels.numberTables.
const (
	mostPower   = 22
	multipliers = 256 * 16
	divisors    = multipliers + 8*(2*mostPower+1)
	gapBytes    = divisors + 8*(2*mostPower+1)
)

// parseNumbers takes all the digits of a number in one 16-byte vector, and so has no branch that
// depends on its length.
func parseNumbers() {
	registers := avx2.begin("parseNumbers", "func(values *float64, text *byte, starts, columns *uint32, count int, tables *byte)")
	values, text, starts := argument("values"), argument("text"), argument("starts")
	columns, count, tables := argument("columns"), argument("count"), argument("tables")
	digits := registers.one().AsX()
	scratch := registers.one().AsX()
	value := registers.one().AsX()
	word, negative, mask, whole, point, end := GP64(), GP64(), GP64(), GP64(), GP64(), GP64()
	byteAt := func(index reg.Register, offset int) Mem { return Mem{Base: word, Index: index, Scale: 1, Disp: offset} }
	isGap := func(c reg.Register) { CMPB(Mem{Base: tables, Index: c, Scale: 1, Disp: gapBytes}, U8(0)) }
	setIf := func(place Mem, c byte, flag reg.GPVirtual) {
		XORL(flag.As32(), flag.As32())
		CMPB(place, U8(c))
		SETEQ(flag.As8())
	}

	Label("number")
	MOVL(at(columns, 0), word.As32())
	MOVL(Mem{Base: starts, Index: word, Scale: 4}, word.As32())
	ADDQ(text, word)
	setIf(at(word, 0), '-', negative)
	ADDQ(negative, word)
	VMOVDQU(at(word, 0), digits)
	VPSUBB(registers.bits('0'*0x01010101), digits, digits)
	VPMINUB(registers.bits(9*0x01010101), digits, scratch)
	VPCMPEQB(digits, scratch, scratch)
	VPMOVMSKB(scratch, mask.As32())
	NOTL(mask.As32()) // now it marks what is no digit, and all beyond the vector
	TZCNTL(mask.As32(), whole.As32())
	setIf(byteAt(whole, 0), '.', point)
	MOVQ(mask, end)
	SUBQ(point, end)
	ANDQ(mask, end)
	TZCNTL(end.As32(), end.As32())
	CMPQ(end, U8(15))
	JA(LabelRef("unusual"))
	CMPQ(end, point)
	JEQ(LabelRef("unusual"))

	// The digits move to the right, without the point, and are joined in twos, fours and eights.
	shuffle, power := mask, point
	LEAQ(Mem{Base: whole, Index: point, Scale: 1}, power)
	SUBQ(end, power)
	SHLQ(U8(4), whole)
	LEAQ(Mem{Base: whole, Index: end, Scale: 1}, shuffle)
	SHLQ(U8(4), shuffle)
	VPSHUFB(Mem{Base: tables, Index: shuffle, Scale: 1}, digits, digits)
	VPMADDUBSW(registers.bits(0x010a010a), digits, digits)
	VPMADDWD(registers.bits(1<<16|100), digits, digits)
	VPACKUSDW(digits, digits, digits)
	VPMADDWD(registers.bits(1<<16|10000), digits, digits)
	VCVTDQ2PD(digits, digits)
	VUNPCKHPD(digits, digits, value)
	VFMADD231SD(at(tables, multipliers+8*(mostPower+8)), digits, value)
	c, exponent := mask, whole
	MOVBLZX(byteAt(end, 0), c.As32())
	isGap(c)
	JEQ(LabelRef("exponent"))

	Label("scale")
	VMULSD(Mem{Base: tables, Index: power, Scale: 8, Disp: multipliers + 8*mostPower}, value, value)
	VDIVSD(Mem{Base: tables, Index: power, Scale: 8, Disp: divisors + 8*mostPower}, value, value)
	VMOVQ(value, c)
	SHLQ(U8(63), negative)
	ORQ(negative, c)
	Label("store")
	MOVL(at(columns, 0), word.As32())
	MOVQ(c, Mem{Base: values, Index: word, Scale: 8})
	ADDQ(U8(4), columns)
	DECQ(count)
	JNZ(LabelRef("number"))
	finish()

	Label("exponent")
	ORL(U8(0x20), c.As32())
	CMPL(c.As32(), U8('e'))
	JNE(LabelRef("unusual"))
	ADDQ(end, word) // word is now at the e, and end is the length of the exponent's sign
	setIf(at(word, 1), '+', end)
	setIf(at(word, 1), '-', c)
	ADDQ(c, end)
	MOVBLZX(byteAt(end, 1), exponent.As32())
	SUBL(U8('0'), exponent.As32())
	CMPL(exponent.As32(), U8(9))
	JA(LabelRef("unusual"))
	MOVBLZX(byteAt(end, 2), c.As32())
	isGap(c)
	JNE(LabelRef("signed"))
	SUBL(U8('0'), c.As32())
	CMPL(c.As32(), U8(9))
	JA(LabelRef("unusual"))
	LEAQ(Mem{Base: exponent, Index: exponent, Scale: 4}, exponent)
	LEAQ(Mem{Base: c, Index: exponent, Scale: 2}, exponent)
	MOVBLZX(byteAt(end, 3), c.As32())
	isGap(c)
	JEQ(LabelRef("unusual"))
	Label("signed")
	MOVQ(exponent, c)
	NEGQ(c)
	CMPB(at(word, 1), U8('-'))
	CMOVQEQ(c, exponent)
	ADDQ(exponent, power)
	LEAQ(at(power, mostPower), c)
	CMPQ(c, U8(2*mostPower))
	JBE(LabelRef("scale"))

	Label("unusual")
	MOVQ(U64(math.Float64bits(math.NaN())), c)
	JMP(LabelRef("store"))
}
