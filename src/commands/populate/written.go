package populate

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"galaxynet/src/commands/job"
	"galaxynet/src/formats/params"
	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/haloes/schema"
)

const summaryName = "populate.json"

// Written is what a folder's last populate left.
type Written struct {
	job.Record
	Results
	Keys *params.Parameters `json:"-"`
}

// Last reads the record of the folder's last populate, or is nil if there was none. Every rank calls it.
func Last(j *job.Job) (*Written, error) {
	w, err := j.ReadSummary[Written]("populate")
	if w != nil {
		w.Keys, _ = params.Parse([]string{j.Path("populate.param")}) // keys that cannot be read stay at their defaults
	}
	return w, err
}

// FileName is that of a snapshot's galaxies.
func FileName(header schema.Header) string { return header.FileName(setName) }

// Names lists the run's catalogues.
func (w *Written) Names() (names []string) {
	for _, s := range w.Snapshots {
		names = append(names, FileName(schema.Header{Scale: 1 / (1 + s.Redshift)}))
	}
	return names
}

// CheckModel refuses the galaxies if the file of their model has since been replaced. Every rank calls it.
func (w *Written) CheckModel(j *job.Job) error {
	path := w.Keys.ModelFile
	if i := slices.IndexFunc(w.Read, func(input job.Input) bool { return input.IsModel }); i >= 0 {
		path = j.Locate(w.Read[i])
	} else if filepath.Dir(path) == filepath.Join(w.Keys.OutputDir, w.Keys.ModelName) {
		path = j.Path(filepath.Base(path))
	}
	return j.World.OnRoot(func() error {
		if present := job.ModelDigest(path); present != "" && w.Model != "" && present != w.Model {
			return fmt.Errorf("%s has changed since the galaxies in %s were made: "+
				"run `galaxynet populate` again, or name them in HaloFiles",
				path, j.Path(""))
		}
		return nil
	})
}

// ModelOf is the SHA-256 of the model that gave a catalogue its galaxies, or "" if none is known. For
// a catalogue that does not state it, a summary without digests that lies beside it may.
func ModelOf(path string) string {
	stated, beside := catalogue.ReadOrigin(path).Model, new(Written)
	text, err := os.ReadFile(filepath.Join(filepath.Dir(path), summaryName))
	if err != nil || json.Unmarshal(text, beside) != nil || beside.HasDigests() || !slices.Contains(beside.Names(), filepath.Base(path)) {
		return stated
	}
	return cmp.Or(stated, beside.Model)
}
