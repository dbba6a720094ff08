package populate

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"

	"galaxynet/src/catalogue"
	"galaxynet/src/job"
	"galaxynet/src/params"
	"galaxynet/src/trees"
)

// Written lists the catalogues of the folder's last populate. It lists none if the job names other
// haloes than that run did, and refuses those of a model that has since been replaced.
func Written(j *job.Job) (paths []string, err error) {
	earlier, err := params.Parse([]string{j.Path("populate.param")})
	if named := cmp.Or(j.HaloFiles, j.TreefileName); named != "" && (err != nil || !sameFiles(named, cmp.Or(earlier.HaloFiles, earlier.TreefileName))) {
		return nil, nil //nolint:nilerr // the haloes that are named need no populate
	}
	summary, err := os.ReadFile(j.Path("populate.json"))
	if errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf("there are no galaxies in %s: run `galaxynet populate` first, or give HaloFiles", j.Path(""))
	}
	var results Results
	if err == nil {
		err = json.Unmarshal(summary, &results)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", j.Path("populate.json"), err)
	}
	if earlier != nil && results.Model != "" {
		if now := digest(earlier.ModelFile); now != "" && now != results.Model {
			return nil, fmt.Errorf("%s has changed since the galaxies in %s were made: run `galaxynet populate` again, or name them in HaloFiles",
				earlier.ModelFile, j.Path(""))
		}
	}
	for _, s := range results.Snapshots {
		paths = append(paths, j.Path(catalogue.Header{Scale: 1 / (1 + s.Redshift)}.FileName(setName)))
	}
	return paths, nil
}

// digest identifies a file's content, or is "" if it cannot be read.
func digest(path string) string {
	content, err := os.ReadFile(path)
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256(content))
}

// sameFiles compares two lists of globs, however their paths are spelt.
func sameFiles(a, b string) bool {
	first, err1 := trees.Expand(a)
	second, err2 := trees.Expand(b)
	return a == b || err1 == nil && err2 == nil && slices.EqualFunc(first, second, job.SameFile)
}
