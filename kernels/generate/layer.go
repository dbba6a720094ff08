package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const seluAlpha = 1.6732632423543772

// product multiplies a block of weights into a tile. Haloes lie across the lanes, and the
// sums of up to four nodes for a few vectors of haloes stay in registers.
type product struct {
	isa
	vectors                  int // of haloes, at once
	sums, scratch            []reg.VecPhysical
	out, in, weights, inputs reg.Register
}

func (p *pool) product() product {
	vectors := p.lanes / 4
	return product{
		isa: p.isa, vectors: vectors, sums: p.take(4 * vectors), scratch: p.take(8),
		out: argument("out"), in: argument("in"), weights: argument("weights"), inputs: argument("inputs"),
	}
}

// block emits the loops for the next nodes. activate turns the sums of one node into its
// outputs, in place; it is given the byte offset of their first halo in the row.
func (p product) block(nodes int, activate func(node int, sums []reg.VecPhysical, column reg.Register)) {
	label := func(name string) string { return fmt.Sprintf("%s%d", name, nodes) }
	sumsOf := func(node int) []reg.VecPhysical { return p.sums[node*p.vectors:][:p.vectors] }
	haloes, broadcasts := p.scratch[:p.vectors], p.scratch[p.vectors:]

	column := GP64()
	XORQ(column, column)
	Label(label("column"))
	for node := range nodes {
		VBROADCASTSS(at(p.weights, 4*node), sumsOf(node)[0])
		for _, sum := range sumsOf(node)[1:] {
			VMOVAPS(sumsOf(node)[0], sum)
		}
	}
	weight := copyOf(p.weights)
	left := copyOf(p.inputs)
	row := GP64()
	LEAQ(Mem{Base: p.in, Index: column, Scale: 1}, row)

	Label(label("input"))
	ADDQ(U8(16), weight)
	for v, r := range haloes {
		VMOVUPS(at(row, v*p.bytes()), r)
	}
	for node := range nodes {
		VBROADCASTSS(at(weight, 4*node), broadcasts[node])
		for v, sum := range sumsOf(node) {
			VFMADD231PS(haloes[v], broadcasts[node], sum)
		}
	}
	ADDQ(U32(rowBytes), row)
	DECQ(left)
	JNZ(LabelRef(label("input")))

	for node := range nodes {
		activate(node, sumsOf(node), column)
		for v, sum := range sumsOf(node) {
			VMOVUPS(sum, p.element(p.out, column, node, v))
		}
	}
	ADDQ(U32(uint32(p.vectors*p.bytes())), column)
	CMPQ(column, U32(rowBytes))
	JLT(LabelRef(label("column")))
	LEAQ(at(weight, 16), p.weights)
	ADDQ(U32(4*rowBytes), p.out)
}

func (p product) element(rows, column reg.Register, node, vector int) Mem {
	return Mem{Base: rows, Index: column, Scale: 1, Disp: node*rowBytes + vector*p.bytes()}
}

func (s isa) forward() {
	registers := s.begin("forward", "func(out, in, weights *float32, inputs, nodes int)")
	p := registers.product()
	nodes := argument("nodes")
	const saturation = seluAlpha / math.Ln2
	exp := registers.exponential(saturation)
	offset := registers.constant(saturation)
	nought := registers.constant(0)
	activate := func(_ int, sums []reg.VecPhysical, _ reg.Register) {
		for i, negative := range exp.emit(sums, p.scratch[:len(sums)*exp.temporaries()]) {
			if s.masked() {
				mask := K()
				VCMPPS(lessThan, nought, sums[i], mask)
				VSUBPS(offset, negative, mask, sums[i])
			} else {
				VSUBPS(offset, negative, negative)
				VBLENDVPS(sums[i], negative, sums[i], sums[i])
			}
		}
	}
	Label("next")
	CMPQ(nodes, U8(2))
	JLE(LabelRef("last"))
	p.block(4, activate)
	SUBQ(U8(4), nodes)
	JMP(LabelRef("next"))
	Label("last")
	CMPQ(nodes, U8(0))
	JLE(LabelRef("done"))
	p.block(2, activate)
	Label("done")
	finish()
}

func (s isa) backward() {
	registers := s.begin("backward", "func(out, in, weights, activations *float32, inputs, nodes int)")
	p := registers.product()
	nodes := argument("nodes")
	activations := argument("activations")
	ln2 := registers.constant(math.Ln2)
	alpha := registers.constant(seluAlpha)
	nought := registers.constant(0)
	Label("next")
	p.block(4, func(node int, sums []reg.VecPhysical, column reg.Register) {
		for v, sum := range sums {
			h, slope := p.scratch[2*v], p.scratch[2*v+1]
			VMOVUPS(p.element(activations, column, node, v), h)
			VMOVUPS(ln2, slope)
			VFMADD213PS(alpha, h, slope)
			if s.masked() {
				mask := K()
				VCMPPS(lessThan, nought, h, mask)
				VMULPS(slope, sum, mask, sum)
			} else {
				VMULPS(slope, sum, slope)
				VBLENDVPS(h, slope, sum, sum)
			}
		}
	})
	ADDQ(U32(4*rowBytes), activations)
	SUBQ(U8(4), nodes)
	JGT(LabelRef("next"))
	finish()
}

func (s isa) affine() {
	registers := s.begin("affine", "func(out, in *float32, scale, offset float32)")
	out, in := argument("out"), argument("in")
	scale, offset, value := registers.one(), registers.one(), registers.one()
	VBROADCASTSS(NewParamAddr("scale", 16), scale)
	VBROADCASTSS(NewParamAddr("offset", 20), offset)
	for column := 0; column < rowBytes; column += s.bytes() {
		VMOVUPS(at(in, column), value)
		VFMADD213PS(offset, scale, value)
		VMOVUPS(value, at(out, column))
	}
	finish()
}

func prefetch() {
	TEXT("prefetchRow", NOSPLIT, "func(row *float32)")
	Pragma("noescape")
	row := argument("row")
	for line := 0; line < rowBytes; line += 64 {
		PREFETCHT1(at(row, line))
	}
	RET()
}
