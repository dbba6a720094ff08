package simulate

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"galaxynet/src/commands/job"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/machine/mpi"
	"galaxynet/src/machine/spool"
	"galaxynet/src/surveys/halobox"
	"galaxynet/src/surveys/hod"
	"galaxynet/src/surveys/suite"
)

// library is the halo boxes, of which a rank holds one at a time.
type library struct {
	*job.Job
	*suite.Boxes
	paths     [][]string  // by box
	sizes     []float64   // Mpc/h
	redshifts [][]float64 // by box, of its snapshots
	// fromTable says that BoxTable gives what some headers lack.
	fromTable bool
	model     *network.Model
	required  schema.Fields // of a box, for what the keys and priors ask

	held      int
	snapshots []halobox.Snapshot
}

func alone(j *job.Job, scratch *spool.File) catalogue.Readers {
	return catalogue.Readers{World: mpi.Self, Threads: j.Pool.Size(), Scratch: scratch}
}

func newLibrary(j *job.Job) (l *library, err error) {
	l = &library{Job: j, Boxes: &suite.Boxes{Files: []string{j.HaloFiles}, Values: [][]float64{nil}}, held: -1}
	if j.HaloFiles != "" && j.BoxTable != "" { // the command line overrides the file
		switch {
		case j.Typed("HaloFiles") == j.Typed("BoxTable"):
			return nil, errors.New("give HaloFiles, for one box, or BoxTable, but not both")
		case j.Typed("BoxTable"):
			j.HaloFiles = ""
		default:
			j.BoxTable = ""
		}
	}
	if j.HaloFiles == "" {
		if j.BoxTable == "" {
			j.BoxTable = j.Path(suite.TableName)
			if _, err := os.Stat(j.BoxTable); err != nil {
				return nil, errors.New("no haloes: give BoxTable or HaloFiles, or make some with `galaxynet mock params/neutrinos.param`")
			}
		}
		j.NoteInputs(j.BoxTable)
		if l.Boxes, err = suite.Read(j.BoxTable); err != nil {
			return nil, err
		}
	}
	for box, files := range l.Files {
		paths, err := catalogue.Expand(l.describe(box), files)
		if err != nil {
			return nil, err
		}
		l.paths = append(l.paths, paths)
		j.NoteInputs(paths...)
	}
	return l, nil
}

func (l *library) describe(box int) string {
	if l.HaloFiles != "" {
		return "HaloFiles"
	}
	return fmt.Sprintf("%s, box %d (from 0)", l.BoxTable, box)
}

// open passes a box's snapshots to use.
func (l *library) open(box int, use func([]*catalogue.Snapshot) error) error {
	scratch := &spool.File{Folder: l.Path("")}
	defer scratch.Close()
	sources, fromTable, err := l.openSources(box, alone(l.Job, scratch))
	if err != nil {
		return err
	}
	l.fromTable = l.fromTable || fromTable
	return use(sources)
}

// epoch is a snapshot's header, as ranks exchange it.
type epoch struct {
	box                  int
	size, redshift       float64
	synthetic, fromTable bool
}

// inspect reads the headers of all boxes, so that a mistake in the last shows at once. Every rank calls it.
func (l *library) inspect(periodic bool) (err error) {
	var own []epoch
	first, end := l.World.Share(int64(len(l.paths)))
	for box := int(first); box < int(end) && err == nil; box++ {
		err = l.open(box, func(sources []*catalogue.Snapshot) error {
			for _, s := range sources {
				own = append(own, epoch{box, halobox.Size(s.Header), s.Redshift(), s.Synthetic, l.fromTable})
			}
			if err := l.checkSnapshots(box, sources, periodic); err != nil || l.model == nil {
				return err
			}
			if _, err := l.SeenByModel(l.model, sources, nil); err != nil {
				return err
			}
			return l.CheckModel(l.model, sources)
		})
	}
	if err = l.World.Agree(err); err != nil {
		return err
	}
	l.sizes = make([]float64, len(l.paths))
	l.redshifts = make([][]float64, len(l.paths))
	for _, e := range l.World.Gather(nil, own) {
		l.sizes[e.box] = e.size
		l.redshifts[e.box] = append(l.redshifts[e.box], e.redshift)
		l.fromTable = l.fromTable || e.fromTable
		if e.synthetic {
			l.MarkSynthetic()
		}
	}
	l.Printf("The first box has %.6g Mpc/h, from z = %g to %g", l.sizes[0], slices.Min(l.redshifts[0]), slices.Max(l.redshifts[0]))
	if periodic {
		if err := l.checkAlike(); err != nil {
			return err
		}
	}
	return l.World.OnRoot(l.checkDistinct)
}

// hold reads a box, unless it is the one in memory.
func (l *library) hold(box int) error {
	if box == l.held {
		return nil
	}
	defer l.Time("read")()
	l.held, l.snapshots = box, nil
	return l.open(box, func(sources []*catalogue.Snapshot) error {
		for _, source := range sources {
			var snapshot halobox.Snapshot
			var err error
			if l.GalaxyModel == "hod" {
				snapshot, err = hod.Load(source, l.required)
			} else {
				snapshot, err = halobox.Stellar(source, l.stellarFields(source), l.painter(source))
			}
			if l.snapshots = append(l.snapshots, snapshot); err != nil {
				return err
			}
		}
		return nil
	})
}

// column finds a parameter of the boxes, in any letter case.
func (l *library) column(name string) int {
	return slices.IndexFunc(l.Names, func(column string) bool { return strings.EqualFold(column, name) })
}
