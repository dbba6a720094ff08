package trees

import (
	"fmt"
	"math"
	"slices"

	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/haloes/ids"
)

// record is a halo as a file gives it.
type record struct {
	catalogue.Found
	descendant  int64 // its ID, or -1
	progenitors int32 // that it claims, or -1 if the file does not say
	main        bool
}

// checkSize refuses a halo whose growth and orbit could not be followed.
func (r *record) checkSize() error {
	if !(r.Mass > 0 && r.Radius > 0) {
		return fmt.Errorf("halo %d has no mass or no radius", r.ID)
	}
	return nil
}

var errManyScales = fmt.Errorf("the trees have over %d different scale factors", catalogue.MostSnapshots)

// linker turns IDs into places in a tree, and checks that it is one.
type linker struct {
	scales map[float32]bool
	order  []uint64 // scale factor and record, in the high and low halves
	places ids.Table
	family []family
	tree   []Halo
	ids    []int64 // of the tree
}

type family struct {
	progenitors int32
	main        int32
}

func newLinker() *linker { return &linker{scales: map[float32]bool{}} }

// link returns the tree, which lasts until the next call.
func (l *linker) link(records []record, file int32) ([]Halo, error) {
	if len(records) > mostHaloes {
		return nil, fmt.Errorf("the tree of halo %d has over %d haloes", records[0].ID, mostHaloes)
	}
	l.sort(records)
	at := func(place int32) *record { return &records[uint32(l.order[place])] }
	l.places.Reset(len(records))
	l.tree, l.family, l.ids = l.tree[:0], l.family[:0], l.ids[:0]
	for place := range int32(len(records)) {
		r := at(place)
		switch {
		case r.ID < 0 || r.ID > MostID:
			return nil, fmt.Errorf("halo %d has an ID outside 0 to 2^62", r.ID)
		case !l.places.Insert(r.ID, place):
			return nil, fmt.Errorf("halo %d appears twice: a duplicate ID", r.ID)
		}
		if place == 0 || r.Scale != l.tree[place-1].Scale {
			l.scales[r.Scale] = true
			if len(l.scales) > catalogue.MostSnapshots {
				return nil, errManyScales
			}
		}
		l.tree = append(l.tree, Halo{Found: r.Found, Descendant: -1, file: file})
		l.family = append(l.family, family{main: -1})
		l.ids = append(l.ids, r.ID)
	}

	for place := range int32(len(records)) {
		r := at(place)
		if r.descendant < 0 {
			continue
		}
		next, found := l.places.Find(r.descendant)
		if !found {
			return nil, fmt.Errorf("the descendant of halo %d, halo %d, is missing from its tree", r.ID, r.descendant)
		}
		if at(next).Scale <= r.Scale {
			return nil, fmt.Errorf("halo %d is no older than its descendant, halo %d: a cycle, or a wrong scale factor",
				r.ID, r.descendant)
		}
		f := &l.family[next]
		f.progenitors++
		if f.main < 0 || r.outranks(at(f.main)) {
			f.main = place
		}
		l.tree[place].Descendant = next
	}
	for place, f := range slices.Backward(l.family) {
		r := at(int32(place))
		if r.progenitors >= 0 && uint16(r.progenitors) != uint16(f.progenitors) { // EMERGE's files have 16 bits for it
			return nil, fmt.Errorf("halo %d claims %d progenitors, but %d are present: the file is cut off, or rows are missing",
				r.ID, r.progenitors, f.progenitors)
		}
		if r.descendant < 0 && place < len(records)-1 {
			return nil, fmt.Errorf("halo %d has no descendant, yet is not the root of its tree", r.ID)
		}
		if f.main >= 0 {
			l.tree[f.main].Main = true
		}
	}
	return l.tree, nil
}

// sort orders the records by scale factor. The bits of positive floats sort as the numbers do.
func (l *linker) sort(records []record) {
	l.order = l.order[:0]
	for i := range records {
		l.order = append(l.order, uint64(math.Float32bits(records[i].Scale))<<32|uint64(i))
	}
	// Consistent Trees lists them from the root back, and EMERGE's converter turns that round.
	if records[0].descendant < 0 {
		slices.Reverse(l.order)
	}
	if !slices.IsSortedFunc(l.order, func(a, b uint64) int { return int(a>>32) - int(b>>32) }) {
		slices.Sort(l.order)
	}
}

// outranks chooses the main progenitor: the one that is marked so, or else the most massive.
func (r *record) outranks(other *record) bool {
	if r.main != other.main {
		return r.main
	}
	return r.Mass > other.Mass || r.Mass == other.Mass && r.ID < other.ID
}
