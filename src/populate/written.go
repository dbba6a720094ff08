package populate

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"galaxynet/src/catalogue"
	"galaxynet/src/job"
	"galaxynet/src/params"
)

// Written lists the catalogues of the folder's last populate. It lists none if the job names other
// haloes than that run did.
func Written(j *job.Job) (paths []string, err error) {
	earlier, err := params.Parse([]string{j.Path("populate.param")})
	if named := j.HaloFiles != "" || j.TreefileName != ""; named && (err != nil || earlier.HaloFiles != j.HaloFiles || earlier.TreefileName != j.TreefileName) {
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
	for _, s := range results.Snapshots {
		paths = append(paths, j.Path(catalogue.Header{Scale: 1 / (1 + s.Redshift)}.FileName(setName)))
	}
	return paths, nil
}
