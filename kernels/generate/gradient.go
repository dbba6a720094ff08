package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// gradient emits the sums over a tile of delta[node] and of delta[node] * in[input], for
// blocks of four nodes. One pass fills as many accumulators as a vector has lanes, so that
// a single transposing reduction leaves all their totals in one vector.
func (s isa) gradient() {
	registers := s.begin("gradient", "func(sums *float64, delta, in *float32, inputs, nodes int)")
	sums, delta, in := argument("sums"), argument("delta"), argument("in")
	inputs, nodes := argument("inputs"), argument("nodes")
	inputsAtOnce := s.lanes / 4
	accumulators := registers.take(s.lanes)
	deltas := registers.take(4)
	values := registers.take(inputsAtOnce)

	pass := func(term func(column int)) {
		for _, a := range accumulators {
			zero(a)
		}
		for column := 0; column < rowBytes; column += s.bytes() {
			for node, d := range deltas {
				VMOVUPS(at(delta, node*rowBytes+column), d)
			}
			term(column)
		}
		total := s.sumLanes(accumulators, deltas[0])
		s.round(roundNearest, total, total)
		s.addAsDoubles(total, sums, deltas[0])
	}

	Label("nodes")
	pass(func(int) {
		for node, d := range deltas {
			VADDPS(d, accumulators[node], accumulators[node])
		}
	})
	ADDQ(U8(4*8), sums)
	row, left := copyOf(in), copyOf(inputs)
	Label("inputs")
	pass(func(column int) {
		for input, value := range values {
			VMOVUPS(at(row, input*rowBytes+column), value)
			for node, d := range deltas {
				VFMADD231PS(value, d, accumulators[4*input+node])
			}
		}
	})
	ADDQ(U32(uint32(8*s.lanes)), sums)
	ADDQ(U32(uint32(inputsAtOnce*rowBytes)), row)
	SUBQ(U8(uint8(inputsAtOnce)), left)
	JGT(LabelRef("inputs"))
	ADDQ(U32(4*rowBytes), delta)
	SUBQ(U8(4), nodes)
	JGT(LabelRef("nodes"))
	finish()
}

// sumLanes returns a vector whose lane i is the sum of the lanes of vectors[i].
func (s isa) sumLanes(vectors []reg.VecPhysical, scratch reg.VecPhysical) reg.VecPhysical {
	type shuffle func(b, a, to reg.VecPhysical)
	with := func(instruction func(...Op), control U8) shuffle {
		return func(b, a, to reg.VecPhysical) { instruction(control, b, a, to) }
	}
	within := [2]shuffle{with(VSHUFPS, 0x88), with(VSHUFPS, 0xdd)}
	levels := [][2]shuffle{within, within}
	if s.masked() {
		across := [2]shuffle{with(VSHUFF32X4, 0x88), with(VSHUFF32X4, 0xdd)}
		levels = append(levels, across, across)
	} else {
		permute := func(o ...Op) { VPERM2F128(o[0], o[1], o[2], o[3]) }
		levels = append(levels, [2]shuffle{with(permute, 0x20), with(permute, 0x31)})
	}
	for _, evenAndOdd := range levels {
		var halved []reg.VecPhysical
		for i := 0; i < len(vectors); i += 2 {
			a, b := vectors[i], vectors[i+1]
			evenAndOdd[0](b, a, scratch)
			evenAndOdd[1](b, a, a)
			VADDPS(scratch, a, a)
			halved = append(halved, a)
		}
		vectors = halved
	}
	return vectors[0]
}

func (s isa) addAsDoubles(values reg.VecPhysical, sums reg.Register, scratch reg.VecPhysical) {
	half := values.AsX()
	if s.masked() {
		half = values.AsY()
	}
	add := func(offset int) {
		VCVTPS2PD(half, scratch)
		VADDPD(at(sums, offset), scratch, scratch)
		VMOVUPD(scratch, at(sums, offset))
	}
	add(0)
	s.upperHalf(values, half)
	add(s.bytes())
}

func (s isa) upperHalf(from reg.VecPhysical, to reg.Register) {
	if s.masked() {
		VEXTRACTF32X8(U8(1), from, to)
	} else {
		VEXTRACTF128(U8(1), from, to)
	}
}
