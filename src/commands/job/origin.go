package job

import (
	"bytes"
	"cmp"
	"encoding/gob"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"galaxynet/src/galaxies/network"
	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/machine/identity"
	"galaxynet/src/machine/lock"
	"galaxynet/src/machine/mpi"
)

// origin is what a job's results come from.
type origin struct {
	inputs    []Input // those of folder.inputs that have been identified
	model     string
	chainKeys string
	files     map[string]identity.File // by path, all that the job has identified
}

// Identify gives files' digests, as they were when the job first asked. Every rank calls it, and rank 0's paths count.
func (j *Job) Identify(paths ...string) []identity.File {
	defer j.Time("identify")()
	var files []identity.File
	if j.World.Rank == 0 {
		files = j.recall(paths)
	}
	files = broadcast(j.World, files)
	identity.Digest(j.World, j.Pool, files)
	for _, file := range files {
		j.origin.files[file.Path] = file
	}
	return files
}

// broadcast gives all ranks the list of rank 0.
func broadcast(world mpi.Comm, files []identity.File) []identity.File {
	var own bytes.Buffer
	if world.Rank == 0 {
		_ = gob.NewEncoder(&own).Encode(files) // strings and numbers cannot fail, and gob keeps a path that is not UTF-8
	}
	shared := world.Gather(nil, own.Bytes())
	if world.Rank > 0 {
		_ = gob.NewDecoder(bytes.NewReader(shared)).Decode(&files) // what Encode made always decodes
	}
	return files
}

// recall describes files, with the digests that this job or the folder's records already have.
func (j *Job) recall(paths []string) (files []identity.File) {
	var recorded map[identity.File]string
	for _, path := range paths {
		file, known := j.origin.files[path]
		if !known {
			file = identity.Stat(path)
		}
		if file.Digest == "" && file.Version != "" {
			if recorded == nil {
				recorded = j.recordedDigests()
			}
			file.Digest = recorded[identity.File{Size: file.Size, Version: file.Version}]
		}
		files = append(files, file)
	}
	return files
}

// recordedDigests are those of the large files that the folder's runs read, by size and version.
func (j *Job) recordedDigests() map[identity.File]string {
	digests := map[identity.File]string{}
	for _, record := range j.readRecords() {
		for _, input := range record.Read {
			digests[identity.File{Size: input.Size, Version: input.Version}] = input.Digest
		}
	}
	return digests
}

// digestAlone is a file's present digest. It makes no collective call.
func (j *Job) digestAlone(path string) string {
	files := []identity.File{identity.Stat(path)}
	identity.Digest(mpi.Self, j.Pool, files)
	return files[0].Digest
}

// identifyInputs identifies those that have been noted since the last call. Every rank calls it.
func (j *Job) identifyInputs() error {
	var paths []string
	listed := map[string]bool{}
	for _, input := range j.origin.inputs {
		listed[input.Path] = true
	}
	for _, path := range j.folder.inputs {
		if !listed[path] {
			paths = append(paths, path)
			listed[path] = true
		}
	}
	if err := j.World.OnRoot(func() error { return checkPublished(paths) }); err != nil {
		return err
	}
	for _, file := range j.Identify(paths...) {
		input := Input{File: file, IsModel: file.Path == j.ModelFile}
		if j.World.Rank == 0 && SameFile(filepath.Dir(file.Path), j.Path("")) {
			input.Result = filepath.Base(file.Path)
		}
		if input.IsModel && j.origin.model == "" {
			j.origin.model = ModelDigest(file.Path)
		}
		j.origin.inputs = append(j.origin.inputs, input)
	}
	return nil
}

// adopt makes the model and the inputs of a step those of its chain.
func (j *Job) adopt(step origin) {
	j.origin.model = cmp.Or(step.model, j.origin.model)
	for _, input := range step.inputs {
		if !slices.Contains(j.folder.inputs, input.Path) {
			j.NoteInputs(input.Path)
		}
		j.origin.files[input.Path] = input.File
	}
}

// checkPublished refuses inputs from a folder in which some files are of one run, and some of the run before.
func checkPublished(paths []string) error {
	var folders []string
	for _, path := range paths {
		folders = append(folders, filepath.Dir(path))
	}
	for _, folder := range slices.Compact(folders) {
		if lock.Unfinished(folder, lockName) {
			return fmt.Errorf("a run has put only some of its results in %s: wait for it, or if it was killed run any command there, "+
				"such as `galaxynet report`, which puts the rest in place", folder)
		}
	}
	return nil
}

// ModelDigest is the SHA-256 of a model's file, or "" if that cannot be read.
func ModelDigest(path string) string {
	content, err := os.ReadFile(path)
	if err != nil {
		return ""
	}
	return identity.SHA256(content)
}

// NoteModel says which model the results are of, where that is not ModelFile.
func (j *Job) NoteModel(digest string) { j.origin.model = digest }

// Origin is that of a catalogue which this job makes from a snapshot. Every rank calls it, after Prepare.
func (j *Job) Origin(source *catalogue.Snapshot) catalogue.Origin {
	inputs := identity.Combine(j.Identify(source.Paths()...))
	stated := catalogue.ReadOrigin(source.Paths()[0])
	return catalogue.Origin{Model: cmp.Or(j.origin.model, stated.Model), Inputs: inputs, Haloes: cmp.Or(stated.Haloes, inputs)}
}

// SkipStartingModel makes the folder's fitted model the one to read, if the parameter file is the fit's record.
// ModelFile there is only where the fit started.
func (j *Job) SkipStartingModel() {
	if SameFile(j.File, j.Path("fit.param")) && j.ModelFile != "" && !j.Typed("ModelFile") {
		j.Printf("The fit started from %s, and its result is %s, which is taken", j.ModelFile, j.Path(network.FittedName))
		j.ModelFile = ""
	}
}

// Descends reports whether a model, given by its SHA-256, is one of the folder's or was fitted from that. Every rank calls it.
func (j *Job) Descends(model, ancestorName string) (bool, error) {
	fit, err := j.ReadRecord("fit")
	if err != nil {
		return false, err
	}
	ancestor := j.Identify(j.Path(ancestorName))[0]
	switch {
	case model == ModelDigest(ancestor.Path):
		return true, nil
	case fit != nil && !fit.HasDigests():
		return model == ModelDigest(j.Path(network.FittedName)), nil
	}
	return fit != nil && fit.Model == model && (fit.Wrote(ancestorName, ancestor.Digest) || fit.HasRead(ancestor.Digest)), nil
}
