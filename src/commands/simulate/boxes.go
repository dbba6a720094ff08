package simulate

import (
	"errors"
	"os"
	"slices"

	"galaxynet/src/formats/params"

	"galaxynet/src/commands/job"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/machine/mpi"
	"galaxynet/src/machine/spool"
	"galaxynet/src/surveys/halobox"
	"galaxynet/src/surveys/suite"
)

// library is the halo boxes, of which a rank holds one at a time.
type library struct {
	*suite.Boxes
	job       *job.Job
	paths     [][]string  // by box
	sizes     []float64   // Mpc/h
	redshifts [][]float64 // by box, of its snapshots
	// fromTable says that BoxTable gives what some headers lack.
	fromTable bool
	network   *network.Model
	required  schema.Fields // of a box, for what the keys and priors ask

	loaded    int                // the box in memory, or -1
	snapshots []halobox.Snapshot // of that box
}

func alone(j *job.Job, scratch *spool.File) catalogue.Readers {
	return catalogue.Readers{World: mpi.Self, Threads: j.Pool.Size(), Scratch: scratch}
}

// haloSource gives either the files of one box or the table of many. The command line overrides the parameter file.
func haloSource(j *job.Job) (haloFiles, boxTable string, err error) {
	both := j.HaloFiles != "" && j.BoxTable != ""
	switch {
	case both && j.Typed("HaloFiles") == j.Typed("BoxTable"):
		return "", "", errors.New("give HaloFiles, for one box, or BoxTable, but not both")
	case both && j.Typed("BoxTable"):
		return "", j.BoxTable, nil
	case j.HaloFiles != "":
		return j.HaloFiles, "", nil
	case j.BoxTable != "":
		return "", j.BoxTable, nil
	}
	if _, err := os.Stat(j.Path(suite.TableName)); err != nil {
		return "", "", errors.New("no haloes: give BoxTable or HaloFiles, or make some with `galaxynet mock params/neutrinos.param`")
	}
	return "", j.Path(suite.TableName), nil
}

func newLibrary(j *job.Job) (*library, error) {
	haloFiles, boxTable, err := haloSource(j)
	if err != nil {
		return nil, err
	}
	settle := func(used *params.Parameters) { used.HaloFiles, used.BoxTable = haloFiles, boxTable }
	j.Settle(settle)
	l := &library{Boxes: &suite.Boxes{Files: []string{haloFiles}, Values: [][]float64{nil}}, job: j, loaded: -1}
	if boxTable != "" {
		j.NoteInputs(boxTable)
		if l.Boxes, err = suite.Read(boxTable); err != nil {
			return nil, err
		}
	}
	for box, files := range l.Files {
		paths, err := catalogue.Expand(l.Describe(box), files)
		if err != nil {
			return nil, err
		}
		l.paths = append(l.paths, paths)
		j.NoteInputs(paths...)
	}
	return l, nil
}

// open passes a box's snapshots to use.
func (l *library) open(box int, use func([]*catalogue.Snapshot) error) error {
	scratch := &spool.File{Folder: l.job.Path("")}
	defer scratch.Close()
	sources, fromTable, err := l.openSources(box, alone(l.job, scratch))
	if err != nil {
		return err
	}
	l.fromTable = l.fromTable || fromTable
	return use(sources)
}

// brief is a snapshot's header, as ranks exchange it.
type brief struct {
	box                  int
	size, redshift       float64
	synthetic, fromTable bool
}

// inspect reads the headers of all boxes, so that a mistake in the last shows at once. Every rank calls it.
func (l *library) inspect(periodic bool) (err error) {
	var own []brief
	first, end := l.job.World.Share(int64(len(l.paths)))
	for box := int(first); box < int(end) && err == nil; box++ {
		err = l.open(box, func(sources []*catalogue.Snapshot) error {
			for _, s := range sources {
				own = append(own, brief{box, halobox.Size(s.Header), s.Redshift(), s.Synthetic, l.fromTable})
			}
			if err := l.checkSnapshots(box, sources, periodic); err != nil {
				return err
			}
			if l.network == nil {
				return nil
			}
			if _, err := l.job.SeenByModel(l.network, sources, nil); err != nil {
				return err
			}
			return l.job.CheckModel(l.network, sources)
		})
	}
	if err = l.job.World.Agree(err); err != nil {
		return err
	}
	l.sizes = make([]float64, len(l.paths))
	l.redshifts = make([][]float64, len(l.paths))
	for _, e := range l.job.World.Gather(nil, own) {
		l.sizes[e.box] = e.size
		l.redshifts[e.box] = append(l.redshifts[e.box], e.redshift)
		l.fromTable = l.fromTable || e.fromTable
		if e.synthetic {
			l.job.MarkSynthetic()
		}
	}
	l.job.Printf("The first box has %.6g Mpc/h, from z = %g to %g",
		l.sizes[0], slices.Min(l.redshifts[0]), slices.Max(l.redshifts[0]))
	if periodic {
		if err := l.checkAlike(); err != nil {
			return err
		}
	}
	return l.job.World.OnRoot(l.checkDistinct)
}

// load gives the snapshots of a box, which it reads unless it is the one in memory.
func (l *library) load(box int) ([]halobox.Snapshot, error) {
	if box == l.loaded {
		return l.snapshots, nil
	}
	defer l.job.Time("read")()
	l.loaded = box
	l.snapshots = nil
	err := l.open(box, func(sources []*catalogue.Snapshot) error {
		for _, source := range sources {
			snapshot, err := l.read(source)
			if err != nil {
				return err
			}
			l.snapshots = append(l.snapshots, snapshot)
		}
		return nil
	})
	return l.snapshots, err
}
