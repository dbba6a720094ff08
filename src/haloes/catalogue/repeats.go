package catalogue

import (
	"fmt"
	"math"
	"strings"

	"galaxynet/src/haloes/ids"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/machine/mpi"
	"galaxynet/src/numerics/random"
)

// chanceTwins is the share of rows without IDs that may have the position and mass of another by chance.
const chanceTwins = 1e-3

// identifying are the fields that tell haloes apart: the ID, or else the position with any mass.
func (s *Snapshot) identifying() schema.Fields {
	switch {
	case s.Fields.Has(schema.HaloID):
		return schema.HaloID.Set()
	case s.Fields&schema.Positions == schema.Positions:
		return s.Fields & (schema.Positions | schema.HaloMass.Set() | schema.StellarMass.Set())
	}
	return 0
}

// identities are a block's IDs, or else a hash of each row's identifying fields.
func identities(b *schema.Block, identifying schema.Fields) []int64 {
	if identifying.Has(schema.HaloID) {
		return b.HaloID[:b.Rows]
	}
	hashes := make([]int64, b.Rows)
	for field := range identifying.All() {
		for row, value := range b.Values[field][:b.Rows] {
			hashes[row] = int64(random.Key(hashes[row]).With(int64(math.Float32bits(value))))
		}
	}
	return hashes
}

// CheckRepeats refuses a snapshot in which Read has met a halo twice, on any ranks. Every rank calls it.
func (s *Snapshot) CheckRepeats(world mpi.Comm) error {
	register := s.register
	if register == nil {
		register = ids.NewRegister(s.scratchFolder)
	}
	defer register.Close()
	s.register = nil
	repeats, err := register.Repeats(world)
	if err != nil {
		return err
	}
	files := strings.Join(s.Paths()[:min(len(s.files), 2)], ", ")
	if len(s.files) > 2 {
		files += " and the other parts"
	}
	const remedy = "give each halo once: remove the repeated rows, or the copy of a file"
	switch {
	case repeats.Count > 0 && s.Fields.Has(schema.HaloID):
		return fmt.Errorf("%s: halo %d appears twice at z = %g: a duplicate ID (%d of %d rows repeat one); %s",
			files, repeats.Least, s.Redshift(), repeats.Count, repeats.Of, remedy)
	case float64(repeats.Count) > chanceTwins*float64(repeats.Of):
		return fmt.Errorf("%s: haloes appear twice at z = %g: %d of %d rows, which have no ID, repeat the %v of another; %s",
			files, s.Redshift(), repeats.Count, repeats.Of, s.identifying(), remedy)
	}
	s.distinct = s.distinct || repeats.Of > 0
	return nil
}

// findRepeats reads a snapshot for nothing but that check. Every rank calls it.
func (s *Snapshot) findRepeats(world mpi.Comm) error {
	if err := world.Agree(s.Read(world, 0, func(*schema.Block) error { return nil })); err != nil {
		return err
	}
	return s.CheckRepeats(world)
}
