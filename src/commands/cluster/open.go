package cluster

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"galaxynet/src/commands/job"
	"galaxynet/src/commands/populate"
	"galaxynet/src/formats/params"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/haloes/trees"
	"galaxynet/src/machine/identity"
	"galaxynet/src/machine/mpi"
)

// open chooses the galaxies: those that populate gave the haloes that are named, or else those of its last run.
// Haloes that it has never read are taken with their own stellar masses.
func open(j *job.Job) ([]*catalogue.Snapshot, error) {
	last, err := populate.Last(j)
	if err != nil {
		return nil, err
	}
	switch {
	case named(j.Parameters) == "" && !j.ClusterLabels:
		return openLast(j, last)
	case last != nil && !j.ClusterLabels && namesLastHaloes(j, last):
		return openLast(j, last)
	}
	sources, err := j.OpenHaloes(j.OutputRedshifts)
	if err != nil {
		return nil, err
	}
	if j.ClusterLabels {
		return sources, takeAsGiven(j, sources)
	}
	if last != nil {
		names, err := galaxiesOf(j, last, sources)
		if err != nil {
			return nil, err
		}
		if names != nil {
			return openGalaxies(j, last, names)
		}
	}
	hasModel := j.Holds(network.FittedName) || last != nil
	if err := j.World.OnRoot(func() error {
		typed := j.Typed("HaloFiles") || j.Typed("TreefileName")
		if hasModel && !typed && populate.ModelOf(sources[0].Paths()[0]) == "" {
			return notPopulated(j, "the haloes that "+j.File+" names")
		}
		return nil
	}); err != nil {
		return nil, err
	}
	return sources, takeAsGiven(j, sources)
}

func named(keys *params.Parameters) string { return cmp.Or(keys.HaloFiles, keys.TreefileName) }

// haloFiles lists none where the globs match none.
func haloFiles(keys *params.Parameters) []string {
	paths, _ := trees.Expand(named(keys))
	return paths
}

// namesLastHaloes reports whether the keys ask for just what the last populate did, which saves reading trees again.
func namesLastHaloes(j *job.Job, last *populate.Written) bool {
	if len(last.Snapshots) == 0 || j.Gave("OutputRedshifts") && !slices.Equal(j.OutputRedshifts, last.Keys.OutputRedshifts) {
		return false
	}
	paths := haloFiles(j.Parameters)
	digest := identity.Combine(j.Identify(paths...))
	var same bool
	switch {
	case paths == nil: // the haloes are gone, and their galaxies need none
		same = named(j.Parameters) == named(last.Keys)
	case last.HasDigests():
		same = comesFrom(j.Path(last.Names()[0]), digest)
	default:
		same = slices.EqualFunc(paths, haloFiles(last.Keys), job.SameFile)
	}
	return onRoot(j.World, same)
}

// onRoot is rank 0's answer, because nodes may see the files differently.
func onRoot(world mpi.Comm, answer bool) bool {
	answers := []bool{answer}
	world.Broadcast(0, answers)
	return answers[0]
}

// comesFrom reports whether a catalogue holds the haloes of the files with this digest.
func comesFrom(path, digest string) bool {
	origin := catalogue.ReadOrigin(path)
	return digest != "" && (origin.Inputs == digest || origin.Haloes == digest)
}

// galaxiesOf names the folder's catalogue for each snapshot of haloes. It names none if populate has read none of them.
func galaxiesOf(j *job.Job, last *populate.Written, sources []*catalogue.Snapshot) (names []string, err error) {
	var paths, missing []string
	for _, s := range sources {
		name := populate.FileName(s.Header)
		digest := identity.Combine(j.Identify(s.Paths()...))
		populated := onRoot(j.World, comesFrom(j.Path(name), digest))
		if populated {
			names = append(names, name)
		} else {
			missing = append(missing, fmt.Sprint(s.Redshift()))
		}
		paths = append(paths, s.Paths()...)
	}
	readBefore := slices.ContainsFunc(haloFiles(last.Keys), func(earlier string) bool {
		return slices.ContainsFunc(paths, func(path string) bool { return job.SameFile(path, earlier) })
	})
	readBefore = onRoot(j.World, readBefore)
	if missing != nil && (names != nil || readBefore) {
		return nil, notPopulated(j, fmt.Sprintf("the present haloes of %s at z = %s", named(j.Parameters), strings.Join(missing, ", ")))
	}
	return names, nil
}

func notPopulated(j *job.Job, haloes string) error {
	return fmt.Errorf("%s has no galaxies for %s: run `galaxynet populate` on them, or give no haloes to take its last galaxies, "+
		"or measure the haloes' own stellar masses with ClusterLabels=yes", j.Path(""), haloes)
}

func openLast(j *job.Job, last *populate.Written) ([]*catalogue.Snapshot, error) {
	if last == nil || len(last.Snapshots) == 0 {
		return nil, fmt.Errorf("there are no galaxies in %s: run `galaxynet populate` first, or give HaloFiles", j.Path(""))
	}
	if j.Typed("OutputRedshifts") && !slices.Equal(j.OutputRedshifts, last.Keys.OutputRedshifts) {
		return nil, fmt.Errorf("the key OutputRedshifts differs from that of populate, whose galaxies cluster takes: "+
			"name some of %s in HaloFiles", j.Path("galaxies.z*.h5"))
	}
	return openGalaxies(j, last, last.Names())
}

// openGalaxies opens some of the folder's catalogues, which must be of the model that populate last read, as that is at present.
func openGalaxies(j *job.Job, last *populate.Written, names []string) ([]*catalogue.Snapshot, error) {
	if err := last.CheckModel(j); err != nil {
		return nil, err
	}
	var paths []string
	for _, name := range names {
		paths = append(paths, j.Path(name))
	}
	j.Printf("Taking the galaxies that populate wrote to %s: %s", j.Path(""), strings.Join(names, ", "))
	sources, err := j.OpenCatalogues(paths)
	if err != nil {
		return nil, err
	}
	return sources, j.World.OnRoot(func() error {
		stale := slices.IndexFunc(paths, func(path string) bool { return populate.ModelOf(path) != last.Model })
		if stale >= 0 && !j.MixModels {
			return fmt.Errorf("%s is of another model than the last populate's: run `galaxynet populate` on all the haloes, "+
				"or insist with MixModels=yes", paths[stale])
		}
		return noteModel(j, sources)
	})
}

// takeAsGiven takes the stellar masses of the files that the keys name.
func takeAsGiven(j *job.Job, sources []*catalogue.Snapshot) error {
	j.Printf("Taking the stellar masses that %s holds or gives; no model is applied", named(j.Parameters))
	j.Settle(func(used *params.Parameters) { used.ClusterLabels = true }) // so that the record repeats this run
	return j.World.OnRoot(func() error { return noteModel(j, sources) })
}

// noteModel records the one model of all the catalogues, if they have one.
func noteModel(j *job.Job, sources []*catalogue.Snapshot) error {
	first := sources[0].Paths()[0]
	model := populate.ModelOf(first)
	for _, s := range sources {
		for _, path := range s.Paths() {
			if populate.ModelOf(path) == model {
				continue
			}
			if j.MixModels {
				return nil
			}
			return fmt.Errorf("%s and %s are not of the same model: run `galaxynet populate` on all the haloes, "+
				"or insist with MixModels=yes", first, path)
		}
	}
	if j.Typed("ModelFile") && j.ModelFile != "" && (model == "" || job.ModelDigest(j.ModelFile) != model) {
		return fmt.Errorf("the key ModelFile names %s, but cluster applies no model, and %s is not of that one: "+
			"run `galaxynet populate` with it first", j.ModelFile, first)
	}
	j.NoteModel(model)
	return nil
}
