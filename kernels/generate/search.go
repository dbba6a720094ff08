package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

var lookUps = map[string]Mem{}

// lookUp loads a table with an entry for each lane.
func (p *pool) lookUp(name string, entry func(lane int) uint32) reg.VecPhysical {
	if _, known := lookUps[name]; !known {
		lookUps[name] = GLOBL(name, RODATA|NOPTR)
		for lane := range p.lanes {
			DATA(4*lane, U32(entry(lane)))
		}
	}
	r := p.one()
	VMOVUPS(lookUps[name], r)
	return r
}

// search counts against up to 15 edges in the time that comparisons with 8 would take. Each lane
// finds its bin by bisection, with the edges in a register, and then adds to one of 16 counters of
// four bits. Those are emptied into bytes before they can overflow.
func (l *leafPair) search(registers *pool, below, squaredEdges, edges reg.Register) {
	const vectors, mostAdditions = 2, 15
	steps := []int{8, 4, 2, 1}
	probes := registers.take(len(steps)) // probes[s][i] is the edge to try from bin i, with steps[s]
	for s, step := range steps {
		valid, present := GP64(), K()
		MOVQ(I32(-1), valid)
		BZHIQ(edges, valid, valid)
		SHRQ(U8(uint8(step-1)), valid)
		KMOVW(valid.As32(), present)
		VPBROADCASTD(literal(math.Float32bits(float32(math.Inf(1)))), probes[s])
		VMOVUPS(at(squaredEdges, 4*(step-1)), present, probes[s])
	}
	VBROADCASTSS(probes[0].AsX(), probes[0])
	var increments [2]reg.VecPhysical
	for half := range increments {
		increments[half] = registers.lookUp(fmt.Sprint("nibbleOfBin", half), func(bin int) uint32 {
			if bin/8 != half {
				return 0
			}
			return 1 << (bin%4*8 + bin/4%2*4) // so that the low nibbles are four bins in a row
		})
	}
	squared, bins := registers.take(vectors), registers.take(vectors)
	nibbles, bytes := registers.take(2*vectors), registers.take(4)
	for _, r := range append(nibbles[:len(nibbles):len(nibbles)], bytes...) {
		zero(r)
	}
	stepSizes := []reg.VecPhysical{}
	for _, step := range steps {
		stepSizes = append(stepSizes, registers.bits(uint32(step)).(reg.VecPhysical))
	}
	empty := func() {
		for i, r := range nibbles {
			VPSRLD(U8(4), r, l.dx)
			for k, part := range []reg.VecPhysical{r, l.dx} {
				VPANDD_BCST(literal(0x0f0f0f0f), part, part)
				VPADDD(part, bytes[i%2*2+k], bytes[i%2*2+k])
			}
			zero(r)
		}
	}

	room := GP64()
	MOVQ(U32(mostAdditions), room)
	l.eachPoint("searched", func() {
		for v := range vectors {
			l.measure(v, squared[v])
		}
		for s := range steps {
			for v, scratch := range []reg.VecPhysical{l.dx, l.dz} {
				const notLess = U8(0x15) // true for NaN, which so ends in the last bin
				beyond := K()
				if s == 0 {
					VCMPPS(notLess, probes[s], squared[v], beyond)
					VMOVDQA32_Z(stepSizes[s], beyond, bins[v])
					continue
				}
				VPERMPS(probes[s], bins[v], scratch)
				VCMPPS(notLess, scratch, squared[v], beyond)
				VPADDD(stepSizes[s], bins[v], beyond, bins[v])
			}
		}
		for i, r := range nibbles {
			VPERMD(increments[i%2], bins[i/2], l.dx)
			VPADDD(l.dx, r, r)
		}
		DECQ(room)
		JNZ(LabelRef("roomLeft"))
		empty()
		MOVQ(U32(mostAdditions), room)
		Label("roomLeft")
	})
	empty()

	total, four, count := GP64(), GP64(), GP64()
	XORQ(total, total)
	for i, r := range bytes {
		l.upperHalf(r, l.dx.AsY())
		VPADDB(r.AsY(), l.dx.AsY(), l.dx.AsY())
		VPMOVZXBW(l.dx.AsY(), l.dx)
		l.upperHalf(l.dx, l.dz.AsY())
		VPADDW(l.dx.AsY(), l.dz.AsY(), l.dx.AsY())
		VEXTRACTI128(U8(1), l.dx.AsY(), l.dz.AsX())
		VPADDW(l.dx.AsX(), l.dz.AsX(), l.dx.AsX())
		VPSHUFD(U8(0x4e), l.dx.AsX(), l.dz.AsX())
		VPADDW(l.dx.AsX(), l.dz.AsX(), l.dx.AsX())
		VMOVQ(l.dx.AsX(), four)
		for bin := 4 * i; bin < min(4*i+4, 15); bin++ {
			if bin > 8 {
				CMPQ(edges, U8(uint8(bin)))
				JLE(LabelRef("done"))
			}
			MOVWQZX(four.As16(), count)
			SHRQ(U8(16), four)
			ADDQ(count, total)
			ADDQ(total, at(below, 8*bin))
		}
	}
}
