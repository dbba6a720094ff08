package job

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"galaxynet/src/fitting/shard"
	"galaxynet/src/galaxies/emerge"
	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/haloes/cosmology"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/haloes/trees"
	"galaxynet/src/machine/spool"
)

// OpenHaloes finds the snapshots in HaloFiles, or makes them from trees. The redshifts are the command's key.
func (j *Job) OpenHaloes(redshifts []float64) (snapshots []*catalogue.Snapshot, err error) {
	paths, areTrees, err := j.findHaloes()
	if err = j.World.Agree(err); err != nil {
		return nil, err
	}
	if areTrees {
		return j.growTrees(paths, redshifts, j.readers())
	}
	snapshots, err = j.OpenCatalogues(paths)
	if err != nil || !j.AsGiven("HaloFiles") { // files that an earlier command of a chain wrote are all wanted
		return snapshots, err
	}
	return j.chooseSnapshots(snapshots, redshifts)
}

func (j *Job) readers() catalogue.Readers {
	return catalogue.Readers{World: j.World, Threads: j.Pool.Size(), Scratch: &j.scratch}
}

// OpenCatalogues finds the snapshots in some files.
func (j *Job) OpenCatalogues(paths []string) ([]*catalogue.Snapshot, error) {
	defer j.Time("read")()
	j.NoteInputs(paths...)
	snapshots, err := catalogue.Open(paths, j.Input, &j.Simulation, j.readers())
	j.synthetic = j.synthetic || slices.ContainsFunc(snapshots, func(s *catalogue.Snapshot) bool { return s.Synthetic })
	j.opened = append(j.opened, snapshots...)
	return snapshots, err
}

// checkRepeats refuses the haloes that have been read, if one came twice. Every rank calls it.
func (j *Job) checkRepeats() error {
	for _, s := range j.opened {
		if err := s.CheckRepeats(j.World); err != nil {
			return err
		}
	}
	return nil
}

func (j *Job) findHaloes() (paths []string, areTrees bool, err error) {
	switch {
	case j.HaloFiles != "":
		if paths, err = catalogue.Expand("HaloFiles", j.HaloFiles); err != nil {
			return nil, false, err
		}
		return paths, trees.Recognise(paths[0]), nil
	case j.TreefileName != "":
		paths, err = trees.Expand(j.TreefileName)
		return paths, true, err
	}
	return nil, false, errors.New("no haloes: give HaloFiles or TreefileName, or make some with `galaxynet mock`")
}

func (j *Job) growTrees(paths []string, redshifts []float64, by catalogue.Readers) ([]*catalogue.Snapshot, error) {
	if err := emerge.CheckKeys(j.Emerge); err != nil {
		return nil, err
	}
	j.NoteInputs(paths...)
	if err := j.Prepare(); err != nil {
		return nil, err
	}
	stop := j.Time("trees")
	forTrees := by
	forTrees.Scratch = &spool.File{Folder: by.Scratch.Folder}
	defer forTrees.Scratch.Close()
	share, err := trees.Read(paths, &j.Simulation, forTrees)
	if err != nil {
		return nil, err
	}
	stop()
	span := fmt.Sprintf("%d snapshots from a = %g to %g", len(share.Scales), share.Scales[0], share.Scales[len(share.Scales)-1])
	steps, beyond := emerge.NearestSteps(share.Scales, redshifts)
	if len(steps) == 0 || beyond != nil && j.askedFor(redshifts) {
		return nil, fmt.Errorf("no snapshot is near z = %v: %s has %s; give %s within them", beyond, paths[0], span, j.redshiftKey())
	}
	j.Printf("Read %d trees of %d haloes, with %s", share.Trees, share.Rows, span)
	if beyond != nil {
		j.Printf("The trees do not reach z = %v, of the default redshifts", beyond)
	}
	j.NoteBaryonShare(share.Header.Cosmology)
	defer j.Time("galaxies")()
	return emerge.Snapshots(share, steps, j.Parameters, by)
}

// NoteBaryonShare says which the labels use, if it is not the simulation's own.
func (j *Job) NoteBaryonShare(c cosmology.Cosmology) {
	if c.OmegaBaryon == 0 {
		j.Printf("No file states OmegaBaryon, so the labels take the paper's baryon share of %.3f; give it to use the simulation's",
			c.BaryonShare())
	}
}

// CommonFields are those that every snapshot has.
func CommonFields(sources []*catalogue.Snapshot) schema.Fields {
	fields := sources[0].Fields
	for _, s := range sources {
		fields &= s.Fields
	}
	return fields
}

// LoadHaloes reads this rank's shard of the snapshots.
func (j *Job) LoadHaloes(sources []*catalogue.Snapshot, needs shard.Needs) ([]*shard.Snapshot, error) {
	defer j.Time("read")()
	snapshots, err := shard.Load(j.World, j.Pool, sources, needs)
	if err == nil {
		err = j.checkRepeats()
	}
	if err != nil {
		return nil, err
	}
	var haloes int64
	var redshifts []string
	for _, s := range snapshots {
		haloes += s.Total
		redshifts = append(redshifts, fmt.Sprint(s.Redshift()))
	}
	kind := ""
	if j.synthetic {
		kind = "synthetic "
	}
	j.Printf("Read %d %shaloes in a box of %.5g Mpc, at z = %s", haloes, kind, snapshots[0].BoxSize, strings.Join(redshifts, ", "))
	return snapshots, nil
}
