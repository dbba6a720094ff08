package job

import (
	"errors"
	"fmt"
	"os"

	"galaxynet/src/network"
)

// FittedModel reads ModelFile, or else the model that fit left in the folder.
func (j *Job) FittedModel() (*network.Model, error) {
	if j.ModelFile == "" {
		j.ModelFile = j.Path(network.FittedName)
		if err := j.World.OnRoot(func() error {
			if _, err := os.Stat(j.ModelFile); errors.Is(err, os.ErrNotExist) {
				return fmt.Errorf("there is no %s: run `galaxynet fit` first, or give ModelFile", j.ModelFile)
			}
			return nil
		}); err != nil {
			return nil, err
		}
	}
	return j.ReadModel()
}
