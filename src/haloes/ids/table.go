// Package ids looks up halo IDs, and finds those that appear twice among all ranks.
package ids

import (
	"math/bits"
	"slices"
)

// Table maps IDs to places. Unlike a map, it is emptied in a time that follows its next size,
// not its largest so far, and trees differ in size a millionfold.
type Table struct {
	slots []slot
	shift int
}

type slot struct {
	id    int64
	place int32 // plus one, so that 0 is empty
}

// Reset empties the table, and makes room for a number of IDs.
func (t *Table) Reset(ids int) {
	size := 4 << bits.Len(uint(ids/2)) // a power of two, two to four times the IDs
	t.slots = slices.Grow(t.slots[:0], size)[:size]
	t.shift = 64 - bits.TrailingZeros(uint(size)) // leaves log2(size) bits of a hash
	clear(t.slots)
}

// fibonacciMultiplier is 2^64 over the golden ratio. Multiplying by it spreads runs of IDs evenly over the highest bits.
const fibonacciMultiplier = 0x9e3779b97f4a7c15

// slot is the one that holds an ID, or else the empty one where it belongs.
func (t *Table) slot(id int64) *slot {
	for i := int(uint64(id) * fibonacciMultiplier >> t.shift); ; i = (i + 1) & (len(t.slots) - 1) {
		if s := &t.slots[i]; s.place == 0 || s.id == id {
			return s
		}
	}
}

// Insert reports whether the ID is new.
func (t *Table) Insert(id int64, place int32) bool {
	s := t.slot(id)
	isNew := s.place == 0
	*s = slot{id, place + 1}
	return isNew
}

// Find returns the place of an ID.
func (t *Table) Find(id int64) (place int32, found bool) {
	s := t.slot(id)
	return s.place - 1, s.place > 0
}
