package simulate

import (
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	"galaxynet/src/catalogue"
	"galaxynet/src/halobox"
	"galaxynet/src/hod"
	"galaxynet/src/job"
	"galaxynet/src/mpi"
	"galaxynet/src/network"
	"galaxynet/src/spool"
	"galaxynet/src/suite"
)

// library is the halo boxes, of which a rank holds one at a time.
type library struct {
	*job.Job
	*suite.Boxes
	paths    [][]string // by box
	sizes    []float64  // Mpc/h
	model    *network.Model
	required catalogue.Fields // of a box, for what the keys and priors ask

	held      int
	snapshots []halobox.Snapshot
}

func alone(j *job.Job, scratch *spool.File) catalogue.Readers {
	return catalogue.Readers{World: mpi.Self, Threads: j.Pool.Size(), Scratch: scratch}
}

func newLibrary(j *job.Job) (l *library, err error) {
	l = &library{Job: j, Boxes: &suite.Boxes{Files: []string{j.HaloFiles}, Values: [][]float64{nil}}, held: -1}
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

// open passes a box's snapshots to use. Each box has the cosmology of its own headers.
func (l *library) open(box int, use func([]*catalogue.Snapshot) error) error {
	scratch, simulation := &spool.File{Folder: l.Path("")}, l.Simulation
	defer scratch.Close()
	sources, err := catalogue.Open(l.paths[box], l.Input, &simulation, alone(l.Job, scratch))
	if err != nil {
		return err
	}
	return use(sources)
}

// inspect reads the headers of all boxes, so that a mistake in the last shows at once. Every rank calls it.
func (l *library) inspect(periodic bool) (err error) {
	var synthetic int64
	first, end := l.World.Share(int64(len(l.paths)))
	for box := int(first); box < int(end) && err == nil; box++ {
		err = l.open(box, func(sources []*catalogue.Snapshot) error {
			if l.sizes = append(l.sizes, halobox.Size(sources[0].Header)); sources[0].Synthetic {
				synthetic++
			}
			if periodic && len(sources) > 1 {
				return fmt.Errorf("%s has %d snapshots, but a periodic box is one; only a survey, with RedshiftRange, takes several", l.describe(box), len(sources))
			}
			if c := sources[0].Cosmology; !periodic && math.Abs(c.OmegaMatter+c.OmegaLambda-1) > 0.01 {
				return fmt.Errorf("%s has Omega0 + OmegaLambda = %g, but light cones are flat", l.describe(box), c.OmegaMatter+c.OmegaLambda)
			}
			if box == 0 {
				l.Printf("The first box has %.6g Mpc/h, from z = %g to %g", l.sizes[0], sources[0].Redshift(), sources[len(sources)-1].Redshift())
			}
			if l.model != nil {
				return l.CheckModel(l.model, sources)
			}
			return nil
		})
	}
	if err = l.World.Agree(err); err != nil {
		return err
	}
	if mpi.Total(l.World, synthetic) > 0 {
		l.MarkSynthetic()
	}
	l.sizes = mpi.Gather(l.World, nil, l.sizes)
	for box, size := range l.sizes {
		if periodic && math.Abs(size/l.sizes[0]-1) > 1e-4 {
			return fmt.Errorf("%s has %.6g Mpc/h and the first %.6g, but the summaries of periodic boxes compare only at one size", l.describe(box), size, l.sizes[0])
		}
	}
	return nil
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
				snapshot, err = halobox.Stellar(source, halobox.Velocities|l.required, l.painter(source))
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
