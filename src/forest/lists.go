package forest

import "math"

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
		next, sum := &starts[pass], int32(0)
		for digit, count := range next {
			next[digit], sum = sum, sum+count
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
		kept += int(weight+mostWeight) >> weightBits
	}
	return kept
}

// sums are over some rows. They are exact in all but the largest nodes, since labels have 24 bits,
// and so do not depend on the order of a list.
type sums struct {
	rows                 int
	weight, first, other float64
}

func sumOf(list []entry) (s sums) {
	for _, e := range list {
		s = sums{s.rows + 1, s.weight + float64(e.rowAndWeight&mostWeight), s.first + float64(e.first), s.other + float64(e.other)}
	}
	return s
}

func (s sums) minus(part sums) sums {
	return sums{s.rows - part.rows, s.weight - part.weight, s.first - part.first, s.other - part.other}
}

// gain is the decrease in the sum of squared errors when a part is split off. It is the same to the
// bit for the other part.
func (s sums) gain(part sums) float64 {
	rest := s.minus(part)
	first := float64(part.first*rest.weight) - float64(rest.first*part.weight) // the conversions forbid fusing
	other := float64(part.other*rest.weight) - float64(rest.other*part.weight)
	return (first*first + other*other) / (part.weight * rest.weight * s.weight)
}

// bestCut finds the first rows of a list whose gain is greatest. It finds none unless that is above floor.
func bestCut(list []entry, all *sums, floor float64) (best sums) {
	total, meanFirst, meanOther := all.weight, all.first/all.weight, all.other/all.weight
	floor /= total
	var weight, first, other float64
	for i := range len(list) - 1 {
		e := &list[i]
		weight += float64(int32(e.rowAndWeight & mostWeight))
		first += float64(e.first)
		other += float64(e.other)
		a, b := first-weight*meanFirst, other-weight*meanOther
		if excess, spread := a*a+b*b, weight*(total-weight); excess > floor*spread && e.value < list[i+1].value {
			floor, best = excess/spread, sums{i + 1, weight, first, other}
		}
	}
	return best
}

// partition moves the rows that go left to the front, in order, and the others behind them.
func partition(to, from []entry, goesRight []uint8, leftRows int) {
	left, right := 0, leftRows
	for i := range from {
		e := &from[i]
		side := int(goesRight[e.row()])
		to[left+(right-left)&-side] = *e
		left, right = left+1-side, right+side
	}
}
