package kernels

import (
	"math"
	"slices"
	"strconv"
)

var plain = instructionSet{
	name:         "go",
	forward:      forwardGo,
	splitWords:   splitWordsGo,
	parseNumbers: parseNumbersGo,
	backward:     backwardGo,
	gradient:     gradientGo,
	affine:       affineGo,
	mixture:      mixtureGo,
	adam:         adamGo,
	prefetch:     func(*float32) {},
	locate:       locateGo,
	countPairs:   countPairsGo,
	binPairs:     binPairsGo,
	mostEdges:    math.MaxInt,
}

// weightedSum sets sum to one node's bias plus its weighted inputs. Weights are packed as
// packedIndex describes.
func weightedSum(sum *Row, in []Row, weights []float32, node int) {
	for i := range sum {
		sum[i] = weights[packedIndex(node, biasInput, len(in))]
	}
	for input := range in {
		weight := weights[packedIndex(node, input, len(in))]
		for i, x := range &in[input] {
			sum[i] += weight * x
		}
	}
}

// forwardGo evaluates a layer. The vector forms may write rows up to the next multiple of four.
func forwardGo(out, in []Row, weights []float32, nodes int) {
	for node := range nodes {
		weightedSum(&out[node], in, weights, node)
		for i, z := range &out[node] {
			if z < 0 {
				out[node][i] = float32(seluAlpha / math.Ln2 * (math.Exp(math.Ln2*float64(z)) - 1))
			}
		}
	}
}

// backwardGo takes a layer's deltas through its transposed weights and the slope of the
// activations before it. len(out) is a multiple of four.
func backwardGo(out, in []Row, weights []float32, activations []Row) {
	for node := range out {
		weightedSum(&out[node], in, weights, node)
		for i, h := range &activations[node] {
			out[node][i] *= slope(h)
		}
	}
}

// slope is dh/dz, given the activation h.
func slope(h float32) float32 {
	if h < 0 {
		return h*math.Ln2 + seluAlpha
	}
	return 1
}

// gradientGo adds a tile's gradient, rounded to whole numbers, to sums, which are packed like
// weights. Both lengths are multiples of four. The vector forms may add zeros to the twelve
// sums that follow a block of biases.
func gradientGo(sums []float64, delta, in []Row) {
	for node := range delta {
		for input := biasInput; input < len(in); input++ {
			var sum float32
			for i, d := range &delta[node] {
				if input != biasInput {
					d *= in[input][i]
				}
				sum += d
			}
			sums[packedIndex(node, input, len(in))] += math.RoundToEven(float64(sum))
		}
	}
}

func affineGo(out, in *Row, scale, offset float32) {
	for i, x := range in {
		out[i] = x*scale + offset
	}
}

// locateGo finds each galaxy's cell and its shares of the four nodes around it. It reports
// whether all outputs are finite; the cells lie inside the grid even if they are not.
func locateGo(out *shares, logMass, logSFR *Row, axes *gridAxes) (finite bool) {
	finite = true
	for i, mass := range logMass {
		ssfr := logSFR[i] - mass
		if math.IsNaN(float64(ssfr)) || math.IsInf(float64(ssfr), 0) {
			finite, mass, ssfr = false, 0, 0
		}
		ssfr = max(ssfr, LeastLogSSFR)
		clamped, x := axes.mass.position(mass)
		_, y := axes.ssfr.position(ssfr)
		u, v := x%wholeStep, y%wholeStep
		out.rowStart[i] = x / wholeStep * GridStride
		out.cell[i] = out.rowStart[i] + y/wholeStep
		out.count[0][i] = (wholeStep - u) * (wholeStep - v)
		out.count[1][i] = (wholeStep - u) * v
		out.count[2][i] = u * (wholeStep - v)
		out.count[3][i] = u * v

		// A galaxy beyond the mass axis is moved onto it with its SFR unchanged.
		power := float64(ssfr+(mass-clamped)-LeastLogSSFR) * (math.Ln10 / math.Ln2)
		const mostPowerOf2 = 30.99 // which an int32 holds
		rate := math.Exp2(min(power+ssfrUnitBits, mostPowerOf2))
		out.ssfr[1][i] = int32(math.RoundToEven(rate * float64(u) / wholeStep))
		out.ssfr[0][i] = int32(math.RoundToEven(rate)) - out.ssfr[1][i]
	}
	return finite
}

func (a axis) position(value float32) (clamped float32, fixed int32) {
	clamped = min(max(value, a.low), a.high)
	return clamped, int32(math.RoundToEven(float64((clamped - a.low) * a.scale)))
}

// separation is the square of the length that a metric bins, rounded as by the vector forms' FMAs.
func (m *Metric) separation(a, b *Leaf, i, j int32) (squared, dz float32, inside bool) {
	addSquare := func(sum, d float32) float32 { return float32(math.FMA(float64(d), float64(d), float64(sum))) }
	dx := float32(int32(b.X[j] - a.X[i]))
	dy := float32(int32(b.Y[j] - a.Y[i]))
	dz = float32(int32(b.Z[j] - a.Z[i]))
	squared = addSquare(dy*dy, dx)
	if m.Cylinder {
		return squared, dz, int32(b.Z[j]-a.Z[i]+m.shift) < m.limit
	}
	return addSquare(squared, dz), dz, true
}

// countPairsGo adds to below[k] the number of pairs below squaredEdges[k].
func countPairsGo(below []int64, a, b *Leaf, m *Metric, squaredEdges []float32) {
	for i := range a.Points {
		for j := range b.Points {
			squared, _, inside := m.separation(a, b, i, j)
			for k := len(squaredEdges) - 1; inside && k >= 0 && squared < squaredEdges[k]; k-- {
				below[k]++
			}
		}
	}
}

// binPairsGo lists each pair's cell, in rows that count the squaredEdges at or below it, and returns
// their number. Pairs at or beyond reach may be left out.
func binPairsGo(cells *[LeafSize * LeafSize]int32, a, b *Leaf, m *Metric, squaredEdges []float32, _ float32) (n int) {
	for i := range a.Points {
		for j := range b.Points {
			squared, dz, _ := m.separation(a, b, i, j)
			row := 0
			for row < len(squaredEdges) && squaredEdges[row] <= squared {
				row++
			}
			cells[n] = int32(row*m.MuBins + m.muBin(squared, dz))
			n++
		}
	}
	return n
}

// splitWordsGo fills the two lists of Words, for a text of whole blocks of 64 bytes. The vector
// form may write twelve starts too many.
func splitWordsGo(starts, lineEnds []uint32, text []byte) (words, lines int) {
	afterGap := true
	for i, c := range text {
		if c == '\r' || c == '\n' {
			lineEnds[lines] = uint32(words)
			lines++
		} else if afterGap && !IsGap[c] {
			starts[words] = uint32(i)
			words++
		}
		afterGap = IsGap[c]
	}
	return words, lines
}

func parseNumbersGo(values []float64, text []byte, starts, columns []uint32) {
	const greatest = 1e15 * 1e22 // 15 digits, times 10^mostPower
	for _, column := range columns {
		word := text[starts[column]:]
		value, err := strconv.ParseFloat(string(word[:slices.IndexFunc(word, func(c byte) bool { return IsGap[c] })]), 64)
		if err != nil || math.Abs(value) > greatest {
			value = math.NaN()
		}
		values[column] = value
	}
}
