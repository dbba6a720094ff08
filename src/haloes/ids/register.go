package ids

import (
	"cmp"
	"math"
	"slices"

	"galaxynet/src/machine/mpi"
	"galaxynet/src/machine/spool"
	"galaxynet/src/numerics/random"
)

const (
	runBytes = 1 << 19
	// IDs are compared in groups, so that a rank holds only one of them at a time.
	idsPerGroup   = 1 << 14 // so that a group's Table fits the second-level cache
	sparseness    = 2       // room in that Table for each ID, so that a search seldom takes a second step
	mostGroups    = 1024
	groupRunBytes = 1 << 13
)

// Register notes the IDs that one rank reads. They wait in a scratch file of its own.
type Register struct {
	scratch     spool.File
	all         *spool.List[int64]
	rising      bool
	first, last int64
}

// NewRegister returns an empty register, whose scratch file will lie in a folder.
func NewRegister(folder string) *Register {
	r := &Register{scratch: spool.File{Folder: folder}, rising: true}
	r.all = spool.NewList[int64](&r.scratch, runBytes)
	return r
}

// Close gives the scratch space back.
func (r *Register) Close() { r.scratch.Close() }

// Add notes some IDs.
func (r *Register) Add(ids []int64) error {
	if len(ids) == 0 {
		return nil
	}
	if r.all.Len == 0 {
		r.first = ids[0]
	} else if ids[0] <= r.last {
		r.rising = false
	}
	r.rising = r.rising && rise(ids)
	r.last = ids[len(ids)-1]
	return r.all.Append(ids...)
}

func rise(ids []int64) bool {
	for i := 1; i < len(ids); i++ {
		if ids[i] <= ids[i-1] {
			return false
		}
	}
	return true
}

// Repeats tells how many of the IDs of all ranks equal an earlier one.
type Repeats struct {
	Count, Of int64
	Least     int64 // of the IDs that repeat
}

// Repeats compares the IDs of all ranks. Every rank calls it, and gets the same answer.
func (r *Register) Repeats(world mpi.Comm) (Repeats, error) {
	repeats := Repeats{Of: world.Total(r.all.Len)}
	if r.riseThroughAllRanks(world) {
		return repeats, nil
	}
	groups, failure := r.group(int(min(1+repeats.Of/int64(world.Size)/idsPerGroup, mostGroups)))
	var seen Table
	var incoming []int64
	outgoing := make([][]int64, world.Size)
	least := []int64{math.MaxInt64}
	for _, group := range groups {
		failure = cmp.Or(failure, address(group, outgoing))
		incoming = world.Exchange(incoming[:0], outgoing)
		seen.Reset(sparseness * len(incoming))
		for _, id := range incoming {
			if !seen.Insert(id, 0) {
				repeats.Count++
				least[0] = min(least[0], id)
			}
		}
	}
	world.Min(least)
	repeats.Least = least[0]
	repeats.Count = world.Total(repeats.Count)
	return repeats, world.Agree(failure)
}

// riseThroughAllRanks spares the comparison for catalogues that are sorted by ID, as many are.
func (r *Register) riseThroughAllRanks(world mpi.Comm) bool {
	type span struct {
		first, last int64
		rising      bool
	}
	var own []span
	if r.all.Len > 0 {
		own = []span{{r.first, r.last, r.rising}}
	}
	spans := world.Gather(nil, own)
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.first, b.first) })
	for i, s := range spans {
		if !s.rising || i > 0 && s.first <= spans[i-1].last {
			return false
		}
	}
	return true
}

// hashes are two independent sets of 32 random bits, which choose an ID's group and its rank.
func hashes(id int64) (ofGroup, ofRank int) {
	stream := random.Key(0).With(id)
	return int(uint32(stream)), int(stream >> 32)
}

// group deals the IDs to lists, so that equal ones share a list.
func (r *Register) group(count int) ([]*spool.List[int64], error) {
	groups := make([]*spool.List[int64], count)
	for i := range groups {
		groups[i] = spool.NewList[int64](&r.scratch, groupRunBytes)
	}
	pending := make([][]int64, count) // spares a call of Append for each ID
	for run, err := range r.all.All() {
		if err != nil {
			return groups, err
		}
		for _, id := range run {
			hash, _ := hashes(id)
			group := hash * count >> 32
			pending[group] = append(pending[group], id)
		}
		for group, ids := range pending {
			if err := groups[group].Append(ids...); err != nil {
				return groups, err
			}
			pending[group] = ids[:0]
		}
	}
	return groups, nil
}

// address deals a group's IDs to the ranks that compare them.
func address(group *spool.List[int64], outgoing [][]int64) error {
	for rank := range outgoing {
		outgoing[rank] = outgoing[rank][:0]
	}
	for run, err := range group.All() {
		if err != nil {
			return err
		}
		for _, id := range run {
			_, hash := hashes(id)
			rank := hash * len(outgoing) >> 32
			outgoing[rank] = append(outgoing[rank], id)
		}
	}
	return nil
}
