package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// isa is a vector instruction set. Vector registers are assigned by hand, because an
// allocator would hand AVX2 code the upper sixteen, which only AVX-512 has.
type isa struct {
	name      string
	lanes     int
	registers []reg.VecPhysical
}

var (
	avx512 = isa{"AVX512", 16, vectorRegisters(reg.S512, 32)}
	avx2   = isa{"AVX2", 8, vectorRegisters(reg.S256, 16)}
)

func vectorRegisters(size reg.Spec, count int) []reg.VecPhysical {
	registers := make([]reg.VecPhysical, count)
	for i := range registers {
		registers[i] = reg.Vector.Lookup(reg.Index(i), size).(reg.VecPhysical)
	}
	return registers
}

// Predicates of VCMPPS; the ordered ones are false for NaN.
const (
	lessThan  = U8(0x11)
	unordered = U8(0x03)
)

// Rounding modes of VROUNDPS, VRNDSCALEPS and VREDUCEPS, with the inexact flag suppressed.
const (
	roundNearest = U8(0x08)
	roundDown    = U8(0x09)
)

func (s isa) masked() bool { return s.lanes == 16 }
func (s isa) bytes() int   { return 4 * s.lanes }

// begin opens a function and returns the vector registers that it may take.
func (s isa) begin(name, signature string) *pool {
	TEXT(name+s.name, NOSPLIT, signature)
	Pragma("noescape")
	return &pool{isa: s, free: s.registers}
}

func finish() {
	VZEROUPPER()
	RET()
}

func argument(name string) reg.Register { return Load(Param(name), GP64()) }

func copyOf(r reg.Register) reg.Register {
	c := GP64()
	MOVQ(r, c)
	return c
}

func at(base reg.Register, offset int) Mem { return Mem{Base: base, Disp: offset} }

// pool hands out the vector registers of one function.
type pool struct {
	isa
	free []reg.VecPhysical
}

func (p *pool) take(n int) []reg.VecPhysical {
	taken := p.free[:n]
	p.free = p.free[n:]
	return taken
}

func (p *pool) one() reg.VecPhysical { return p.take(1)[0] }

var literals = map[uint32]Mem{}

// literal is 32 bytes of memory with the same bits in each lane.
func literal(value uint32) Mem {
	if _, known := literals[value]; !known {
		literals[value] = GLOBL(fmt.Sprintf("lanes%08x", value), RODATA|NOPTR)
		for lane := range avx2.lanes {
			DATA(4*lane, U32(value))
		}
	}
	return literals[value]
}

// bits is a vector with the same bits in each lane: a register on AVX-512, which has enough
// of them, and memory on AVX2.
func (p *pool) bits(value uint32) Op {
	if !p.masked() {
		return literal(value)
	}
	r := p.one()
	VBROADCASTSS(literal(value), r)
	return r
}

func (p *pool) constant(value float32) Op { return p.bits(math.Float32bits(value)) }

func zero(r reg.VecPhysical) { VXORPS(r, r, r) }

func (s isa) round(mode U8, from, to reg.VecPhysical) {
	if s.masked() {
		VRNDSCALEPS(mode, from, to)
	} else {
		VROUNDPS(mode, from, to)
	}
}

func (s isa) and(mask Op, from, to reg.VecPhysical) {
	if s.masked() {
		VPANDD(mask, from, to)
	} else {
		VPAND(mask, from, to)
	}
}

// exponential computes scale * 2^x.
type exponential struct {
	isa
	coefficients []Op // from the highest power down
	floor        Op   // AVX2 builds the exponent's bits itself, so x must not underflow them
}

func (p *pool) exponential(scale float64) exponential {
	// Minimax polynomial for 2^f on [0, 1], with a relative error of 7.5e-8.
	polynomial := []float64{0.001877576683, 0.008989340142, 0.05582631793, 0.2401536171, 0.6931530732, 0.9999999251}
	e := exponential{isa: p.isa}
	for _, c := range polynomial {
		e.coefficients = append(e.coefficients, p.constant(float32(scale*c)))
	}
	if !p.masked() {
		e.floor = p.constant(-100)
	}
	return e
}

// temporaries is the number of scratch registers that emit needs for each argument.
func (e exponential) temporaries() int {
	if e.masked() {
		return 2
	}
	return 3
}

// emit evaluates all of x at once, interleaved to hide latency, and returns the registers of
// scratch that hold the results. NaN gives NaN.
func (e exponential) emit(x, scratch []reg.VecPhysical) []reg.VecPhysical {
	n := len(x)
	result, fraction, whole := scratch[:n], scratch[n:2*n], scratch[2*n:]
	for i := range x {
		if e.masked() {
			VREDUCEPS(roundDown, x[i], fraction[i])
		} else {
			VMOVUPS(e.floor, fraction[i])
			VMAXPS(x[i], fraction[i], fraction[i])
			VROUNDPS(roundDown, fraction[i], whole[i])
			VSUBPS(whole[i], fraction[i], fraction[i])
		}
		VMOVUPS(e.coefficients[0], result[i])
	}
	for _, c := range e.coefficients[1:] {
		for i := range x {
			VFMADD213PS(c, fraction[i], result[i])
		}
	}
	for i := range x {
		if e.masked() {
			VSCALEFPS(x[i], result[i], result[i])
		} else {
			VCVTPS2DQ(whole[i], whole[i])
			VPSLLD(U8(23), whole[i], whole[i])
			VPADDD(whole[i], result[i], result[i])
		}
	}
	return result
}
