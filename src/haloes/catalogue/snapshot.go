package catalogue

import (
	"fmt"
	"strings"

	"galaxynet/src/formats/table"
	"galaxynet/src/haloes/ids"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/machine/mpi"
	"galaxynet/src/machine/spool"
)

// file is one catalogue file of any format.
type file struct {
	*Statement
	fields schema.Fields
	hubble float64
	limits *Limits
	// Ranks share a file by ranges of its length, which counts rows or else bytes. A compressed
	// file is read whole, by one of them.
	length            int64
	countsRows, whole bool
	read              blockReader

	table  *table.Table // if it is text
	finder *FinderTable // if it is a halo finder's
	mixed  bool         // it may hold any snapshots
}

// blockReader reads some fields of the rows in a range of a file's length. It fills the block, and calls visit, again and again.
type blockReader func(from, to int64, fields schema.Fields, block *schema.Block, visit func() error) error

// Snapshot is the haloes at one redshift: in one file, in the parts of a set, or already read.
type Snapshot struct {
	schema.Header
	Fields schema.Fields // that every file has

	files       []*file
	spooled     *spool.List[schema.Row] // this rank's rows, if the files need not be read again
	dropOrphans bool
	// turn is a fraction that differs between snapshots, so that files which are read whole
	// go to different ranks.
	turn float64

	register      *ids.Register // of the rows that this rank has read, until CheckRepeats
	distinct      bool          // no halo appears twice
	scratchFolder string
}

func (s *Snapshot) add(f *file) {
	s.files = append(s.files, f)
	s.Fields &= f.fields
	s.Synthetic = s.Synthetic || f.attributes[synthetic].value != 0
	s.HlistDefinitions = s.HlistDefinitions || f.attributes[hlistDefinitions].value != 0
	if low, high := f.attributes[completeMass], f.attributes[validMass]; low.path != "" && high.path != "" {
		s.Trusted = schema.MassRange{Known: true, Low: low.value, High: high.value}
	}
	if least := f.attributes[minStellarMass]; least.path != "" && least.value > s.MinStellarMass {
		s.MinStellarMass = least.value
	}
}

// Paths lists the snapshot's files.
func (s *Snapshot) Paths() (paths []string) {
	for _, f := range s.files {
		paths = append(paths, f.Path)
	}
	return paths
}

// Require names the first file that lacks any of the fields, which are needed for the purpose.
func (s *Snapshot) Require(fields schema.Fields, purpose string) error {
	for _, f := range s.files {
		if missing := fields &^ f.fields; missing != 0 {
			columns := ""
			if names := FinderNames(missing); f.finder != nil && names != nil {
				columns = " (no column " + strings.Join(names, ", ") + ")"
			}
			return fmt.Errorf("%s lacks %v%s, needed for %s", f.Path, missing, columns, purpose)
		}
	}
	return nil
}

// UnknownRows stands for a number of rows that only reading them can tell.
const UnknownRows = -1

// Rows is the number of rows that Read gives this rank, or UnknownRows on all ranks.
func (s *Snapshot) Rows(world mpi.Comm) (rows int64) {
	if s.spooled != nil {
		return s.spooled.Len
	}
	if !s.files[0].countsRows || s.dropOrphans {
		return UnknownRows
	}
	for _, f := range s.files {
		rows += f.length
	}
	from, to := world.Share(rows)
	return to - from
}

// Read passes this rank's rows to visit, a block at a time. The ranks' shares follow one another
// in the order of the rows. It makes no collective call, so on several ranks only CheckRepeats
// can tell afterwards whether a halo came twice.
func (s *Snapshot) Read(world mpi.Comm, fields schema.Fields, visit func(*schema.Block) error) error {
	if err := s.Require(fields, "this command"); err != nil {
		return err
	}
	identifying := s.identifying()
	if s.distinct || identifying == 0 {
		return s.readShare(world, fields, visit)
	}
	if s.register != nil {
		s.register.Close()
	}
	s.register = ids.NewRegister(s.scratchFolder)
	err := s.readShare(world, fields|identifying, func(block *schema.Block) error {
		if err := s.register.Add(identities(block, identifying)); err != nil {
			return err
		}
		return visit(block)
	})
	if err != nil || world.Size > 1 {
		return err
	}
	return s.CheckRepeats(world)
}

func (s *Snapshot) readShare(world mpi.Comm, fields schema.Fields, visit func(*schema.Block) error) error {
	if s.dropOrphans {
		fields |= schema.Type.Set()
	}
	block := new(schema.Block)
	visitBlock := func() error {
		if s.dropOrphans {
			block.DropOrphans(fields)
		}
		return visit(block)
	}
	if s.spooled != nil {
		return inBlocks(fields, block, visitBlock, s.emitSpooled)
	}
	for i, part := range shares(world, s.files) {
		f := s.files[i]
		from, to := part[0], part[1]
		// A file that is read whole goes to the rank whose part holds this place.
		place := int64(s.turn * float64(f.length))
		if f.whole && from <= place && place < to {
			from, to = 0, f.length
		} else if f.whole || from == to {
			continue
		}
		if err := f.read(from, to, fields, block, visitBlock); err != nil {
			return err
		}
	}
	return nil
}

func (s *Snapshot) emitSpooled(emit func([]schema.Row) error) error {
	for rows, err := range s.spooled.All() {
		if err == nil {
			err = emit(rows)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// shares is this rank's part of each file.
func shares(world mpi.Comm, files []*file) [][2]int64 {
	var lengths []int64
	for _, f := range files {
		lengths = append(lengths, f.length)
	}
	return world.Shares(lengths)
}

// inBlocks passes the rows that produce emits to visit, in full blocks.
func inBlocks(fields schema.Fields, block *schema.Block, visit func() error, produce func(emit func([]schema.Row) error) error) error {
	block.Rows = 0
	err := produce(func(rows []schema.Row) error {
		for rows = block.Add(rows, fields); len(rows) > 0; rows = block.Add(rows, fields) {
			if err := visit(); err != nil {
				return err
			}
			block.Rows = 0
		}
		return nil
	})
	if err == nil && block.Rows > 0 {
		return visit()
	}
	return err
}
