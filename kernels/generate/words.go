package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// splitWords has one form: most of its time goes on scalar instructions, so that wider vectors
// would gain nothing.
func splitWords() {
	registers := avx2.begin("splitWords", "func(starts, lineEnds *uint32, text *byte, length int) (words, lines int)")
	starts, lineEnds, text, length := argument("starts"), argument("lineEnds"), argument("text"), argument("length")
	bytes, found, match := registers.one(), registers.one(), registers.one()
	words, lines, position, afterGap := GP64(), GP64(), GP64(), GP64()
	for _, r := range []reg.Register{words, lines, position} {
		XORQ(r, r)
	}
	MOVQ(U32(1), afterGap)

	Label("block")
	ends, gaps, scratch := GP64(), GP64(), GP64()
	for half := range 2 {
		VMOVDQU(Mem{Base: text, Index: position, Scale: 1, Disp: 32 * half}, bytes)
		VPXOR(found, found, found)
		for i, class := range []string{"\r\n", " \t,;\""} {
			for _, c := range class {
				VPCMPEQB(registers.bits(uint32(c)*0x01010101), bytes, match)
				VPOR(match, found, found)
			}
			mask := []reg.GPVirtual{ends, gaps}[i]
			if half == 0 {
				VPMOVMSKB(found, mask.As32())
			} else {
				VPMOVMSKB(found, scratch.As32())
				SHLQ(U8(32), scratch)
				ORQ(scratch, mask)
			}
		}
	}
	// A word begins at a byte that is no gap, after one that is.
	begins := GP64()
	LEAQ(Mem{Base: afterGap, Index: gaps, Scale: 2}, scratch)
	ANDNQ(scratch, gaps, begins)
	MOVQ(gaps, afterGap)
	SHRQ(U8(63), afterGap)

	TESTQ(ends, ends)
	JZ(LabelRef("words"))
	Label("line")
	BLSMSKQ(ends, scratch)
	ANDQ(begins, scratch)
	POPCNTQ(scratch, scratch)
	ADDQ(words, scratch)
	MOVL(scratch.As32(), Mem{Base: lineEnds, Index: lines, Scale: 4})
	INCQ(lines)
	BLSRQ(ends, ends)
	JNZ(LabelRef("line"))

	// Starts are stored a dozen at a time, too many rather than with a branch for each.
	Label("words")
	next := GP64()
	LEAQ(Mem{Base: starts, Index: words, Scale: 4}, next)
	POPCNTQ(begins, scratch)
	ADDQ(scratch, words)
	Label("dozen")
	for i := range 12 {
		TZCNTQ(begins, scratch)
		ADDQ(position, scratch)
		MOVL(scratch.As32(), at(next, 4*i))
		BLSRQ(begins, begins)
	}
	LEAQ(at(next, 4*12), next)
	JNZ(LabelRef("dozen"))

	ADDQ(U8(64), position)
	CMPQ(position, length)
	JLT(LabelRef("block"))
	Store(words, Return("words"))
	Store(lines, Return("lines"))
	finish()
}
