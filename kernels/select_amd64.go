//go:build !purego

package kernels

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

// assembly is one instruction set's generated functions, which take bare pointers.
type assembly struct {
	forward          func(out, in, weights *float32, inputs, nodes int)
	backward         func(out, in, weights, activations *float32, inputs, nodes int)
	gradient         func(sums *float64, delta, in *float32, inputs, nodes int)
	affine           func(out, in *float32, scale, offset float32)
	mixture          func(peakAndRatio, y, terms, slopes *float32, components int)
	locate           func(shares *int32, logMass, logSFR, axes *float32) bool
	sphere, cylinder pairCounter
	binPairs         func(cells *int32, a, b, metric *uint32, squaredEdges *float32, edges int, reach float32) int
}

type pairCounter func(below *int64, a, b, metric *uint32, squaredEdges *float32, edges int)

// A pair counter keeps each edge and its count in registers, which hold this many.
const mostEdgesAVX512, mostEdgesAVX2 = 15, 4

func vectorSets() []instructionSet {
	var sets []instructionSet
	if cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL && cpu.X86.HasAVX512BW {
		sets = append(sets, assembly{
			forwardAVX512, backwardAVX512, gradientAVX512, affineAVX512, mixtureAVX512,
			locateAVX512, countInSphereAVX512, countInCylinderAVX512, binPairsAVX512,
		}.set("avx512", mostEdgesAVX512))
	}
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA && cpu.X86.HasBMI1 {
		sets = append(sets, assembly{
			forwardAVX2, backwardAVX2, gradientAVX2, affineAVX2, mixtureAVX2,
			locateAVX2, countInSphereAVX2, countInCylinderAVX2, binPairsAVX2,
		}.set("avx2", mostEdgesAVX2))
	}
	return sets
}

func (f assembly) set(name string, mostEdges int) instructionSet {
	return instructionSet{
		name: name,
		forward: func(out, in []Row, weights []float32, nodes int) {
			f.forward(&out[0][0], &in[0][0], &weights[0], len(in), nodes)
		},
		backward: func(out, in []Row, weights []float32, activations []Row) {
			f.backward(&out[0][0], &in[0][0], &weights[0], &activations[0][0], len(in), len(out))
		},
		gradient: func(sums []float64, delta, in []Row) {
			f.gradient(&sums[0], &delta[0][0], &in[0][0], len(in), len(delta))
		},
		affine:   func(out, in *Row, scale, offset float32) { f.affine(&out[0], &in[0], scale, offset) },
		prefetch: prefetchRow,
		mixture: func(peakAndRatio *[2]Row, y *Row, terms, slopes []Row) {
			f.mixture(&peakAndRatio[0][0], &y[0], &terms[0][0], &slopes[0][0], len(terms)/3)
		},
		adam: func(parameters, gradient []float64, mean, meanSquare []float32, rate, perTerm float32) {
			adamAVX2(&parameters[0], &gradient[0], &mean[0], &meanSquare[0], len(parameters), rate, perTerm)
		},
		locate: func(out *shares, logMass, logSFR *Row, axes *gridAxes) bool {
			return f.locate(&out.rowStart[0], &logMass[0], &logSFR[0], &axes.mass.low)
		},
		countPairs: func(below []int64, a, b *Leaf, m *Metric, squaredEdges []float32) {
			count := f.sphere
			if m.Cylinder {
				count = f.cylinder
			}
			count(&below[0], &a.X[0], &b.X[0], &m.shift, &squaredEdges[0], len(squaredEdges))
		},
		binPairs: func(cells *[LeafSize * LeafSize]int32, a, b *Leaf, m *Metric, squaredEdges []float32, reach float32) int {
			return f.binPairs(&cells[0], &a.X[0], &b.X[0], &m.shift, unsafe.SliceData(squaredEdges), len(squaredEdges), reach)
		},
		mostEdges: mostEdges,
		splitWords: func(starts, lineEnds []uint32, text []byte) (words, lines int) {
			return splitWordsAVX2(&starts[0], &lineEnds[0], &text[0], len(text))
		},
		parseNumbers: func(values []float64, text []byte, starts, columns []uint32) {
			parseNumbersAVX2(&values[0], &text[0], &starts[0], &columns[0], len(columns), &numberTables.shuffles[0][0][0])
		},
	}
}
