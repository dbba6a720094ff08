package simulate

import (
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	"galaxynet/kernels"
	"galaxynet/src/catalogue"
	"galaxynet/src/device"
	"galaxynet/src/halobox"
	"galaxynet/src/hod"
	"galaxynet/src/job"
	"galaxynet/src/mpi"
	"galaxynet/src/network"
	"galaxynet/src/params"
	"galaxynet/src/shard"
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

// sampleFields are those that the cuts of a stellar sample need.
func sampleFields(p *params.Parameters) (fields catalogue.Fields) {
	if !math.IsNaN(p.SampleLogSSFR) {
		return catalogue.Labels
	} else if !math.IsNaN(p.SampleLogMass) {
		return catalogue.StellarMass.Set()
	}
	return 0
}

func newLibrary(j *job.Job) (l *library, err error) {
	l = &library{Job: j, Boxes: &suite.Boxes{Files: []string{j.HaloFiles}, Values: [][]float64{nil}}, held: -1}
	if j.HaloFiles == "" {
		if j.BoxTable == "" {
			j.BoxTable = j.Path(suite.TableName)
			if _, err := os.Stat(j.BoxTable); err != nil {
				return nil, errors.New("no haloes: give BoxTable or HaloFiles, or make some with `galaxynet mock MockBoxes=16`")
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

// chooseGalaxies settles what the boxes must hold, given one simulation's keys.
func (l *library) chooseGalaxies(first *params.Parameters, varied []string) (err error) {
	switch {
	case l.GalaxyModel == "hod" && (l.HODAssemblyBias != 0 || slices.Contains(varied, "HOD_AssemblyBias")):
		field, known := catalogue.FieldNamed(l.HODAssemblyProperty)
		if l.required = field.Set(); !known || field >= catalogue.X {
			return fmt.Errorf("the key HOD_AssemblyProperty is %q, but must be one of %v", l.HODAssemblyProperty, catalogue.HaloFields&(1<<catalogue.X-1))
		}
	case l.GalaxyModel == "hod":
	case math.IsNaN(first.SampleLogMass):
		return fmt.Errorf("GalaxyModel=%s needs SampleLogMass, as a key or in Priors", l.GalaxyModel)
	case l.GalaxyModel == "labels":
		l.required = sampleFields(first)
	default:
		if l.ModelFile == "" {
			l.ModelFile = l.Path(network.FittedName)
		}
		if l.model, err = l.ReadModel(); err != nil {
			return fmt.Errorf("GalaxyModel=network needs ModelFile: %w", err)
		}
		if l.required = l.model.Fields(); l.model.TrainedOn != nil && l.model.TrainedOn.Synthetic {
			l.MarkSynthetic()
		}
	}
	return nil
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

// painter gives haloes the network's galaxies, or is nil if there is none.
func (l *library) painter(source *catalogue.Snapshot) func(*catalogue.Block) {
	if l.model == nil {
		return nil
	}
	packed, encoder, features := l.model.Pack(), l.model.Encoder(source.Header), shard.Tiles{Width: len(l.model.Features)}
	features.Resize(catalogue.BlockRows)
	logs := make([][kernels.Outputs]kernels.Row, kernels.Tiles(catalogue.BlockRows))
	return func(block *catalogue.Block) {
		l.Pool.Ranges(block.Rows, kernels.TileSize, func(_, from, to int) { encoder.Encode(features.Tile(from/kernels.TileSize), 0, block, from, to) })
		l.Device.Forward(packed, device.Single, logs[:kernels.Tiles(block.Rows)], features.Rows)
		for row := range block.Rows {
			tile, lane := &logs[row/kernels.TileSize], row%kernels.TileSize
			block.Values[catalogue.StellarMass][row], block.Values[catalogue.SFR][row] = tile[0][lane], float32(kernels.Exp(math.Ln10*float64(tile[1][lane])))
		}
	}
}

// column finds a parameter of the boxes, in any letter case.
func (l *library) column(name string) int {
	return slices.IndexFunc(l.Names, func(column string) bool { return strings.EqualFold(column, name) })
}
