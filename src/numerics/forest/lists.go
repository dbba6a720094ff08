package forest

import (
	"math"
	"unsafe"
)

// weightBits hold how often a bootstrap drew a row. More than 15 times has a chance of 2e-14.
const (
	weightBits = 4
	mostWeight = 1<<weightBits - 1
)

// entry is a row in the list of one feature. It carries all that a scan needs, so that lists are
// only ever read from end to end.
type entry struct {
	value        float32
	rowAndWeight uint32
	first, other float32 // the labels, times the weight
}

func (e *entry) row() uint32 { return e.rowAndWeight >> weightBits }

// sortBy is a radix sort. It returns scratch for use again.
func sortBy(rows []Row, feature int, scratch []entry) (sorted, spare []entry) {
	const digitBits, digits = 11, 1 << 11
	// rank orders as the floats do: it sets the sign bit of a positive one, and flips all bits of a negative one.
	rank := func(value float32) uint32 {
		bits := math.Float32bits(value)
		return bits ^ (uint32(int32(bits)>>31) | 1<<31)
	}
	if scratch == nil {
		scratch = make([]entry, len(rows))
	}
	var starts [3][digits]int32
	sorted, spare = scratch, make([]entry, len(rows))
	for i := range rows {
		row := &rows[i]
		sorted[i] = entry{row.Features[feature], uint32(i)<<weightBits | 1, row.Labels[0], row.Labels[1]}
		for pass := range starts {
			starts[pass][rank(sorted[i].value)>>(pass*digitBits)%digits]++
		}
	}
	for pass := range starts {
		next := &starts[pass]
		sum := int32(0)
		for digit, count := range next {
			next[digit] = sum
			sum += count
		}
		for _, e := range sorted {
			digit := rank(e.value) >> (pass * digitBits) % digits
			spare[next[digit]] = e
			next[digit]++
		}
		sorted, spare = spare, sorted
	}
	return sorted, spare
}

// resample copies the rows that were drawn, and returns their number.
func resample(to, from []entry, weights []uint8) (kept int) {
	for _, e := range from {
		weight := weights[e.row()]
		to[kept] = entry{e.value, e.rowAndWeight&^mostWeight | uint32(weight), e.first * float32(weight), e.other * float32(weight)}
		kept += int(weight+mostWeight) >> weightBits // 1 if the row was drawn and else 0, without a branch
	}
	return kept
}

// sums are over some rows.
type sums struct {
	rows                 int
	weight, first, other float64
}

// mark notes the side that some rows go to, and sums them.
func mark(list []entry, goesRight []uint8, side uint8) sums {
	var weight uint32
	var first, other float64
	for i := range list {
		e := &list[i]
		goesRight[e.row()] = side
		weight += e.rowAndWeight & mostWeight
		first += float64(e.first)
		other += float64(e.other)
	}
	return sums{len(list), float64(weight), first, other}
}

// scan is the search for a node's best cut in one list.
type scan struct {
	total float64
	// less holds minus the mean labels times each weight, and that weight.
	less [mostWeight + 1]struct{ first, other, weight, _ float64 }
	// gain is the greatest decrease in the sum of squared errors so far, over total, and rows is the
	// number before that cut.
	gain float64
	rows int
}

func (s *scan) start(all *sums, weights int) {
	s.total = all.weight
	meanFirst, meanOther := all.first/all.weight, all.other/all.weight
	for w := 1; w <= weights; w++ {
		less := &s.less[w]
		less.first, less.other, less.weight = -meanFirst*float64(w), -meanOther*float64(w), float64(w)
	}
}

// along notes any cut that is better than the one that it has.
func (s *scan) along(list []entry) {
	var weight, first, other float64
	for i := range len(list) - 1 {
		e := &list[i]
		less := &s.less[e.rowAndWeight&mostWeight]
		weight += less.weight
		first += float64(e.first) + less.first
		other += float64(e.other) + less.other
		excess := first*first + other*other
		spread := weight * (s.total - weight)
		if excess > s.gain*spread && e.value < list[i+1].value {
			s.gain = excess / spread
			s.rows = i + 1
		}
	}
}

// partition moves the rows that go left to the front, in order, and the others behind them.
// On its own, and copying an entry in one piece, it fits in the registers.
//
//go:noinline
func partition(to, from []entry, goesRight []uint8, leftRows int) {
	left, right := 0, leftRows
	for i := range from {
		e := &from[i]
		place := left
		side := int(goesRight[e.row()])
		if side != 0 { // which compiles to a conditional move
			place = right
		}
		*(*[16]byte)(unsafe.Pointer(&to[place])) = *(*[16]byte)(unsafe.Pointer(e))
		left, right = left+1-side, right+side
	}
}
