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
	const vectors, mostAdditions = 4, 7 // two points at once, which hides the wait for each step
	steps := []int{8, 4, 2, 1}
	probes := registers.take(len(steps)) // probes[s][i] is the edge to try from bin i, with steps[s]
	for s, step := range steps {
		valid := GP64()
		present := K()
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
	nibbles, bytes := registers.take(4), registers.take(4)
	for _, r := range append(nibbles[:len(nibbles):len(nibbles)], bytes...) {
		zero(r)
	}
	scratch := append([]reg.VecPhysical{l.dx, l.dz}, registers.take(2)...)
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
		l.measure(0, squared[0])
		l.measure(1, squared[1])
		second := GP64()
		present := K()
		XORQ(second, second)
		BLSRQ(l.near, l.near)
		CMPQ(l.near, U8(1))
		SBBQ(second, second)
		NOTQ(second)
		KMOVW(second.As32(), present)
		l.loadPoint()
		l.measure(0, squared[2])
		l.measure(1, squared[3])
		for s, step := range steps {
			const notLess = U8(0x15) // true for NaN, which so ends in the last bin
			var beyond [vectors]reg.OpmaskVirtual
			for v := 0; v < vectors && s > 0; v++ {
				VPERMPS(probes[s], bins[v], scratch[v])
			}
			for v := range vectors {
				beyond[v] = K()
				if s == 0 {
					VCMPPS(notLess, probes[s], squared[v], beyond[v])
				} else {
					VCMPPS(notLess, scratch[v], squared[v], beyond[v])
				}
			}
			for v := range vectors {
				if s == 0 {
					VPBROADCASTD_Z(literal(uint32(step)), beyond[v], bins[v])
				} else {
					VPADDD_BCST(literal(uint32(step)), bins[v], beyond[v], bins[v])
				}
			}
		}
		for v := range vectors {
			for half, sum := range nibbles[v%2*2:][:2] {
				VPERMD(increments[half], bins[v], scratch[half])
				if v < 2 {
					VPADDD(scratch[half], sum, sum)
				} else {
					VPADDD(scratch[half], sum, present, sum)
				}
			}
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
