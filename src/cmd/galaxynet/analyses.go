package main

import (
	"github.com/spf13/cobra"

	"galaxynet/src/importance"
	"galaxynet/src/mpi"
	"galaxynet/src/relations"
)

func analyses(world *mpi.Comm) []*cobra.Command {
	return []*cobra.Command{
		command(world, "importance", "Rank the haloes' features with random forests", "HaloFiles='galaxies.S*.h5' ForestGrid=skip", importance.Run),
		command(world, "relations", "Fit the stellar-to-halo mass ratio and the conversion efficiency of a model", "HaloFiles='galaxies.S*.h5' ModelFile=model.json", relations.Run),
	}
}
