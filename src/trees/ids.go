package trees

import (
	"fmt"
	"math/bits"
	"slices"

	"galaxynet/src/draw"
	"galaxynet/src/mpi"
	"galaxynet/src/spool"
)

// idTable maps IDs to places. Unlike a map, it is emptied in a time that follows its next size,
// not its largest so far, and trees differ in size a millionfold.
type idTable struct {
	slots []idSlot
	shift int
}

type idSlot struct {
	id    int64
	place int32 // plus one, so that 0 is empty
}

func (t *idTable) reset(ids int) {
	size := 4 << bits.Len(uint(ids/2))
	t.slots, t.shift = slices.Grow(t.slots[:0], size)[:size], 65-bits.Len(uint(size))
	clear(t.slots)
}

func (t *idTable) slot(id int64) *idSlot {
	for i := int(uint64(id) * 0x9e3779b97f4a7c15 >> t.shift); ; i = (i + 1) & (len(t.slots) - 1) {
		if s := &t.slots[i]; s.place == 0 || s.id == id {
			return s
		}
	}
}

// insert reports whether the ID is new.
func (t *idTable) insert(id int64, place int32) bool {
	s := t.slot(id)
	isNew := s.place == 0
	*s = idSlot{id, place + 1}
	return isNew
}

func (t *idTable) find(id int64) (place int32, found bool) {
	s := t.slot(id)
	return s.place - 1, s.place > 0
}

// register holds every ID that a rank has read, in groups that can each be checked alone.
type register [256]*spool.List[int64]

func newRegister(scratch *spool.File) *register {
	r := new(register)
	for group := range r {
		r[group] = spool.NewList[int64](scratch, 1<<13)
	}
	return r
}

func mixed(id int64) uint64 { return uint64(draw.Key(0).With(id)) }

func (r *register) add(tree []Halo) error {
	for i := range tree {
		if err := r[uint8(mixed(tree[i].ID))].Append(tree[i].ID); err != nil {
			return err
		}
	}
	return nil
}

// checkIDs refuses an ID that is in two trees, as when a file is given under two names.
func (s *Share) checkIDs(world mpi.Comm, r *register) error {
	var seen idTable
	var incoming []int64
	var failure error
	outgoing, least := make([][]int64, world.Size), []int64{MostID + 1}
	for _, group := range r {
		for rank := range outgoing {
			outgoing[rank] = outgoing[rank][:0]
		}
		for run, err := range group.All() {
			if err != nil {
				failure = err
			}
			for _, id := range run {
				rank := int(mixed(id)>>32) * world.Size >> 32
				outgoing[rank] = append(outgoing[rank], id)
			}
		}
		incoming = mpi.Exchange(world, incoming[:0], outgoing)
		seen.reset(len(incoming))
		for _, id := range incoming {
			if !seen.insert(id, 0) {
				least[0] = min(least[0], id)
			}
		}
	}
	if mpi.Min(world, least); least[0] > MostID {
		return world.Agree(failure)
	}
	twins := s.matching(world, 2, func(h *Halo) bool { return h.ID == least[0] })
	if len(twins) == 0 {
		return fmt.Errorf("halo %d is in two trees: a duplicate ID", least[0])
	}
	return s.Blame(&twins[0], fmt.Sprintf("is also in another tree, in %s: a duplicate ID", s.Paths[twins[len(twins)-1].file]))
}
