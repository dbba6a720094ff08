package trees

import (
	"fmt"

	"galaxynet/src/haloes/ids"
	"galaxynet/src/machine/mpi"
)

// checkIDs refuses an ID that is in two trees, as when a file is given under two names.
func (s *Share) checkIDs(world mpi.Comm, register *ids.Register) error {
	repeats, err := register.Repeats(world)
	if err != nil || repeats.Count == 0 {
		return err
	}
	twins := s.matching(world, 2, func(h *Halo) bool { return h.ID == repeats.Least })
	if len(twins) == 0 {
		return fmt.Errorf("halo %d is in two trees: a duplicate ID", repeats.Least)
	}
	return s.Blame(&twins[0], fmt.Sprintf("is also in another tree, in %s: a duplicate ID", s.Paths[twins[len(twins)-1].file]))
}
